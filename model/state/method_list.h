#pragma once
#include "model/base/error.h"
#include "model/graph/model.h"
#include "model/state/structures.h"

namespace graft {
/// A function of the object graph that Python can call.
struct Method {
    int object = 0;
    /// From the root: `net.encode`.
    std::string path;
};

/// Nearest to the root first, and without the signatures.
[[nodiscard]] std::vector<Method> methodsOf(const tf::SavedObjectGraph& objects);

/// One trace of a method. Its function takes the inputs, and then the objects that it is bound to.
struct TracedMethod {
    std::string path;
    std::string function;
    std::vector<TensorSpec> inputs = {};
    std::vector<TensorSpec> outputs = {};
};

/// Those that give something, in the same order. Empty for a model without an object graph.
[[nodiscard]] std::vector<TracedMethod> tracedMethodsOf(const Model& model);

/// For a model without a signature: the function that holds what `__call__`, or else its first method, computes. Else
/// empty.
[[nodiscard]] std::string mainMethodFunction(const Model& model);

/// For a step that needs to know the outputs. It names the way out that fits the model.
[[nodiscard]] Refusal lackOfSignature(const Model& model);
} // namespace graft
