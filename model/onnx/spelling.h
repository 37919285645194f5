#pragma once
#include "model/onnx/net.h"

namespace graft::onnx {
/// Adds the nodes of an expression of ONNX operators, such as `Where(Less(a, 0), n@Neg(a), Mul(n, b))`.
///
/// - `a`, `b`, `c` and so on are the operands, and `x@` names a result with a later letter.
/// - A number has the dtype of the last wire beside it, or else of `a`. With an `L` after it, or in a list, it is
/// int64.
/// - An attr is an integer, a real number with a point, a list, or a word. `to` is a dtype, or a wire that has it.
[[nodiscard]] Wire spell(Net& net, std::string_view text, const std::function<Wire(int)>& operand);
[[nodiscard]] Wire spell(Net& net, std::string_view text, const Wires& operands);
} // namespace graft::onnx
