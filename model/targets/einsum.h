#pragma once
#include "model/targets/obstacle.h"

namespace graft {
/// An Einsum as transposes, reshapes and one batched product. Nothing if a rank is not known, a letter comes twice in
/// one operand, or the parts under an ellipsis would have to be broadcast.
[[nodiscard]] std::optional<Cure> einsumAsProduct(TargetView& view, OpId id);
/// Whether it has two operands, and no letter is repeated in one or summed within one.
[[nodiscard]] bool isPlainEinsum(const Op& op);
} // namespace graft
