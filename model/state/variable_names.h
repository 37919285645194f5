#pragma once
#include "model/graph/model.h"

namespace graft {
/// For each top-level variable: the name that Keras shows, such as `dense/kernel`, or else its op's.
[[nodiscard]] std::map<OpId, std::string> shownVariableNames(const Model& model);

/// An op in one of a model's graphs.
struct OpInModel {
    /// Empty for the top level.
    std::string function;
    OpId op = noOp;

    auto operator<=>(const OpInModel&) const = default;
};

/// The constant or the top-level variable that a user's name means, in `function` or wherever it is. That may be a
/// name that Keras shows, which means the copy that is read; an argument that stands for one; or an op that reads one.
/// Any other op is returned as it is. Throws a Refusal if there is no such name.
[[nodiscard]] OpInModel storedValueNamed(const Model& model, const std::string& function, const std::string& name);
} // namespace graft
