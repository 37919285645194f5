#include "model/steps/to_onnx.h"

#include "model/base/text.h"
#include "model/edit/run_steps.h"
#include "model/onnx/file.h"
#include "model/steps/step_table.h"

namespace graft {
OnnxFile toOnnx(const Model& model, int opset, const std::string& signature, const Progress& progress)
{
    if (opset < onnx::firstOpset || opset > onnx::defaultOpset)
        throw UsageError(cat("the opset is a number from ", onnx::firstOpset, " to ", onnx::defaultOpset));
    Step step{{"adapt", "onnx"}};
    if (!signature.empty())
        step.words.insert(step.words.end(), {"--signature", signature});
    const Model adapted = withOutcomes(model, runSteps(allSteps(), model, {step}, {.warnOfShapes = false}, progress));
    const onnx::LoweredModel lowered = onnx::lowerModel(adapted, opset, progress);
    if (lowered.failures.empty())
        return {onnx::fileOf(lowered, progress), lowered.notes};
    Diagnostic refusal{cat("it cannot be written in opset ", opset), Remedy{"choose a later one with", {"--opset"}}};
    for (const auto& [function, op, reason] : lowered.failures)
        refusal.details.push_back({.cause = reason, .ops = {adapted.graph(function).op(op).name}});
    throw Refusal(std::move(refusal));
}
} // namespace graft
