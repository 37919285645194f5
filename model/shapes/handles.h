#pragma once
#include "model/shapes/shape_context.h"

namespace graft {
/// The shape of what the op's first input is a handle to. Throws BadValue if its dtype is not the one in the attr.
[[nodiscard]] const Shape& contentsOf(const ShapeContext& context, std::string_view dtypeKey);
/// The same for an op that looks at the dtype only when it runs, so that an import passes.
[[nodiscard]] const Shape& uncheckedContentsOf(const ShapeContext& context, int slot, std::string_view dtypeKey);
} // namespace graft
