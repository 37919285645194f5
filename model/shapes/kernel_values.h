#pragma once
#include "model/eval/array.h"
#include "model/shapes/shape_context.h"

namespace graft {
/// The value, if all of it is known and the dtype is one whose values inference follows.
[[nodiscard]] std::optional<Array> arrayOf(const Fact& fact, DType type);

/// After the op's rule: has its kernel compute the small values that follow from known inputs. An op that works element
/// by element may have inputs that are known in part, as sizes often are.
void computeValues(const ShapeContext& context, std::span<Fact> outputs);
} // namespace graft
