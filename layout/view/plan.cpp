#include "layout/view/plan.h"

#include "layout/view/level_builder.h"

#include <algorithm>
#include <cassert>

// Each open scope becomes a level, and each edge is moved to the boxes that show its two ops. Edges that then coincide
// make one curve. A curve is handed to the innermost level around both its ends, and the levels are built from the
// outside in, each passing the curve on to the open scopes that it enters or leaves. Where a curve does not reach its
// box, the box gets a stub.

namespace graft {
namespace {
void openLevels(const Hierarchy& hierarchy, const Expansion& expansion, Plan& plan)
{
    plan.shownAs.resize(hierarchy.itemCount());
    plan.levelOf.assign(hierarchy.itemCount(), -1);
    for (ItemId id = 0; id < hierarchy.itemCount(); ++id) {
        const ItemId parent = hierarchy.item(id).parent;
        const int outer = parent == noItem ? -1 : plan.levelOf[parent];
        plan.shownAs[id] = parent == noItem || outer >= 0 ? id : plan.shownAs[parent];
        if (plan.shownAs[id] == id && expansion.isOpen(hierarchy, id)) {
            plan.levelOf[id] = std::ssize(plan.levels);
            plan.levels.push_back({id, outer, outer < 0 ? 0 : plan.levels[outer].depth + 1, hierarchy.children(id)});
        }
    }
}

ItemId boxShowing(const Hierarchy& hierarchy, const Plan& plan, OpId op)
{
    const ItemId card = hierarchy.cardOf(op);
    return card == noItem ? noItem : plan.shownAs[card];
}

void gatherCurves(const Hierarchy& hierarchy, Plan& plan)
{
    struct Entry {
        SourceKey source;
        ItemId to;
        int slot;
        bool loops;
        int edge;

        auto operator<=>(const Entry&) const = default;
    };

    const auto isCard = [&](ItemId id) { return hierarchy.item(id).kind == ItemKind::Card; };
    std::vector<Entry> entries;
    entries.reserve(hierarchy.edges().size());
    for (int index = 0; index < std::ssize(hierarchy.edges()); ++index) {
        const Edge& edge = hierarchy.edges()[index];
        const ItemId from = boxShowing(hierarchy, plan, edge.source.op);
        const ItemId to = boxShowing(hierarchy, plan, edge.consumer);
        if (from != to)
            entries.push_back({sourceKey(from, isCard(from) ? edge.source.port : std::min(edge.source.port, 0)), to,
                               isCard(to) && isCard(from) ? edge.slot : 0,
                               isBackEdge(hierarchy.graph(), edge.source, edge.consumer), index});
    }
    std::ranges::sort(entries);
    plan.edges.reserve(entries.size());
    plan.curves.reserve(entries.size());
    const auto identity = [](const Entry& entry) { return std::tie(entry.source, entry.to, entry.slot, entry.loops); };
    for (int index = 0; index < std::ssize(entries); ++index) {
        const Entry& entry = entries[index];
        plan.edges.push_back(hierarchy.edges()[entry.edge]);
        if (index == 0 || identity(entries[index - 1]) != identity(entry))
            plan.curves.push_back({.from = boxShowing(hierarchy, plan, plan.edges.back().source.op),
                                   .to = entry.to,
                                   .source = entry.source,
                                   .firstEdge = index,
                                   .loops = entry.loops});
        ++plan.curves.back().edgeCount;
    }
}

/// A stub is named after the edge that says most: data before control, and the main path before side work.
void renameStub(const Hierarchy& hierarchy, Stub& stub, const Edge& edge, bool isIncoming)
{
    const auto obscurity = [&](const Edge& candidate) {
        const ItemId far = hierarchy.cardOf(isIncoming ? candidate.source.op : candidate.consumer);
        return std::pair(candidate.source.isControl(), far == noItem ? Role::Main : hierarchy.item(far).role);
    };
    if (obscurity(edge) < obscurity(stub.edge))
        stub.edge = edge;
}

void addToStub(const Hierarchy& hierarchy, Stub& stub, const Edge& edge, bool isIncoming)
{
    ++stub.count;
    if (stub.count == 1)
        stub.edge = edge;
    else if (!edge.source.isControl())
        renameStub(hierarchy, stub, edge, isIncoming);
}

/// These may be most of a graph's edges, so they are only counted, by op. `boxes` is by op too.
void addMassWaits(const Hierarchy& hierarchy, std::span<const ItemId> boxes, Plan& plan)
{
    const auto add = [&](ItemId box, Stub Stubs::* side, const Stub& more) {
        if (box == noItem || more.count == 0)
            return;
        Stub& stub = plan.stubs[box].*side;
        stub = {stub.count + more.count, stub.count > 0 ? stub.edge : more.edge};
    };
    std::vector<Stub> awaited(hierarchy.massWaiters().empty() ? 0 : boxes.size());
    for (const OpId waiter : hierarchy.massWaiters()) {
        const std::span<const Tensor> inputs = hierarchy.graph().op(waiter).inputs;
        Stub waits;
        for (int slot = 0; slot < std::ssize(inputs); ++slot) {
            const Tensor input = inputs[slot];
            if (!input.isControl() || boxes[input.op] == boxes[waiter] || hierarchy.isFolded(input.op))
                continue;
            if (waits.count++ == 0)
                waits.edge = {input, waiter, slot};
            if (awaited[input.op].count++ == 0)
                awaited[input.op].edge = {input, waiter, slot};
        }
        add(boxes[waiter], &Stubs::in, waits);
    }
    for (OpId op = 0; op < std::ssize(awaited); ++op)
        add(boxes[op], &Stubs::out, awaited[op]);
}

void gatherStubs(const Hierarchy& hierarchy, Plan& plan)
{
    plan.stubs.resize(hierarchy.itemCount());
    for (const PlannedCurve& curve : plan.curves) {
        for (const Edge& edge : std::span(plan.edges).subspan(curve.firstEdge, curve.edgeCount)) {
            if (curve.start != curve.from)
                addToStub(hierarchy, plan.stubs[curve.from].out, edge, false);
            if (curve.finish != curve.to)
                addToStub(hierarchy, plan.stubs[curve.to].in, edge, true);
        }
    }
    std::vector<ItemId> boxes(hierarchy.graph().idLimit());
    for (OpId op = 0; op < std::ssize(boxes); ++op)
        boxes[op] = boxShowing(hierarchy, plan, op);
    for (const Edge& edge : hierarchy.stubEdges()) {
        const ItemId from = boxes[edge.source.op];
        const ItemId to = boxes[edge.consumer];
        if (from != to && from != noItem)
            addToStub(hierarchy, plan.stubs[from].out, edge, false);
        if (from != to && to != noItem)
            addToStub(hierarchy, plan.stubs[to].in, edge, true);
    }
    addMassWaits(hierarchy, boxes, plan);
}
} // namespace

Plan planPicture(const Hierarchy& hierarchy, const Expansion& expansion, const Progress& progress)
{
    Plan plan;
    openLevels(hierarchy, expansion, plan);
    gatherCurves(hierarchy, plan);
    std::vector<std::vector<int>> passing(plan.levels.size());
    for (int index = 0; index < std::ssize(plan.curves); ++index) {
        ItemId scope = plan.curves[index].from;
        while (!hierarchy.encloses(scope, plan.curves[index].to))
            scope = hierarchy.item(scope).parent;
        assert(plan.levelOf[scope] >= 0);
        passing[plan.levelOf[scope]].push_back(index);
    }
    for (int level = 0; level < std::ssize(plan.levels); ++level) {
        progress.throwIfCancelled();
        buildLevel(hierarchy, plan, level, passing);
    }
    assert(std::ranges::all_of(passing, [](const std::vector<int>& curves) { return curves.empty(); }) &&
           "curves are only passed inwards");
    gatherStubs(hierarchy, plan);
    return plan;
}
} // namespace graft
