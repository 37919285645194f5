#pragma once
#include "model/targets/obstacle.h"

namespace graft {
/// An Einsum as transposes, reshapes and one batched product. Nothing if a rank is not known, a letter comes twice in
/// one operand, or the parts under an ellipsis would have to be broadcast.
[[nodiscard]] std::optional<Cure> einsumAsProduct(TargetView& view, OpId id);
} // namespace graft
