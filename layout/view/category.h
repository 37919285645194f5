#pragma once
#include "model/graph/op.h"

namespace graft {
/// What kind of work an op does. It decides a card's colour; the earlier ones say more about a scope.
enum class Category : std::uint8_t {
    Layer,
    Normalisation,
    Pooling,
    Activation,
    End,
    Call,
    ControlFlow,
    Data,
    Arithmetic,
    Shaping,
    Value,
    Other,
};

[[nodiscard]] Category categoryOf(const Op& op);
/// Whether it would compute something else with its inputs in another order.
[[nodiscard]] bool dependsOnInputOrder(const Op& op);
} // namespace graft
