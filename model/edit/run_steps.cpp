#include "model/edit/run_steps.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/edit/conflict_watch.h"

namespace graft {
namespace {
Patch joinPatches(const Patch& first, const Patch& second)
{
    std::map<OpId, OpChange> changes;
    for (const Patch* patch : {&first, &second})
        for (const OpChange& change : patch->ops)
            changes.try_emplace(change.id, change).first->second.after = change.after;
    Patch joined{{}, first.before, second.after};
    for (const auto& [id, change] : changes)
        if (change.before != change.after)
            joined.ops.push_back(change);
    return joined;
}

StepReport joinReports(const StepReport& first, StepReport second)
{
    second.moved.insert(second.moved.begin(), first.moved.begin(), first.moved.end());
    second.warnings.insert(second.warnings.begin(), first.warnings.begin(), first.warnings.end());
    second.summary.insert(second.summary.begin(), first.summary.begin(), first.summary.end());
    return second;
}

/// Leaves the model as the step has made it.
StepOutcome runOneStep(const StepTable& table, Model& model, Step step, const StepOptions& options,
                       ConflictWatch& conflicts, const Progress& progress)
{
    if (step.words.empty())
        throw UsageError("the step is empty");
    // Protobuf would write such a name, but could not read it back.
    for (const std::string& word : step.words)
        if (!QByteArrayView(word).isValidUtf8())
            throw UsageError(R"(it is not UTF-8 (in a quoted string value, write a byte as \xNN))");
    const StepKind& kind = table.kind(step.words[0]);
    const Arguments arguments = parseArguments(kind.syntax, {step.words.begin() + 1, step.words.end()});
    if (!arguments.has("--function") && !options.function.empty())
        step.words.insert(std::ranges::find(step.words, "--"), {"--function", options.function});
    PatchBuilder preparation(model, {}, progress);
    StepPlace place = table.placeFinder()(
        preparation, kind,
        {model.functionMeantBy(arguments.optional("--function").value_or(options.function)), arguments});
    std::optional<Patch> patch =
        preparation.edits().empty() ? std::nullopt : std::optional(preparation.finish(options.force));

    const StepInput input(std::move(place.arguments), step);
    std::vector<StepKind::Work> stages{kind.run};
    stages.insert(stages.end(), kind.laterStages.begin(), kind.laterStages.end());
    Model staged = preparation.model();
    StepReport report;
    for (const StepKind::Work& stage : stages) {
        const Model before = staged;
        PatchBuilder builder(before, place.function, progress);
        stage(builder, input);
        Patch next = builder.finish(options.force);
        patch = patch ? joinPatches(*patch, next) : std::move(next);
        if (options.warnOfShapes && &stage == &stages.back())
            conflicts.note(builder);
        staged = builder.model();
        report = joinReports(report, std::move(builder.report()));
    }
    model = std::move(staged);
    return {std::move(step), std::move(*patch), std::move(report)};
}

Diagnostic explainFailure(const Step& step, const Error& error)
{
    Diagnostic failure = error.diagnostic();
    failure.step = step.words;
    failure.stepSource = step.source;
    if (step.text().find("\u00a0") != std::string::npos)
        failure.cause += " (the step holds a no-break space, which does not separate words)";
    return failure;
}
} // namespace

std::vector<StepOutcome> runSteps(const StepTable& table, const Model& model, const std::vector<Step>& steps,
                                  const StepOptions& options, const Progress& progress)
{
    for (const FunctionPtr& function : model.library.functions())
        if (!steps.empty() && model.library.isShadowed(*function))
            throw Refusal(cat("two different functions are named ", function->name(),
                              ", so it is open which one is meant (save the model as text, and remove one there)"));
    std::vector<StepOutcome> outcomes;
    Model current = model;
    ConflictWatch conflicts;
    for (const Step& step : steps) {
        try {
            outcomes.push_back(runOneStep(table, current, step, options, conflicts, progress));
        } catch (const UsageError& error) {
            throw UsageError(explainFailure(step, error));
        } catch (const FileError& error) {
            throw FileError(explainFailure(step, error));
        } catch (const Error& error) {
            throw Refusal(explainFailure(step, error));
        }
    }
    for (std::size_t at = 0; Diagnostics & warnings : conflicts.warnings(model, current, progress))
        std::ranges::move(warnings, std::back_inserter(outcomes[at++].report.warnings));
    return outcomes;
}

Model withOutcomes(Model model, std::span<const StepOutcome> outcomes)
{
    for (const StepOutcome& outcome : outcomes)
        applyPatch(model, outcome.patch, Direction::Forward);
    return model;
}
} // namespace graft
