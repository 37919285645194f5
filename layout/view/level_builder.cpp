#include "layout/view/level_builder.h"

#include "model/base/sort_distinct.h"

#include <algorithm>

namespace graft {
namespace {
/// An open scope with more sources than this on one side takes their edges at its frame.
constexpr std::size_t mostFramePorts = mostLanesInRow;
/// The same for a scope of side work. A card with more outputs than this bundles them.
constexpr std::size_t mostCardPorts = 16;
constexpr int mostConcatInputs = 48;

/// A connection's way through one level.
struct Passage {
    int from = 0;
    bool loops = false;
    SourceKey start = 0;
    int to = 0;
    SourceKey entry = 0;
    int connection = 0;

    [[nodiscard]] auto net() const { return std::tie(from, loops, start); }

    [[nodiscard]] auto leg() const { return std::tie(from, loops, start, to, entry); }

    auto operator<=>(const Passage&) const = default;
};

class LevelBuilder {
public:
    LevelBuilder(const Hierarchy& hierarchy, Plan& plan, int index)
        : m_hierarchy(hierarchy)
        , m_plan(plan)
        , m_index(index)
        , m_level(plan.levels[index])
        , m_graph(m_level.graph)
    {
        m_graph.boxCount = std::ssize(m_level.children);
    }

    void build(std::vector<std::vector<int>>& passing)
    {
        findEnds(std::exchange(passing[m_index], {}));
        m_sealedOut = crowdedFrames(&Passage::from);
        m_sealedIn = crowdedFrames(&Passage::to);
        const std::vector<int> legOf = makeLegs();
        cutControlMasses();
        cutHubs(&Leg::from, &Leg::to);
        cutHubs(&Leg::to, &Leg::from);
        assignRanks(m_graph);
        for (std::size_t i = 0; i < m_passages.size(); ++i)
            record(m_passages[i], legOf[i], passing);
    }

private:
    bool isBox(int node) const { return node < m_graph.boxCount; }

    bool isOpen(int node) const { return isBox(node) && m_plan.levelOf[m_level.children[node]] >= 0; }

    const Item& itemAt(int node) const { return m_hierarchy.item(m_level.children[node]); }

    int boxAround(ItemId item) const
    {
        return std::ranges::upper_bound(m_level.children, item) - m_level.children.begin() - 1;
    }

    void findEnds(const std::vector<int>& connections)
    {
        std::vector<SourceKey> inlets;
        std::vector<SourceKey> outlets;
        const auto isInside = [&](ItemId item) { return m_hierarchy.encloses(m_level.scope, item); };
        for (const int index : connections) {
            const Connection& connection = m_plan.connections[index];
            if (!isInside(connection.from) || !isInside(connection.to))
                (isInside(connection.to) ? inlets : outlets).push_back(connection.source);
        }
        sortDistinct(inlets);
        sortDistinct(outlets);
        m_graph.inletCount = std::ssize(inlets);
        m_graph.outletCount = std::ssize(outlets);
        for (const int index : connections) {
            const Connection& connection = m_plan.connections[index];
            const auto port = [&](const std::vector<SourceKey>& keys) -> int {
                return m_graph.boxCount + (std::ranges::lower_bound(keys, connection.source) - keys.begin());
            };
            const int from = isInside(connection.from) ? boxAround(connection.from) : port(inlets);
            const int to = isInside(connection.to) ? boxAround(connection.to) : m_graph.inletCount + port(outlets);
            m_passages.push_back(
                {.from = from, .loops = connection.loops && isBox(from) && isBox(to), .to = to, .connection = index});
        }
        m_level.ports = std::move(inlets);
        m_level.ports.insert(m_level.ports.end(), outlets.begin(), outlets.end());
    }

    std::vector<bool> crowdedFrames(int Passage::* end) const
    {
        std::vector<std::pair<int, SourceKey>> ports;
        for (const Passage& passage : m_passages)
            if (isOpen(passage.*end) || (isBox(passage.*end) && end == &Passage::from))
                ports.emplace_back(passage.*end, m_plan.connections[passage.connection].source);
        sortDistinct(ports);
        std::vector<bool> crowded(m_graph.nodeCount());
        for (std::size_t i = 0; i < ports.size(); ++i) {
            const int node = ports[i].first;
            const std::size_t most = isOpen(node) && itemAt(node).role == Role::Main ? mostFramePorts : mostCardPorts;
            crowded[node] = i >= most && ports[i - most].first == node;
        }
        return crowded;
    }

