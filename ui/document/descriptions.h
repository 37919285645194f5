#pragma once
#include "model/edit/run_steps.h"
#include "model/shapes/costs.h"

#include <QString>

namespace graft {
/// `float32 [?,224,224,3]`, with what is unknown left out.
[[nodiscard]] std::string tensorType(const Graph& graph, const Shapes& shapes, Tensor tensor);
/// Why the input cannot read the tensor, judging by dtype. Empty if it can.
[[nodiscard]] std::string misfit(const Graph& graph, OpId consumer, int slot, Tensor tensor);
/// `1,234 parameters, at least 5,678 multiply-adds`. Empty if it costs nothing.
[[nodiscard]] std::string costSummary(const Cost& cost);

/// The step, with keys for the signature's tensors, and with plain names for functions. It means the same.
[[nodiscard]] Step readableStep(const Model& model, Step step);

/// Plain text for a tooltip, which would otherwise take it for HTML.
[[nodiscard]] QString plainTip(const QString& text);
/// Plain text for a menu or a button, which would otherwise take `&` for a mnemonic.
[[nodiscard]] QString plainCaption(std::string_view text);
/// The first warnings, shortened, a line each, and how many more there are. Empty if there are none.
[[nodiscard]] QString warningSummary(std::span<const StepOutcome> outcomes, int most);
} // namespace graft
