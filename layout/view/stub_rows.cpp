#include "layout/view/stub_rows.h"

#include "model/base/text.h"
#include "model/graph/names.h"

namespace graft {
namespace {
ItemId itemSeenFrom(const Hierarchy& hierarchy, ItemId id, ItemId card)
{
    // Among cards alone, as in the largest levels, this spares a look at the far one, which would be a cache miss.
    if (const ItemId parent = hierarchy.item(id).parent;
        parent != noItem && hierarchy.holdsOnlyCards(parent) && hierarchy.encloses(parent, card))
        return card;
    ItemId far = card;
    while (far != noItem && !hierarchy.encloses(hierarchy.item(far).parent, id))
        far = hierarchy.item(far).parent;
    return far;
}
} // namespace

std::string StubRow::label(const Hierarchy& hierarchy) const
{
    return far == noItem ? tensorName(hierarchy.graph(), stub.edge.source) : std::string(shownName(hierarchy, far));
}

std::string StubRow::value() const
{
    return stub.count > 1 ? '+' + withCommas(stub.count - 1) : "";
}

QVarLengthArray<StubRow, 2> stubRowsOf(const Hierarchy& hierarchy, ItemId id, const Stubs& stubs)
{
    const bool isMainGroup = hierarchy.item(id).op == noOp && hierarchy.item(id).role == Role::Main;
    QVarLengthArray<StubRow, 2> rows;
    for (StubRow row : {StubRow{RowKind::Incoming, stubs.in}, StubRow{RowKind::Outgoing, stubs.out}}) {
        const ItemId card = hierarchy.cardOf(row.farOp());
        // That a layer is trained and saved says nothing about it.
        if (row.stub.count == 0 || (isMainGroup && card != noItem && hierarchy.item(card).role != Role::Main))
            continue;
        row.far = itemSeenFrom(hierarchy, id, card);
        rows.push_back(row);
    }
    return rows;
}
} // namespace graft
