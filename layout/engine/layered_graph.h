#pragma once
#include <optional>
#include <string>
#include <vector>

namespace graft {
/// Nameless boxes in rows, with edges only from one row to the next.
struct LayeredGraph {
    struct Node {
        int rank = 0;
        int width = 0;
    };

    struct Edge {
        int upper = 0;
        int lower = 0;
        int weight = 1;

        auto operator<=>(const Edge&) const = default;
    };

    /// The least space between neighbours in a row.
    static constexpr int gap = 10;

    std::vector<Node> nodes;
    std::vector<Edge> edges;

    /// The nodes of each row.
    [[nodiscard]] std::vector<std::vector<int>> rows() const;
};

struct Placement {
    /// Each node's centre across the flow.
    std::vector<double> centres;
    /// Whether the stand-by layout made it.
    bool fallback = false;
};

/// The line that asks the helper to place a connected graph. Equal graphs give equal lines.
[[nodiscard]] std::string requestFor(const LayeredGraph& graph);
/// Empty if the answer is not a sound placement of this graph.
[[nodiscard]] std::optional<Placement> readAnswer(const LayeredGraph& graph, const std::string& answer);

/// Places each row under the mean of what it reads. Quick and never failing, but with more crossings than Graphviz.
[[nodiscard]] Placement standByPlacement(const LayeredGraph& graph);
} // namespace graft
