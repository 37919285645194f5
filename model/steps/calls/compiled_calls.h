#pragma once
#include "model/graph/model.h"

namespace graft {
/// Tells which calls must stay compiled. XLA compiles a function that is marked `_XlaMustCompile`, with all that it
/// calls. Inlined, its ops would run on TensorFlow's own kernels, and some of those give other numbers or do not run.
class CompiledCalls {
public:
    /// The model must outlive this.
    explicit CompiledCalls(const Model& model) : m_model(model) {}

    /// Why the call needs the compiler; nothing if it is not compiled, or does the same without.
    [[nodiscard]] std::optional<std::string> reasonToKeep(const Op& call, const Function& callee);

private:
    const Model& m_model;
    /// For each function with an op that needs the compiler, in its own body or a callee's: what that op does.
    /// Worked out at the first compiled call.
    std::optional<std::map<std::string, std::string>> m_needs;
};
} // namespace graft
