#pragma once
#include "app/windows/replay.h"

#include <QFile>
#include <QLockFile>

#include <atomic>
#include <mutex>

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

    /// Replays the record into the document, history included, and goes on from there. The document must be idle.
    void resume(JournalRecord record, std::unique_ptr<QLockFile> lock);
    void discard();

Q_SIGNALS:
    /// It could not be written, or not be replayed whole.
    void failed(const QString& message);

private:
    /// A record that is being replayed in the background.
    struct Resumption {
        JournalRecord record;
        std::unique_ptr<QLockFile> lock;
        /// Filled in by the replay, without the work, which goes to the document.
        std::shared_ptr<Replay> outcome;
    };

    /// What the jobs that make one folder's base share.
    struct BaseWork {
        std::mutex mutex;
        std::atomic<bool> isDiscarded = false;
    };

    void followOpening();
    void create();
    void append(const QJsonObject& line);
    void appendGesture(int index);
    void appendFileState();
    [[nodiscard]] Document::Task baseKeeper();
    void endReplay(Resumption resumed);
    void giveUpReplay();

    Document& m_document;
    QString m_root;
    /// Empty until the first step or save.
    QString m_folder;
    /// What the document's history starts from.
    FileState m_source;
    std::optional<Resumption> m_resuming;
    std::unique_ptr<QLockFile> m_lock;
    QFile m_file;
    std::shared_ptr<BaseWork> m_baseWork = std::make_shared<BaseWork>();
    bool m_hasFailed = false;
};
} // namespace graft
