#pragma once
#include "ui/actions/action_context.h"
#include "ui/document/file_stamp.h"

#include <QFileSystemWatcher>
#include <QTimer>

namespace graft {
/// Stands between a window's document and its file: it asks before anything could be lost, and notices when another
/// program changes the file.
class FileKeeper : public QObject {
    Q_OBJECT

public:
    /// `fileBanner` tells of changes on disk.
    FileKeeper(ActionContext& context, Banner& fileBanner);

    /// `then` runs once the model is saved.
    void save(const std::function<void()>& then = {});
    /// With `adopt` it is Save As; without, the document keeps its own file.
    void saveElsewhere(bool adopt, const std::function<void()>& then = {});
    /// Runs `action` at once if all is saved, and else as the user decides.
    void whenSafe(const std::function<void()>& action);
    void reload(const LoadOptions& options);

private:
    void saveTo(const std::string& path, FileFormat format, bool adopt, const std::function<void()>& then);
    [[nodiscard]] QStringList doubtsAbout(const std::string& path, FileFormat format) const;
    void watch();
    void lookAtFile();

    ActionContext& m_actionContext;
    Document& m_document;
    Banner& m_fileBanner;
    FileStamp m_stamp;
    FileStamp m_noticed;
    /// The file has been written by Graft, so it has no comments left to lose.
    bool m_isOwnWriting = false;
    QFileSystemWatcher m_watcher;
    QTimer m_settling;
};
} // namespace graft
