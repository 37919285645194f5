#pragma once
#include "model/base/diagnostic.h"
#include "model/state/outliner.h"

namespace graft {
/// The attr by which an op names its entry among the library's registered gradients.
constexpr const char* customGradientAttr = "_gradient_op_type";

struct OpInFunction {
    const Function* function = nullptr;
    OpId op = noOp;
};

/// For each value of that attr, the first op that has it.
[[nodiscard]] std::map<std::string, OpInFunction> opsWithCustomGradients(const Library& library);

/// Gives each op with a custom gradient, in these functions and all that they reach, a registered gradient that reads
/// the tensors of the op's own function. Where that fails, the op gets the plain gradient, with a warning.
/// Returns the gradient functions.
std::set<std::string> deriveCustomGradients(Model& model, Outliner& outliner, ObjectGraph& objects,
                                            const std::set<std::string>& traces, Diagnostics& warnings);
} // namespace graft
