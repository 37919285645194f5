#include "layout/engine/sections.h"

#include "layout/view/disjoint_sets.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <numeric>

// Graphviz's time grows much faster than its graph, so it is given only a band of rows at a time. Going down, a section
// ends where at most one edge leads on, or else at its narrowest place before it grows too large. Each connected part
// of a section is placed by itself. The parts are then hung under each other: shifted, and mirrored if that helps, to
// lie below what they read.

namespace graft {
namespace {
constexpr int largestSection = 260;

/// A connected part of a section.
struct Part {
    int section = 0;
    /// In the whole graph.
    std::vector<int> nodes = {};
    /// Empty if there is one node to a row, which needs no asking.
    LayeredGraph graph = {};
    Placement placement = {};
};

/// Each row's section.
std::vector<int> sectionsOfRows(const LayeredGraph& graph)
{
    std::vector<int> sizes;
    for (const LayeredGraph::Node& node : graph.nodes) {
        sizes.resize(std::max<std::size_t>(sizes.size(), node.rank + 1));
        ++sizes[node.rank];
    }
    std::vector<int> edgesBelow(sizes.size());
    for (const LayeredGraph::Edge& edge : graph.edges)
        ++edgesBelow[graph.nodes[edge.upper].rank];

    std::vector<int> sections;
    for (int section = 0; sections.size() < sizes.size(); ++section) {
        std::size_t last = sections.size();
        int nodes = 0;
        for (std::size_t row = last; row < sizes.size(); ++row) {
            nodes += sizes[row];
            if (nodes > largestSection)
                break;
            if (nodes < largestSection / 3 || edgesBelow[row] <= edgesBelow[last])
                last = row;
            if (edgesBelow[row] <= 1)
                break;
        }
        sections.resize(last + 1, section);
    }
    return sections;
}

/// In the order of their sections.
std::vector<Part> partsOf(const LayeredGraph& graph, const std::vector<int>& sections)
{
    const auto sectionOf = [&](int node) { return sections[graph.nodes[node].rank]; };
    DisjointSets sets(std::ssize(graph.nodes));
    for (const LayeredGraph::Edge& edge : graph.edges)
        if (sectionOf(edge.upper) == sectionOf(edge.lower))
            sets.join(edge.upper, edge.lower);

    std::vector<int> order(graph.nodes.size());
    std::iota(order.begin(), order.end(), 0);

    std::ranges::stable_sort(order, {}, [&](int node) { return graph.nodes[node].rank; });
    std::vector<Part> parts;
    std::vector<int> partOf(graph.nodes.size(), -1);
    std::vector<int> position(graph.nodes.size());
    for (const int node : order) {
        int& part = partOf[sets.leaderOf(node)];
        if (part < 0) {
            part = std::ssize(parts);
            parts.push_back({sectionOf(node)});
        }
        position[node] = std::ssize(parts[part].nodes);
        parts[part].nodes.push_back(node);
    }
    for (Part& part : parts) {
        const int firstRank = graph.nodes[part.nodes.front()].rank;
        if (graph.nodes[part.nodes.back()].rank - firstRank + 1 == std::ssize(part.nodes))
            part.placement.centres.resize(part.nodes.size());
        else
            for (const int node : part.nodes)
                part.graph.nodes.push_back({graph.nodes[node].rank - firstRank, graph.nodes[node].width});
    }
    for (const LayeredGraph::Edge& edge : graph.edges)
        if (Part& part = parts[partOf[sets.leaderOf(edge.upper)]];
            sectionOf(edge.upper) == sectionOf(edge.lower) && !part.graph.nodes.empty())
            part.graph.edges.push_back({position[edge.upper], position[edge.lower], edge.weight});
    for (Part& part : parts)
        std::ranges::sort(part.graph.edges);
    return parts;
}

/// Puts a graph's sections under each other.
class Stacker {
public:
    Stacker(const LayeredGraph& graph, const std::vector<int>& sections) : m_graph(graph)
    {
        m_placement.centres.resize(graph.nodes.size());
        for (const LayeredGraph::Edge& edge : graph.edges)
            if (sections[graph.nodes[edge.upper].rank] != sections[graph.nodes[edge.lower].rank])
                m_entries.emplace_back(edge.lower, edge.upper);
        std::ranges::sort(m_entries);
    }

