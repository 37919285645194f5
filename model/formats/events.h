#pragma once
#include "model/base/progress.h"

#include <string>
#include <string_view>
#include <vector>

namespace graft {
/// A serialised graph within the bytes of a TensorBoard events file.
struct LoggedGraph {
    std::string_view bytes;
    bool isMetaGraph = false;
    /// Whether its record has the right checksum.
    bool isIntact = true;
    std::string label;
    /// Whether `tf.summary.trace_export` wrote it.
    bool isTraced = false;
};

/// In file order, with the traced ones after the others. A last record that is cut short is ignored: training may still
/// be writing it. Throws an Error if there is no graph, or if damage hides the later records.
[[nodiscard]] std::vector<LoggedGraph> loggedGraphs(std::string_view bytes, const Progress& progress = {});
/// Whether the bytes are an events file with a graph, ahead of any damage.
[[nodiscard]] bool holdsLoggedGraph(std::string_view bytes, const Progress& progress = {});
} // namespace graft
