#include "layout/view/plan.h"

#include "layout/view/level_builder.h"

#include <algorithm>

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

void gatherConnections(const Hierarchy& hierarchy, Plan& plan)
{
    struct Entry {
        SourceKey source;
        ItemId to;
        int slot;
        bool loops;
        int link;

        auto operator<=>(const Entry&) const = default;
    };

    const auto isCard = [&](ItemId id) { return hierarchy.item(id).kind == ItemKind::Card; };
    std::vector<Entry> entries;
    for (int index = 0; index < std::ssize(hierarchy.links()); ++index) {
        const Link& link = hierarchy.links()[index];
        const ItemId from = boxShowing(hierarchy, plan, link.source.op);
        const ItemId to = boxShowing(hierarchy, plan, link.consumer);
        if (from != to)
            entries.push_back({sourceKey(from, isCard(from) ? link.source.port : std::min(link.source.port, 0)), to,
                               isCard(to) && isCard(from) ? link.slot : 0,
                               isBackEdge(hierarchy.graph(), link.source, link.consumer), index});
    }
    std::ranges::sort(entries);
    const auto identity = [](const Entry& entry) { return std::tie(entry.source, entry.to, entry.slot, entry.loops); };
    for (int index = 0; index < std::ssize(entries); ++index) {
        const Entry& entry = entries[index];
        plan.links.push_back(hierarchy.links()[entry.link]);
        if (index == 0 || identity(entries[index - 1]) != identity(entry))
            plan.connections.push_back({.from = boxShowing(hierarchy, plan, plan.links.back().source.op),
                                        .to = entry.to,
                                        .source = entry.source,
                                        .firstLink = index,
                                        .loops = entry.loops});
        ++plan.connections.back().linkCount;
    }
}

/// A stub is named after the edge that says most: data before control, and the main path before side work.
void renameStub(const Hierarchy& hierarchy, Stub& stub, const Link& link, bool isIncoming)
{
    const auto obscurity = [&](const Link& candidate) {
        const ItemId far = hierarchy.cardOf(isIncoming ? candidate.source.op : candidate.consumer);
        return std::pair(candidate.source.isControl(), far == noItem ? Role::Main : hierarchy.item(far).role);
    };
    if (obscurity(link) < obscurity(stub.link))
        stub.link = link;
}

void addToStub(const Hierarchy& hierarchy, Stub& stub, const Link& link, bool isIncoming)
{
    if (++stub.count == 1)
        stub.link = link;
    else if (!link.source.isControl())
        renameStub(hierarchy, stub, link, isIncoming);
}

void gatherStubs(const Hierarchy& hierarchy, Plan& plan)
{
    plan.stubs.resize(hierarchy.itemCount());
    for (const Connection& connection : plan.connections) {
        for (const Link& link : std::span(plan.links).subspan(connection.firstLink, connection.linkCount)) {
            if (connection.start != connection.from)
                addToStub(hierarchy, plan.stubs[connection.from].out, link, false);
            if (connection.finish != connection.to)
                addToStub(hierarchy, plan.stubs[connection.to].in, link, true);
        }
    }
    for (const Link& link : hierarchy.stubLinks()) {
        const ItemId from = boxShowing(hierarchy, plan, link.source.op);
        const ItemId to = boxShowing(hierarchy, plan, link.consumer);
        if (from != to && from != noItem)
            addToStub(hierarchy, plan.stubs[from].out, link, false);
        if (from != to && to != noItem)
            addToStub(hierarchy, plan.stubs[to].in, link, true);
    }
}
} // namespace

Plan planPicture(const Hierarchy& hierarchy, const Expansion& expansion, const Progress& progress)
{
    Plan plan;
    openLevels(hierarchy, expansion, plan);
    gatherConnections(hierarchy, plan);
    std::vector<std::vector<int>> passing(plan.levels.size());
    for (int index = 0; index < std::ssize(plan.connections); ++index) {
        ItemId scope = plan.connections[index].from;
        while (!hierarchy.encloses(scope, plan.connections[index].to))
            scope = hierarchy.item(scope).parent;
        passing[plan.levelOf[scope]].push_back(index);
    }
    for (int level = 0; level < std::ssize(plan.levels); ++level) {
        progress.throwIfCancelled();
        buildLevel(hierarchy, plan, level, passing);
    }
    gatherStubs(hierarchy, plan);
    return plan;
}
} // namespace graft
