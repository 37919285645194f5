#pragma once
#include "model/base/progress.h"
#include "model/pattern/matcher.h"

namespace graft {
struct MatchesInGraph {
    /// Empty for the top level.
    std::string function;
    /// In the file's order of their last ops.
    std::vector<Match> matches;
};

/// In the graph `start` and then in the functions that it reaches. Graphs without a match are left out. A named form
/// is not found again in a part of itself, such as a layer norm before its scale.
[[nodiscard]] std::vector<MatchesInGraph> findMatches(const Model& model, const Pattern& pattern,
                                                      const std::string& start = {}, const Progress& progress = {});
/// Why the pattern may have no match: an op type that does not exist, or inputs or attrs that it lacks. Else empty.
[[nodiscard]] std::string doubtAbout(const Model& model, const Pattern& pattern);
/// "1 match", "12 matches".
[[nodiscard]] std::string matchCount(std::int64_t count);
/// " (did you mean Sigmoid?)" among op types and named forms, or nothing.
[[nodiscard]] std::string suggestType(std::string_view type);
} // namespace graft
