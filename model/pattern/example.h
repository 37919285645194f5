#pragma once
#include "model/graph/model.h"
#include "model/graph/op_set.h"

namespace graft {
/// A pattern that matches these ops and their like: the last of them, and those that lead to it. Named forms stand for
/// their ops, small constants for their values, and names for weights and for what comes from outside.
/// Throws a Refusal if there is nothing to match, or too much.
[[nodiscard]] std::string patternLike(const Model& model, const std::string& function, const OpSet& ops);
} // namespace graft
