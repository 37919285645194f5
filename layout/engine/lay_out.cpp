#include "layout/engine/lay_out.h"

#include "layout/engine/columns.h"
#include "layout/engine/packing.h"
#include "layout/engine/piece_router.h"
#include "layout/engine/scene_assembly.h"
#include "layout/engine/sections.h"
#include "layout/view/face.h"
#include "layout/view/first_view.h"
#include "model/platform/two_cores.h"

#include <ranges>

// The plan says what is drawn, and this gives it sizes and places. Levels are arranged from the deepest up: boxes are
// measured, each piece is placed and routed, and the pieces are packed, which gives the level its size as a box in the
// level around it. All levels are then joined into a scene. Pieces of one shape share a route, within the picture and
// with the one before it, so after an edit only the pieces that it changed, and those around them, are placed again.

namespace graft {
namespace {
/// With fewer levels, or pieces, than this, a pass over them gains nothing from a second thread.
constexpr std::size_t manyPieces = 32;

class LevelArranger {
public:
    LevelArranger(const Hierarchy& hierarchy, const Plan& plan, const TextMetrics& metrics, Placer& placer,
                  const Routes* earlier, const Scene* before)
        : m_hierarchy(hierarchy)
        , m_plan(plan)

        , m_metrics(metrics)
        , m_placer(placer)
        , m_earlier(earlier)
        , m_before(before)
        , m_geometries(m_plan.levels.size())
        , m_firstView(firstViewOf(hierarchy))
    {
    }

    /// From the deepest levels up, because an open scope is one large box to the level around it.
    std::vector<LevelGeometry> arrange(const Progress& progress)
    {
        std::vector<std::vector<int>> byDepth;
        std::size_t boxCount = 1;
        for (int index = 0; index < std::ssize(m_plan.levels); ++index) {
            byDepth.resize(std::max<std::size_t>(byDepth.size(), m_plan.levels[index].depth + 1));
            byDepth[m_plan.levels[index].depth].push_back(index);
            boxCount += m_plan.levels[index].children.size();
        }
        double done = 0;
        for (const std::vector<int>& levels : std::views::reverse(byDepth)) {
            double share = 0;
            for (const int index : levels)
                share += 1.0 * m_plan.levels[index].children.size() / boxCount;
            const auto listener = [&](double part) {
                if (progress.listener)
                    progress.listener(done + part * share);
            };
            arrangeTogether(levels, {progress.stop, listener});
            done += share;
            progress.report(done);
        }
        return std::move(m_geometries);
    }

    std::optional<std::vector<ColumnStart>> takeColumns() { return std::move(m_columns); }

    Routes takeRoutes() { return std::move(m_routes); }

private:
    void measure(int index)
    {
        const Level& level = m_plan.levels[index];
        LevelGeometry& geometry = m_geometries[index];
        geometry.level = &level;
        geometry.nodes.resize(level.graph.nodeCount());
        geometry.fallback.resize(level.graph.nodeCount());
        geometry.waypoints.resize(level.graph.legs.size());
        geometry.labelRoom.resize(level.graph.legs.size());
        geometry.inside.resize(level.children.size());
        for (std::size_t box = 0; box < level.children.size(); ++box)
            measureBox(level.children[box], box, geometry);
    }

    void measureBox(ItemId id, std::size_t box, LevelGeometry& geometry) const
    {
        if (m_plan.levelOf[id] >= 0) {
            geometry.inside[box] = &m_geometries[m_plan.levelOf[id]];
            geometry.nodes[box].setSize(geometry.inside[box]->size);
            return;
        }
        geometry.nodes[box].setSize(closedSize(id, m_plan.stubs[id]));
    }

    /// Turned so that its height lies along the flow.
    QSizeF closedSize(ItemId id, const Stubs& stubs) const
    {
        const QSizeF size =
            boxSizeOf(faceOf(m_hierarchy, id, stubs), m_hierarchy.item(id).kind != ItemKind::Card, m_metrics);
        return m_hierarchy.options().flow == Flow::Down ? size : size.transposed();
    }

    /// The rows of the boxes that headed columns before, or where one is gone, the row that it had.
    std::optional<std::vector<int>> formerStarts(const Level& level, const Piece& piece) const
    {
        if (!m_before || !m_before->columns)
            return std::nullopt;
        std::vector<int> starts;
        for (const ColumnStart& start : *m_before->columns) {
            const auto head = std::ranges::find_if(piece.nodes, [&](int node) {
                return node < level.graph.boxCount && m_hierarchy.key(level.children[node]) == start.key;
            });
            starts.push_back(head == piece.nodes.end() ? start.row : level.graph.ranks[*head]);
        }
        return starts;
    }

    /// The columns go by the sizes in the first view, so that they stay as they are when a box is opened.
    QSizeF inColumns(int index, const Piece& piece, QSizeF size)
    {
        constexpr QSizeF screen(930, 660);
        constexpr std::size_t mostBoxesInColumns = 64;
        const Level& level = m_plan.levels[index];
        if (!m_hierarchy.options().columns || level.scope != m_firstView.longest ||
            level.children.size() > mostBoxesInColumns || 2 * piece.nodes.size() < level.children.size())
            return size;
        std::vector<QSizeF> sizes;
        sizes.reserve(level.children.size());
        const bool runsDown = m_hierarchy.options().flow == Flow::Down;
        const double row = runsDown ? 90 : 220;
        for (const ItemId child : level.children) {
            sizes.push_back(closedSize(child, {}));
            if (const auto inside = m_firstView.rowsInside.find(child); inside != m_firstView.rowsInside.end())
                sizes.back() += QSizeF(sizes.back().width(), inside->second * row);
        }
        const double gap = runsDown ? 34 : 108;
        const double around = m_firstView.rowsAround * row;
        const std::vector<int> starts = columnStarts(level.graph, piece, sizes, runsDown ? screen : screen.transposed(),
                                                     around, gap, formerStarts(level, piece));
        m_columns.emplace();
        for (const int row : starts) {
            const auto head = std::ranges::find(piece.nodes, row, [&](int node) { return level.graph.ranks[node]; });
            m_columns->push_back({head == piece.nodes.end() ? "" : m_hierarchy.key(level.children[*head]), row});
        }
        return starts.empty() ? size : foldIntoColumns(piece, starts, m_geometries[index]);
    }

