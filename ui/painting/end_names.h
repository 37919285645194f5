#pragma once
#include "ui/painting/scene_painter.h"

namespace graft {
/// Whether it is the card of an input or an output.
[[nodiscard]] inline bool isNamedEnd(const Item& item)
{
    return item.isEnd && item.op != noOp;
}

/// From far out, the inputs and outputs among these boxes bear their whole names, on plates that may be larger than
/// they are. A plate that would cover another steps away from the picture.
void paintEndNames(const PaintContext& context, std::span<const BoxId> faces);
} // namespace graft
