#pragma once
#include "ui/actions/action_context.h"
#include "ui/document/file_stamp.h"

#include <QFileSystemWatcher>
#include <QTimer>

#include <deque>

namespace graft {
/// Stands between a window's document and its file: it asks before anything could be lost, and notices when another
/// program changes the file. Requests take turns: each waits until those before it are answered and written.
class FileKeeper : public QObject {
    Q_OBJECT

public:
    /// `fileBanner` tells of changes on disk.
    FileKeeper(ActionContext& context, Banner& fileBanner);

    /// `then` runs once the model is saved.
    void save(const std::function<void()>& then = {});
    /// With `adopt` it is Save As; without, the document keeps its own file.
    void saveElsewhere(bool adopt, const std::function<void()>& then = {});
    /// Of several graphs, the one that is open is read again, unless there is a choice.
    void reload(std::optional<int> choice = {});
    /// Exchanges the model for another of the folder or archive that it was found in.
    void openMember(const std::string& member);

    /// Whether nothing is unsaved or still being written.
    [[nodiscard]] bool isSafeToClose() const;
    /// Runs `close` once that is so, or the user gives up what is unsaved. Cancel or a failure drops it.
    void whenSafeToClose(std::function<void()> close);

private:
    void inTurn(std::function<void()> request);
    /// Runs `read` in its turn, once what is unsaved has been saved or given up.
    void replaceModel(const std::function<void()>& read);
    void takeTurns();
    [[nodiscard]] bool isTurnTaken() const;
    [[nodiscard]] bool isExporting() const;
    /// Why closing would lose something. Empty if it would not.
    [[nodiscard]] QString lossOnClosing() const;
    void askToSave(const QString& loss, const std::function<void()>& afterSaving,
                   const std::function<void()>& afterDiscarding);
    void saveToChosen(const std::string& chosen, bool adopt, const std::function<void()>& then);
    void saveTo(const std::string& path, FileFormat format, bool adopt, const std::function<void()>& then);
    void write(const SavePlan& plan, const ModelPtr& planned, bool adopt, const std::function<void()>& then);
    [[nodiscard]] bool isOwnFile(const std::string& path) const;
    [[nodiscard]] QStringList doubtsAbout(const std::string& path) const;
    void watchAfresh();
    void watch();
    void lookAtFile();

    ActionContext& m_actionContext;
    Document& m_document;
    Banner& m_fileBanner;
    FileStamp m_noticed;
    /// The file has been written by Graft, so a later change to it is the loss of the user's own work.
    bool m_isOwnWriting = false;
    QFileSystemWatcher m_watcher;
    QTimer m_settling;
    std::deque<std::function<void()>> m_requests;
    /// It comes after all other requests.
    std::function<void()> m_closeRequest;
    QTimer m_turnTimer;
    bool m_awaitsCheck = false;
    Job m_preparation;
};
} // namespace graft
