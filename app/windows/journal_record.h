#pragma once
#include "ui/document/document.h"
#include "ui/document/file_stamp.h"

#include <QDir>
#include <QJsonObject>

namespace graft {
/// docs/recovery.md describes the format.
constexpr int journalVersion = 1;
constexpr auto journalFileName = "journal.jsonl";
/// A copy of the graph file as it was opened, made before a save replaces it.
constexpr auto journalBaseName = "base";

/// A model's file at some moment.
struct FileState {
    std::string path;
    FileFormat format;
    FileStamp stamp;
};

/// What a journal's lines add up to.
struct JournalRecord {
    QString folder;
    /// What was opened, and which of its graphs.
    FileState source;
    int choice = 0;
    /// Where it was last saved; at first, the source.
    FileState current;
    std::vector<Gesture> gestures = {};
    /// How many gestures were done, and how many had been when it was last saved; -1 if that state is gone.
    int index = 0;
    int savedIndex = 0;

    [[nodiscard]] bool hasBase() const { return QDir(folder).exists(journalBaseName); }

    /// Whether the steps would be replayed on, or saved over, a file other than they were made for.
    [[nodiscard]] bool isOutdated() const;
    /// The model that the gestures start from.
    [[nodiscard]] Model readStart(const Progress& progress) const;
    [[nodiscard]] std::vector<Step> stepsDone() const;
};

/// A line cut short by a crash is left out. Throws a FileError, also for a journal of a newer Graft.
[[nodiscard]] JournalRecord readJournal(const QString& folder);

[[nodiscard]] QJsonObject fileStateJson(const FileState& state);
} // namespace graft