    /// Returns each passage's leg.
    std::vector<int> makeLegs()
    {
        for (Passage& passage : m_passages) {
            const Connection& connection = m_plan.connections[passage.connection];
            const SourceKey kind = isControlKey(connection.source) ? 0 : 1;
            passage.start = m_sealedOut[passage.from] ? kind : connection.source;
            if (isOpen(passage.to) && !m_sealedIn[passage.to])
                passage.entry = connection.source;
            else if (isBox(passage.to) && itemAt(passage.to).kind == ItemKind::Card)
                passage.entry = m_plan.links[connection.firstLink].slot;
        }
        std::ranges::sort(m_passages);
        std::vector<int> legOf;
        const Passage* previous = nullptr;
        int net = -1;
        for (const Passage& passage : m_passages) {
            const Connection& connection = m_plan.connections[passage.connection];
            net += !previous || previous->net() != passage.net() ? 1 : 0;
            if (!previous || previous->leg() != passage.leg())
                m_graph.legs.push_back({.from = passage.from,
                                        .to = passage.to,
                                        .net = net,
                                        .source = connection.source,
                                        .control = isControlKey(connection.source),
                                        .bundled = m_sealedOut[passage.from],
                                        .back = passage.loops,
                                        .cut = true});
            // Side work inside the main path's scopes must not bend that path.
            const auto fits = [&](int node) {
                return !isBox(node) || itemAt(node).role == m_hierarchy.item(connection.from).role;
            };
            if (fits(passage.from) && fits(passage.to))
                m_graph.legs.back().cut = false;
            legOf.push_back(std::ssize(m_graph.legs) - 1);
            previous = &passage;
        }
        return legOf;
    }

    void cutControlMasses()
    {
        const auto count = std::ranges::count_if(m_graph.legs, [](const Leg& leg) { return leg.control && !leg.cut; });
        if (count > hubDegree + m_graph.boxCount)
            for (Leg& leg : m_graph.legs)
                leg.cut = leg.cut || leg.control;
    }

    /// A hub keeps the edge to its nearest neighbour, so that the path through it stays whole.
    void cutHubs(int Leg::* end, int Leg::* other)
    {
        const bool isFanIn = end == &Leg::to;
        std::vector<std::pair<int, int>> neighbours;
        for (const Leg& leg : m_graph.legs)
            if (!leg.cut && isBox(leg.*other))
                neighbours.emplace_back(leg.*end, leg.*other);
        sortDistinct(neighbours);
        std::vector<int> degree(m_graph.nodeCount());
        std::vector<int> nearest(m_graph.nodeCount());
        const auto distance = [&](int node) { return isFanIn ? -itemAt(node).lastDepth : itemAt(node).lastDepth; };
        for (const auto& [hub, neighbour] : neighbours)
            if (++degree[hub] == 1 || distance(neighbour) < distance(nearest[hub]))
                nearest[hub] = neighbour;
        for (Leg& leg : m_graph.legs) {
            const int hub = leg.*end;
            if (degree[hub] <= hubDegree || !isBox(leg.*other) || leg.*other == nearest[hub])
                continue;
            const bool concatenates = isFanIn && isBox(hub) && itemAt(hub).op != noOp &&
                                      m_hierarchy.graph().op(itemAt(hub).op).type.starts_with("Concat");
            leg.cut = leg.cut || !concatenates || degree[hub] > mostConcatInputs;
        }
    }

    void record(const Passage& passage, int leg, std::vector<std::vector<int>>& passing)
    {
        Connection& connection = m_plan.connections[passage.connection];
        if (m_graph.legs[leg].cut) {
            return;
        }
        connection.legs.insert(isBox(passage.to) ? connection.legs.end() : connection.legs.begin(), {m_index, leg});
        if (isBox(passage.from)) {
            connection.start = m_level.children[passage.from];
            if (isOpen(passage.from) && !m_sealedOut[passage.from])
                passing[m_plan.levelOf[connection.start]].push_back(passage.connection);
        }
        if (isBox(passage.to)) {
            connection.finish = m_level.children[passage.to];
            if (isOpen(passage.to) && !m_sealedIn[passage.to])
                passing[m_plan.levelOf[connection.finish]].push_back(passage.connection);
        }
    }

    const Hierarchy& m_hierarchy;
    Plan& m_plan;
    int m_index;
    Level& m_level;
    LevelGraph& m_graph;
    std::vector<Passage> m_passages;
    std::vector<bool> m_sealedIn;
    std::vector<bool> m_sealedOut;
};
} // namespace

void buildLevel(const Hierarchy& hierarchy, Plan& plan, int level, std::vector<std::vector<int>>& passing)
{
    LevelBuilder(hierarchy, plan, level).build(passing);
}
} // namespace graft
