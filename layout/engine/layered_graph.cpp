#include "layout/engine/layered_graph.h"

#include "model/base/text.h"

#include <algorithm>

// A layered graph is all that the helper learns of a model: widths, and edges between neighbouring rows. It goes out as
// one line of numbers, which is also the key of the cache, and a centre for each node comes back. The answer is not
// trusted: it must have the right count, stay in range and leave no overlap beyond rounding. The stand-by layout makes
// one pass down the rows, sorting each by the mean centre of what it reads.

namespace graft {
namespace {
/// Graphviz overlaps neighbours that are over 65,535 points apart, so wide graphs are given to it shrunk.
int shrinkFactor(const LayeredGraph& graph)
{
    constexpr int widestSafe = 16'000;
    std::int64_t widest = 0;
    for (const LayeredGraph::Node& node : graph.nodes)
        widest = std::max<std::int64_t>(widest, node.width);
    return 1 + widest / widestSafe;
}

/// Pushes overlapping nodes to the right, and returns the longest push. `row` is in its order from the left.
double separateRow(const LayeredGraph& graph, const std::vector<int>& row, std::vector<double>& centres)
{
    double longest = 0;
    for (std::size_t i = 1; i < row.size(); ++i) {
        const double least =
            centres[row[i - 1]] + (graph.nodes[row[i - 1]].width + graph.nodes[row[i]].width) / 2.0 + LayeredGraph::gap;
        longest = std::max(longest, least - centres[row[i]]);
        centres[row[i]] = std::max(centres[row[i]], least);
    }
    return longest;
}
} // namespace

std::vector<std::vector<int>> LayeredGraph::rows() const
{
    std::vector<std::vector<int>> rows;
    for (int node = 0; node < std::ssize(nodes); ++node) {
        rows.resize(std::max<std::size_t>(rows.size(), nodes[node].rank + 1));
        rows[nodes[node].rank].push_back(node);
    }
    return rows;
}

std::string requestFor(const LayeredGraph& graph)
{
    const int factor = shrinkFactor(graph);
    std::string line = cat(1 + (LayeredGraph::gap - 1) / factor, ' ', graph.nodes.size(), ' ', graph.edges.size());
    for (const LayeredGraph::Node& node : graph.nodes)
        line += cat(' ', 1 + (node.width - 1) / factor);
    for (const LayeredGraph::Edge& edge : graph.edges)
        line += cat(' ', edge.upper, ' ', edge.lower, ' ', edge.weight);
    return line + '\n';
}

std::optional<Placement> readAnswer(const LayeredGraph& graph, const std::string& answer)
{
    const int factor = shrinkFactor(graph);
    double roomiest = 0;
    for (const LayeredGraph::Node& node : graph.nodes)
        roomiest += 4.0 * (node.width + LayeredGraph::gap + 4 * factor);
    Placement placement;
    for (const std::string& word : split(trimmed(answer), ' ')) {
        const std::optional<int> centre = parseNumber<int>(word);
        if (!centre || std::abs(1.0 * *centre * factor) > roomiest)
            return std::nullopt;
        placement.centres.push_back(1.0 * *centre * factor);
    }
    if (placement.centres.size() != graph.nodes.size())
        return std::nullopt;
    for (std::vector<int>& row : graph.rows()) {
        std::ranges::stable_sort(row, {}, [&](int node) { return placement.centres[node]; });
        // Graphviz rounds each node to whole points. More than that is an overlap.
        if (separateRow(graph, row, placement.centres) > 2.0 * factor * row.size())
            return std::nullopt;
    }
    return placement;
}

Placement standByPlacement(const LayeredGraph& graph)
{
    Placement placement{std::vector<double>(graph.nodes.size()), true};
    std::vector<double>& centres = placement.centres;
    std::vector<std::vector<int>> above(graph.nodes.size());
    for (const LayeredGraph::Edge& edge : graph.edges)
        above[edge.lower].push_back(edge.upper);
    for (std::vector<int>& row : graph.rows()) {
        for (const int node : row)
            for (const int upper : above[node])
                centres[node] += centres[upper] / above[node].size();
        std::ranges::stable_sort(row, {}, [&](int node) { return centres[node]; });
        for (const int node : row)
            centres[node] = 0;
        separateRow(graph, row, centres);
        const double middle = row.empty() ? 0 : centres[row.back()] / 2;
        for (const int node : row)
            centres[node] -= middle;
    }
    return placement;
}
} // namespace graft
