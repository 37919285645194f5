#pragma once
#include "app/windows/journal_record.h"

#include <QFile>
#include <QLockFile>

namespace graft {
/// Holds a journal's folder against other running programs. A lock whose holder has died does not count.
/// Null if it is held.
[[nodiscard]] std::unique_ptr<QLockFile> lockJournal(const QString& folder);

/// Writes down each step, undo and save of a document as it happens, in a folder of its own below `root`.
/// Only discard() removes it, so it outlasts a crash.
class Journal : public QObject {
    Q_OBJECT

public:
    Journal(Document& document, QString root, QObject* parent = nullptr);

    /// Replays the record into the document, history included, and goes on in the record's folder.
    void resume(JournalRecord record, std::unique_ptr<QLockFile> lock);
    void discard();

Q_SIGNALS:
    /// It could not be written, or not be replayed whole.
    void failed(const QString& message);

private:
    void beginAfresh();
    void recordGestures();
    void appendGesture(int index);
    void recordSave(const std::string& path, bool adopted);
    void append(const QJsonObject& line);
    void create();
    void endReplay();
    void giveUpReplay();
    [[nodiscard]] std::function<void()> baseKeeper(const std::string& path);

    Document& m_document;
    QString m_root;
    /// Empty until the first step.
    QString m_folder;
    FileState m_source;
    /// Where the model was saved to before the first step, if anywhere.
    std::optional<QJsonObject> m_earlySave;
    std::optional<JournalRecord> m_replayed;
    std::unique_ptr<QLockFile> m_lock;
    QFile m_file;
    bool m_hasFailed = false;
};
} // namespace graft
