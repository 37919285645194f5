#pragma once
#include "layout/view/face.h"

namespace graft {
/// The row that a stub adds at the foot of a face.
struct StubRow {
    /// Incoming or Outgoing.
    RowKind kind = RowKind::Incoming;
    Stub stub;
    /// What it is named after: the outermost item around the far op that does not hold the box. noItem if that op is
    /// not drawn.
    ItemId far = noItem;

    [[nodiscard]] OpId farOp() const { return kind == RowKind::Incoming ? stub.edge.source.op : stub.edge.consumer; }

    [[nodiscard]] std::string label(const Hierarchy& hierarchy) const;
    /// How many more edges it stands for, if any.
    [[nodiscard]] std::string value() const;
};

[[nodiscard]] QVarLengthArray<StubRow, 2> stubRowsOf(const Hierarchy& hierarchy, ItemId id, const Stubs& stubs);
} // namespace graft
