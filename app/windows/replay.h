#pragma once
#include "app/windows/journal_record.h"

namespace graft {
/// A file that a journal's gestures can be replayed on.
struct ReplayStart {
    FileState file;
    /// How many gestures it already holds.
    int index = 0;
    /// The model's path as its user knows it, from which a copy in the journal differs.
    std::string origin;
};

struct Replay {
    PastWork work;
    ReplayStart start;
    /// Why the gesture after the last of `work` failed.
    std::optional<Diagnostic> failure = {};
    /// Whether it got as far as the journal's present state.
    bool isWhole = true;
};

/// The changed or missing files that a replay would read. Empty if it would read just what the steps were made for.
[[nodiscard]] std::vector<std::string> outdatedInputs(const JournalRecord& record);

/// Runs the gestures from the start of their history if that is unchanged, else from the last save if that is, else on
/// whatever the source holds now. Throws an Error if there is nothing to read.
[[nodiscard]] Replay replay(const JournalRecord& record, const Progress& progress);
} // namespace graft
