#pragma once
#include "model/graph/model.h"

namespace graft {
/// The variable, or the variables, that a handle or a reference stands for.
struct CarriedVariable {
    DType dtype = tf::DT_INVALID;
    /// Unknown where they differ.
    Shape shape;
    /// The name of one of them.
    std::string variable;
};

/// By function name, with the top level's empty. A Result op stands for what it returns, as its port 0.
using HandleFlow = std::map<std::string, std::map<Tensor, CarriedVariable>>;

/// Every tensor that carries one of these top-level variables: through Identity, Switch and loops, into functions and
/// out again. Throws a Refusal if an op does anything with one but read it or pass it on.
[[nodiscard]] HandleFlow traceHandles(const Model& model, std::span<const OpId> variables);

} // namespace graft
