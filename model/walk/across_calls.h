#pragma once
#include "model/base/progress.h"
#include "model/graph/model.h"
#include "model/walk/query.h"

namespace graft {
/// By function name; the top level's is empty. A graph that the walk does not reach has no entry.
using OpsByFunction = std::map<std::string, OpSet>;

/// A walk that starts in the body of `function` and goes on through calls, If, While and Case: down into the bodies,
/// from the arguments or results that it reaches, and up into every caller of the graph that it started in.
/// It leaves a body that it went down into only through the call that it came from. Seeds and stops are of the first
/// graph; the other limits hold everywhere. Throws UsageError for a malformed regular expression.
[[nodiscard]] OpsByFunction walkAcrossCalls(const Model& model, const std::string& function, const WalkQuery& query,
                                            const Progress& progress = {});
} // namespace graft
