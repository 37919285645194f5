#include "layout/engine/lay_out.h"

#include "layout/engine/columns.h"
#include "layout/engine/packing.h"
#include "layout/engine/piece_router.h"
#include "layout/engine/scene_assembly.h"
#include "layout/engine/sections.h"
#include "layout/engine/share_out.h"
#include "layout/view/first_view.h"

#include <ranges>

// The plan says what is drawn, and this gives it sizes and places. Levels are arranged from the deepest up: boxes are
// measured, each piece is placed and routed, and the pieces are packed, which gives the level its size as a box in the
// level around it. All levels are then joined into a scene.

namespace graft {
namespace {
class LevelArranger {
public:
    LevelArranger(const Hierarchy& hierarchy, const Plan& plan, const TextMetrics& metrics, Placer& placer)
        : m_hierarchy(hierarchy)
        , m_plan(plan)
        , m_metrics(metrics)
        , m_placer(placer)
        , m_geometries(plan.levels.size())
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
            shareOut(levels.size(), [&](std::size_t at) {
                progress.throwIfCancelled();
                measure(levels[at]);
            });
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
        for (const ItemId child : level.children) {
            const LevelGeometry* inside = m_plan.levelOf[child] < 0 ? nullptr : &m_geometries[m_plan.levelOf[child]];
            geometry.nodes[geometry.inside.size()].setSize(inside ? inside->size
                                                                  : closedSize(child, m_plan.stubs[child]));
            geometry.inside.push_back(inside);
        }
    }

    QSizeF closedSize(ItemId id, const Stubs& stubs) const
    {
        const QSizeF size =
            sizeOf(faceOf(m_hierarchy, id, stubs), m_hierarchy.item(id).kind != ItemKind::Card, m_metrics);
        return m_hierarchy.options().flow == Flow::Down ? size : size.transposed();
    }

    /// The columns go by the sizes in the first view, so that they stay as they are when a box is opened.
    QSizeF inColumns(int index, const Piece& piece, QSizeF size)
    {
        constexpr QSizeF screen(930, 660);
        constexpr std::size_t mostBoxes = 64;
        const Level& level = m_plan.levels[index];
        if (level.scope != m_firstView.longest || level.children.size() > mostBoxes ||
            2 * piece.nodes.size() < level.children.size())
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
        const std::vector<int> starts =
            columnStarts(level.graph, piece, sizes, runsDown ? screen : screen.transposed(), around, gap);
        return starts.empty() ? size : foldIntoColumns(piece, starts, m_geometries[index]);
    }

    /// Levels of one depth go to the placer at once, so that it can share them out.
    void arrangeTogether(const std::vector<int>& levels, const Progress& progress)
    {
        std::vector<PieceRouter> routers;
        std::vector<LayeredGraph> graphs;
        std::vector<std::size_t> firstRouters;
        for (const int index : levels) {
            firstRouters.push_back(routers.size());
            for (const Piece& piece : m_plan.levels[index].graph.pieces) {
                if (piece.legs.empty())
                    continue;
                routers.emplace_back(piece, m_geometries[index], m_hierarchy.options().flow);
                graphs.push_back(routers.back().layered());
            }
        }
        const std::vector<Placement> placements = placeInSections(graphs, m_placer, m_allowance, progress);
        shareOut(levels.size(), [&](std::size_t at) {
            progress.throwIfCancelled();
            const int index = levels[at];
            std::size_t next = firstRouters[at];
            std::vector<QSizeF> sizes;
            for (const Piece& piece : m_plan.levels[index].graph.pieces) {
                sizes.push_back(piece.legs.empty()
                                    ? m_geometries[index].nodes[piece.nodes[0]].size()
                                    : inColumns(index, piece, routers[next].route(graphs[next], placements[next])));
                next += piece.legs.empty() ? 0 : 1;
            }
            const double titleWidth = m_metrics.title.of(titleOf(m_hierarchy, m_plan.levels[index].scope));
            packLevel(m_hierarchy, m_geometries[index], sizes, borderTitleWidth(titleWidth));
        });
    }

    const Hierarchy& m_hierarchy;
    const Plan& m_plan;
    const TextMetrics& m_metrics;
    Placer& m_placer;
    Placer::Allowance m_allowance;
    std::vector<LevelGeometry> m_geometries;
    FirstView m_firstView;
};
} // namespace

Scene layOut(HierarchyPtr hierarchy, const Expansion& expansion, const TextMetrics& metrics, Placer& placer,
             const Progress& progress)
{
    Plan plan = planPicture(*hierarchy, expansion, progress);
    const std::vector<LevelGeometry> geometries = LevelArranger(*hierarchy, plan, metrics, placer).arrange(progress);
    return assembleScene(std::move(hierarchy), plan, geometries, progress);
}
} // namespace graft
