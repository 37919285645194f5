#include "ui/canvas/overlay.h"

#include "model/base/sort_distinct.h"
#include "ui/canvas/run_colouring.h"

namespace graft {
Overlay::Overlay(Workspace& workspace) : m_workspace(workspace)
{
    const auto retint = [this] {
        m_tinting.reset();
        invalidate();
    };
    connect(&workspace.picture, &Picture::sceneChanged, this, retint);
    connect(&workspace.analysis, &Analysis::shapesChanged, this, retint);
    connect(&workspace.run, &RunState::changed, this, retint);
    connect(&workspace.focus, &Focus::selectionChanged, this, &Overlay::invalidate);
    connect(&workspace.walk, &WalkState::resultChanged, this, &Overlay::invalidate);
    connect(&workspace.analysis, &Analysis::problemsChanged, this, &Overlay::invalidate);
    connect(&workspace.analysis, &Analysis::changesChanged, this, &Overlay::invalidate);
}

void Overlay::invalidate()
{
    m_marks.reset();
    Q_EMIT changed();
}

void Overlay::showShapes(bool shown)
{
    m_showsShapes = shown;
    invalidate();
}

void Overlay::setColouring(Colouring colouring)
{
    m_colouring = colouring;
    m_tinting.reset();
    invalidate();
}

const std::vector<LegendEntry>& Overlay::legend()
{
    const Scene& scene = *m_workspace.picture.scene();
    if (!m_tinting)
        m_tinting = needsRun(m_colouring)
                        ? runTintingOf(scene, m_colouring, m_workspace.run, m_workspace.focus.function())
                        : tintingOf(scene, m_colouring, *m_workspace.analysis.costs());
    return m_tinting->legend;
}

const Marks& Overlay::marks()
{
    if (m_marks)
        return *m_marks;
    const Scene& scene = *m_workspace.picture.scene();
    const WalkState& walk = m_workspace.walk;
    const Selection& selection = m_workspace.focus.selection();
    Marks& marks = m_marks.emplace(scene);
    const bool isSpotlight = !walk.spotlightTitle().isEmpty();
    marks.markWalk(walk.query());
    if (isSpotlight || !m_workspace.picture.showsOnlyWalk())
        marks.highlight(walk.result().ops, isSpotlight || walk.query().control);
    marks.countMatches(walk.result().matchEnds);
    const BoxId group = groupBoxOf(scene, selection);
    if (group != noBox && scene.boxes[group].open)
        marks.badgeBox(group, Badge::Selected);
    else
        marks.select(selection.ops, selection.edges);
    badgeFindings(marks);
    if (m_showsShapes)
        marks.shapes = m_workspace.analysis.shapes();
    if (const std::shared_ptr<const RunNumbers>& numbers = m_workspace.run.numbers())
        marks.figures = {numbers, &numbers->in(m_workspace.focus.function()).figures};
    if (!legend().empty())
        marks.tints = m_tinting->tints;
    return marks;
}

void Overlay::badgeFindings(Marks& marks) const
{
    const Focus& focus = m_workspace.focus;
    const Analysis& analysis = m_workspace.analysis;
    for (const Problem& problem : analysis.problems())
        marks.badge(focus.shownOp(problem.function, problem.op),
                    problem.severity == Severity::Error ? Badge::Error : Badge::Warning);
    for (const OpDifference& difference : analysis.changes().ops) {
        if (difference.isMinor)
            continue;
        if (difference.change != Change::Removed) {
            marks.badge(focus.shownOp(difference.function, difference.after),
                        difference.change == Change::Added ? Badge::Added : Badge::Changed);
            continue;
        }
        if (!difference.function.empty() && !focus.model().library.find(difference.function))
            continue;
        // A removed op has no box, so its remaining neighbours bear the mark.
        const Graph& before = analysis.changedModel().graph(difference.functionBefore);
        for (const auto& neighbours :
             {before.producers(difference.before, false), before.consumers(difference.before, false)})
            for (const OpId neighbour : neighbours)
                marks.badge(focus.shownOp(difference.function,
                                          focus.model().graph(difference.function).find(before.op(neighbour).name)),
                            Badge::Removed);
    }
}

ItemId itemAround(const Hierarchy& hierarchy, OpId op, const std::string& key)
{
    ItemId item = hierarchy.cardOf(op);
    while (item != noItem &&
           (item == rootItem || !key.starts_with(hierarchy.item(item).name) || hierarchy.key(item) != key))
        item = hierarchy.item(item).parent;
    return item;
}

BoxId groupBoxOf(const Scene& scene, const Selection& selection)
{
    // Some of a scope's ops may be folded into cards outside it.
    constexpr std::size_t mostTried = 64;
    for (const OpId op :
         std::span(selection.ops).first(selection.group.empty() ? 0 : std::min(mostTried, selection.ops.size())))
        if (const ItemId item = itemAround(*scene.hierarchy, op, selection.group); item != noItem)
            return scene.boxOfItem[item];
    return noBox;
}

Selection selectionOfGroup(const Hierarchy& hierarchy, ItemId group)
{
    const std::span<const OpId> ops = hierarchy.opsOf(group);
    return {{ops.begin(), ops.end()}, {}, hierarchy.key(group), hierarchy.resultsOf(group)};
}

Selection selectionOf(const Scene& scene, BoxId box)
{
    return scene.itemOf(box).kind == ItemKind::Card ? Selection{{scene.itemOf(box).op}}
                                                    : selectionOfGroup(*scene.hierarchy, scene.boxes[box].item);
}

std::vector<BoxId> boxesOf(const Scene& scene, const Selection& selection)
{
    if (const BoxId group = groupBoxOf(scene, selection); group != noBox)
        return {group};
    std::vector<BoxId> boxes;
    boxes.reserve(selection.ops.size());
    for (const OpId op : selection.ops)
        boxes.push_back(scene.boxOf(op));
    if (selection.ops.empty() && !selection.edges.empty())
        boxes = {scene.boxOf(selection.edges[0].source.op), scene.boxOf(selection.edges[0].consumer)};
    std::erase(boxes, noBox);
    sortDistinct(boxes);
    return boxes;
}
} // namespace graft
