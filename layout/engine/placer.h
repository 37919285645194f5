#pragma once
#include "layout/engine/helper_path.h"
#include "layout/engine/layered_graph.h"
#include "model/base/progress.h"
#include "model/platform/child_process.h"

#include <deque>
#include <mutex>
#include <span>
#include <unordered_map>

namespace graft {
struct PlacerOptions {
    std::string helper = installedHelper();
    std::chrono::milliseconds timeLimit{5000};
};

/// Places connected layered graphs with Graphviz, on two helpers at once, and remembers the answers by content.
/// Calls from several threads take turns.
class Placer {
public:
    explicit Placer(PlacerOptions options = {});

    /// What one picture may still ask of Graphviz. Past that, the stand-by layout takes over.
    struct Allowance {
        /// Counted over distinct graphs, cached or not, so that a picture does not depend on earlier ones.
        int nodes = 120'000;
        int failures = 3;
    };

    /// Always gives a placement for each graph.
    [[nodiscard]] std::vector<Placement> place(std::span<const LayeredGraph* const> graphs, Allowance& allowance,
                                               const Progress& progress);

private:
    struct Request;
    void askHelpers(std::span<Request* const> requests, Allowance& allowance, const Progress& progress);

    std::chrono::milliseconds m_timeLimit;
    std::mutex m_mutex;
    std::deque<ChildProcess> m_helpers;
    std::unordered_map<std::string, std::string> m_answers;
};
} // namespace graft
