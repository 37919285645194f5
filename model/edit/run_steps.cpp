#include "model/edit/run_steps.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/edit/step_kind.h"

namespace graft {
namespace {
StepOutcome runOneStep(const Model& model, Step step, const StepOptions& options, const Progress& progress)
{
    if (step.words.empty())
        throw UsageError("the step is empty");
    const StepKind& kind = stepKind(step.words[0]);
    const StepInput input(parseArguments(kind.syntax, {step.words.begin() + 1, step.words.end()}), step);
    if (!input.has("--function") && !options.function.empty())
        step.words.insert(std::ranges::find(step.words, "--"), {"--function", options.function});
    PatchBuilder builder(model, input.optional("--function").value_or(options.function), progress);
    kind.run(builder, input);
    Patch patch = builder.finish(options.force);
    return {std::move(step), std::move(patch), std::move(builder.report())};
}
} // namespace

std::vector<StepOutcome> runSteps(const Model& model, const std::vector<Step>& steps, const StepOptions& options,
                                  const Progress& progress)
{
    std::vector<StepOutcome> outcomes;
    Model current = model;
    for (const Step& step : steps) {
        const auto explain = [&](const Error& error) {
            return cat(step.source, step.source.empty() ? "" : ": ", "cannot ", step.text(), ": ", error.what());
        };
        try {
            if (!outcomes.empty())
                applyPatch(current, outcomes.back().patch, Direction::Forward);
            outcomes.push_back(runOneStep(current, step, options, progress));
        } catch (const UsageError& error) {
            throw UsageError(explain(error));
        } catch (const FileError& error) {
            throw FileError(explain(error));
        } catch (const Error& error) {
            throw Refusal(explain(error));
        }
    }
    return outcomes;
}

Model withOutcomes(Model model, std::span<const StepOutcome> outcomes)
{
    for (const StepOutcome& outcome : outcomes)
        applyPatch(model, outcome.patch, Direction::Forward);
    return model;
}
} // namespace graft