    /// For each piece of a measured level, a route that has only its shape so far. Null for a lone box.
    std::vector<std::shared_ptr<Route>> blankRoutes(int index) const
    {
        const LevelGraph& graph = m_plan.levels[index].graph;
        std::vector<std::shared_ptr<Route>> blanks(graph.pieces.size());
        for (std::size_t at = 0; at < blanks.size(); ++at)
            if (const Piece& piece = graph.pieces[at]; !piece.legs.empty())
                blanks[at] =
                    std::make_shared<Route>(Route{shapeOf(piece, m_geometries[index], m_hierarchy.options().flow)});
        return blanks;
    }

    /// The route of that shape. If there is none yet, the blank becomes it, and gets a router to fill it in.
    RoutePtr routeFor(const std::shared_ptr<Route>& blank, std::vector<PieceRouter>& routers)
    {
        if (RoutePtr route = m_routes.like(blank))
            return route;
        RoutePtr route = m_earlier ? m_earlier->like(blank) : nullptr;
        if (!route) {
            routers.emplace_back(*blank);
            route = blank;
        }
        m_routes.add(route);
        return route;
    }

    void placeAndRoute(std::span<PieceRouter> routers, const Progress& progress)
    {
        std::vector<LayeredGraph> graphs(routers.size());
        std::ranges::transform(routers, graphs.begin(), &PieceRouter::layered);
        const std::vector<Placement> placements = placeInSections(graphs, m_placer, m_allowance, progress);
        shareOut(routers.size(), routers.size() >= manyPieces, [&](std::size_t at) {
            progress.throwIfCancelled();
            routers[at].route(graphs[at], placements[at]);
        });
    }

    /// Levels of one depth go to the placer at once, so that it can share them out.
    void arrangeTogether(const std::vector<int>& levels, const Progress& progress)
    {
        const bool areMany = levels.size() >= manyPieces;
        std::vector<std::vector<std::shared_ptr<Route>>> blanks(levels.size());
        shareOut(levels.size(), areMany, [&](std::size_t at) {
            progress.throwIfCancelled();
            measure(levels[at]);
            blanks[at] = blankRoutes(levels[at]);
        });
        std::vector<std::vector<RoutePtr>> routes(levels.size());
        std::vector<PieceRouter> routers;
        for (std::size_t at = 0; at < levels.size(); ++at)
            for (const std::shared_ptr<Route>& blank : blanks[at])
                routes[at].push_back(blank ? routeFor(blank, routers) : nullptr);
        placeAndRoute(routers, progress);
        shareOut(levels.size(), areMany, [&](std::size_t at) {
            progress.throwIfCancelled();
            const int index = levels[at];
            std::vector<QSizeF> sizes;
            for (const Piece& piece : m_plan.levels[index].graph.pieces) {
                const RoutePtr& route = routes[at][sizes.size()];
                if (route)
                    followRoute(*route, piece, m_geometries[index]);
                sizes.push_back(route ? inColumns(index, piece, route->size)
                                      : m_geometries[index].nodes[piece.nodes[0]].size());
            }
            const double titleWidth = m_metrics.title.of(titleOf(m_hierarchy, m_plan.levels[index].scope));
            packLevel(m_hierarchy, m_geometries[index], sizes, borderTitleWidth(titleWidth));
        });
    }

    const Hierarchy& m_hierarchy;
    const Plan& m_plan;
    const TextMetrics& m_metrics;
    Placer& m_placer;
    /// Either may be null.
    const Routes* m_earlier;
    const Scene* m_before;
    Routes m_routes;
    Placer::Allowance m_allowance;
    std::vector<LevelGeometry> m_geometries;
    FirstView m_firstView;
    std::optional<std::vector<ColumnStart>> m_columns;
};
} // namespace

Scene layOut(HierarchyPtr hierarchy, const Expansion& expansion, const TextMetrics& metrics, Placer& placer,
             const Progress& progress, std::shared_ptr<const Routes>* routes, const Scene* before)
{
    constexpr std::size_t mostBoxesKept = 30'000;
    Plan plan = planPicture(*hierarchy, expansion, progress);
    LevelArranger arranger(*hierarchy, plan, metrics, placer, routes ? routes->get() : nullptr, before);
    const std::vector<LevelGeometry> geometries = arranger.arrange(progress);

    Scene scene = assembleScene(std::move(hierarchy), plan, geometries, progress);
    scene.columns = arranger.takeColumns();
    // After the stand-by layout, each further picture would get more from Graphviz, and shift for no reason.
    const bool isWorthKeeping = scene.standByCount == 0 && scene.boxes.size() <= mostBoxesKept;
    if (routes)
        *routes = isWorthKeeping ? std::make_shared<const Routes>(arranger.takeRoutes()) : nullptr;
    return scene;
}
} // namespace graft
