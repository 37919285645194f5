#pragma once
#include "model/edit/run_steps.h"
#include "model/state/signature_view.h"

#include <QString>

namespace graft {
/// What some steps would do, as told before they are applied.
struct Forecast {
    /// Ops of the graph on screen, and what they have in common.
    std::vector<OpId> highlighted;
    QString highlightTitle;
    QString text;
};

/// For steps that have been run on `model` while `function` of its view is on screen. It speaks of that graph's ops
/// where the steps work there, and of the whole model as it would be saved where they prune it or take the function
/// apart.
[[nodiscard]] Forecast forecastOf(const Model& model, const SignatureView& view, const std::string& function,
                                  std::span<const StepOutcome> outcomes, const Progress& progress);

/// A line for the default signature's inputs and one for its outputs. Empty without a signature.
[[nodiscard]] std::string signatureLines(const Model& model);
} // namespace graft
