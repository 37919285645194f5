#pragma once
#include "model/base/syntax.h"
#include "model/graph/names.h"
#include "model/graph/op_set.h"

namespace graft {
/// A walk as the user states it, in the window or on the command line.
struct WalkQuery {
    /// A tensor stands for its consumers.
    std::vector<OpOrTensor> from;
    /// A tensor stands for its producer.
    std::vector<OpOrTensor> to;
    std::vector<Tensor> stops;
    /// With seeds of both kinds: the union of the two walks, not their intersection.
    bool unite = false;
    bool control = false;
    bool exclusive = false;
    /// Regular expressions. If there are any, only ops whose name matches one are visited.
    std::vector<std::string> within;
    std::vector<std::string> skippedTypes;

    [[nodiscard]] bool hasSeeds() const { return !from.empty() || !to.empty(); }

    bool operator==(const WalkQuery&) const = default;
};

/// Throws UsageError for a malformed regular expression.
[[nodiscard]] OpSet runWalk(const Graph& graph, const WalkQuery& query);

/// The flags that state a walk.
[[nodiscard]] std::vector<Parameter> walkParameters();
[[nodiscard]] WalkQuery parseWalk(const Graph& graph, const Arguments& arguments);
/// What parseWalk reads as this query.
[[nodiscard]] Words walkWords(const Graph& graph, const WalkQuery& query);
} // namespace graft