    Placement stack(std::span<const Part> parts)
    {
        for (auto first = parts.begin(); first != parts.end();) {
            const auto last =
                std::find_if(first, parts.end(), [&](const Part& part) { return part.section != first->section; });
            addSection({first, last});
            first = last;
        }
        return std::move(m_placement);
    }

private:
    struct Extent {
        const Part* part = nullptr;
        double left = INFINITY;
        double right = -INFINITY;
    };

    /// Sets the part's centres as near to what they read as a shift, or a mirroring, brings them.
    Extent attach(const Part& part)
    {
        std::vector<std::pair<double, double>> ends;
        for (std::size_t i = 0; i < part.nodes.size(); ++i)
            for (auto entry = std::ranges::lower_bound(m_entries, std::pair(part.nodes[i], 0));
                 entry != m_entries.end() && entry->first == part.nodes[i]; ++entry)
                ends.emplace_back(part.placement.centres[i], m_placement.centres[entry->second]);
        double own = 0;
        double above = 0;
        for (const auto& [lower, upper] : ends) {
            own += lower / ends.size();
            above += upper / ends.size();
        }
        double agreement = 0;
        for (const auto& [lower, upper] : ends)
            agreement += (lower - own) * (upper - above);
        Extent extent{&part};
        for (std::size_t i = 0; i < part.nodes.size(); ++i) {
            const double centre = std::round(above - own * (agreement < 0 ? -1 : 1)) +
                                  part.placement.centres[i] * (agreement < 0 ? -1 : 1);
            m_placement.centres[part.nodes[i]] = centre;
            extent.left = std::min(extent.left, centre - m_graph.nodes[part.nodes[i]].width / 2.0);
            extent.right = std::max(extent.right, centre + m_graph.nodes[part.nodes[i]].width / 2.0);
        }
        m_placement.fallback = m_placement.fallback || part.placement.fallback;
        return extent;
    }

    void shift(Extent& extent, double distance)
    {
        for (const int node : extent.part->nodes)
            m_placement.centres[node] += distance;
        extent.left += distance;
        extent.right += distance;
    }

    void addSection(std::span<const Part> parts)
    {
        // Sections that each enter left of where they leave would walk off diagonally.
        constexpr double mostDrift = 140;
        std::vector<Extent> extents;
        for (const Part& part : parts)
            extents.push_back(attach(part));
        std::ranges::stable_sort(extents, {}, [](const Extent& extent) { return extent.left + extent.right; });
        for (std::size_t i = 1; i < extents.size(); ++i)
            shift(extents[i], std::max(0.0, extents[i - 1].right + LayeredGraph::gap - extents[i].left));
        const double middle = std::round((extents.front().left + extents.back().right) / 2);
        const bool isLone = parts.size() == 1 && parts[0].graph.nodes.empty();
        if (isLone)
            return;
        m_axis = m_axis.value_or(middle);
        if (std::abs(middle - *m_axis) > mostDrift)
            for (Extent& extent : extents)
                shift(extent, *m_axis - middle);
    }

    const LayeredGraph& m_graph;
    /// The edges that enter a section, as lower and upper node.
    std::vector<std::pair<int, int>> m_entries;
    /// The middle of the first section that is more than a chain.
    std::optional<double> m_axis;
    Placement m_placement;
};
} // namespace

std::vector<Placement> placeInSections(std::span<const LayeredGraph> graphs, Placer& placer,
                                       Placer::Allowance& allowance, const Progress& progress)
{
    std::vector<std::vector<int>> sections;
    std::vector<std::vector<Part>> parts;
    std::vector<const LayeredGraph*> asked;
    for (const LayeredGraph& graph : graphs) {
        progress.throwIfCancelled();
        sections.push_back(sectionsOfRows(graph));
        parts.push_back(partsOf(graph, sections.back()));
        for (const Part& part : parts.back())
            if (!part.graph.nodes.empty())
                asked.push_back(&part.graph);
    }
    std::vector<Placement> answers = placer.place(asked, allowance, progress);
    assert(answers.size() == asked.size());
    std::vector<Placement> placements;
    auto answer = answers.begin();
    for (std::size_t index = 0; index < graphs.size(); ++index) {
        for (Part& part : parts[index])
            if (!part.graph.nodes.empty())
                part.placement = std::move(*answer++);
        placements.push_back(Stacker(graphs[index], sections[index]).stack(parts[index]));
    }
    return placements;
}
} // namespace graft
