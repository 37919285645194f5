#pragma once
#include "layout/engine/level_geometry.h"

namespace graft {
/// The rows at which a piece goes on in a new column, so that it is as large as can be in this room. `sizes` is by box,
/// and `around` the length of what stands above and below the piece. `former` starts are kept unless others are much
/// better.
[[nodiscard]] std::vector<int> columnStarts(const LevelGraph& graph, const Piece& piece, std::span<const QSizeF> sizes,
                                            QSizeF room, double around, double rowGap,
                                            const std::optional<std::vector<int>>& former);

/// Moves the rows of a routed piece into those columns, and leads the legs from one to the next. Returns the piece's
/// new size.
QSizeF foldIntoColumns(const Piece& piece, std::span<const int> starts, LevelGeometry& geometry);
} // namespace graft
