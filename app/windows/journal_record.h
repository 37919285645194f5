#pragma once
#include "app/windows/file_state.h"
#include "ui/document/document.h"

namespace graft {
/// docs/development/architecture.md describes the format.
constexpr int journalVersion = 1;
constexpr auto journalFileName = "journal.jsonl";

struct RecordedGesture {
    Gesture gesture;
    /// The checkpoints and SavedModels that its steps name. They are too large to copy, so a replay reads them again.
    std::vector<FileState> weights;
};

/// What a journal's lines add up to.
struct JournalRecord {
    QString folder;
    /// What was opened, and which of its graphs.
    FileState source;
    int choice = 0;
    /// Where it was last saved; at first, the source.
    FileState current;
    std::vector<RecordedGesture> gestures = {};
    /// How many gestures were done, and how many had been when it was last saved; -1 if that state is gone.
    int index = 0;
    int savedIndex = 0;
    /// Which of its models, if the source is an archive.
    std::string member = {};

    /// Whether it leads to a model that is in no file: one not saved, or saved to a file that is gone.
    [[nodiscard]] bool hasUnsavedWork() const;
    [[nodiscard]] std::vector<Step> stepsDone() const;
};

/// A line cut short by a crash is left out. Throws a FileError, also for a journal of a newer Graft.
[[nodiscard]] JournalRecord readJournal(const QString& folder);
} // namespace graft
