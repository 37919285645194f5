#pragma once
#include "ui/actions/action_context.h"

namespace graft {
/// The selected ops, and the parameters that are folded into their cards and serve no other op.
[[nodiscard]] std::vector<OpId> opsWithParameters(const ActionContext& context);
/// How a step names these ops: by the selected scope as far as they lie in it, and else one by one.
[[nodiscard]] Words selectedNames(const ActionContext& context, std::span<const OpId> ops);
/// The widest scopes that the selection is made of, in file order. Empty if it has any other op on the data path.
[[nodiscard]] Words selectedScopes(const ActionContext& context);

/// The one tensor that the selection stands for, by name; or nothing.
[[nodiscard]] std::string selectedTensor(const ActionContext& context);
/// The one selected op, if it is a node of the file; else null.
[[nodiscard]] const Op* selectedOp(const ActionContext& context);
/// `bypass` for those scopes as blocks, or else for the selected ops.
[[nodiscard]] Words bypassOfSelection(const ActionContext& context);

[[nodiscard]] Words stepOf(std::string name, Words arguments);
} // namespace graft
