#pragma once
#include "model/state/outliner.h"

namespace graft {
/// The attr by which an op names its entry among the library's registered gradients.
constexpr const char* customGradientAttr = "_gradient_op_type";

/// Gives each op with a custom gradient, in these functions and all that they reach, a registered gradient that reads
/// the tensors of the op's own function. Where that fails, the op gets the plain gradient, with a warning.
/// Returns the gradient functions.
std::set<std::string> deriveCustomGradients(Model& model, Outliner& outliner, ObjectGraph& objects,
                                            const std::set<std::string>& traces, std::vector<std::string>& warnings);
} // namespace graft
