#pragma once

#include "model/ops/op_table.h"
#include "model/ops/traits.h"

#include <bitset>
#include <string>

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

/// What running an op may do besides giving its outputs, from least to most.
enum class Effect : std::uint8_t {
    /// Its outputs follow from its inputs, so it may be folded, merged or dropped.
    Pure,
    /// It touches no state, but is no plain function: it is fed, routes tensors, or is a custom op.
    Stateless,
    /// It reads state or draws random numbers, and changes nothing that another op could see.
    Reads,
    /// It fails or prints.
    Checks,
    /// It may change what other ops read.
    Writes,
};

/// All that Graft knows of an op type beyond its definition.
struct OpInfo {
    std::bitset<static_cast<std::size_t>(Trait::Count)> traits;
    Category category = Category::Other;
    /// A call counts as a write here. CallEffects looks inside it.
    Effect effect = Effect::Writes;
    bool isBuiltin = false;

    [[nodiscard]] bool has(Trait trait) const { return traits[static_cast<std::size_t>(trait)]; }

    bool operator==(const OpInfo&) const = default;
};

/// An Op holds the result, so ask that where there is one.
[[nodiscard]] OpInfo infoOfType(const std::string& type);

/// The types that a category has besides those of its traits, spelt as in `typesWith`.
[[nodiscard]] std::string_view typesIn(Category category);

/// Whether it is stateful, or takes or gives a reference or a handle.
[[nodiscard]] bool touchesState(const tf::OpDef& definition);
} // namespace graft
