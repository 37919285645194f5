#include "app/commands/edit.h"

#include "app/commands/running.h"
#include "app/commands/writing.h"
#include "model/base/error.h"
#include "model/base/text.h"
#include "model/edit/conflict_watch.h"
#include "model/edit/recipe.h"
#include "model/edit/run_steps.h"
#include "model/formats/format_table.h"
#include "model/formats/load.h"
#include "model/formats/save_plan.h"
#include "model/run/convert.h"
#include "model/run/verify.h"
#include "model/steps/step_table.h"

#include <ranges>

namespace graft {
namespace {
std::vector<Step> stepsInOrder(const Arguments& arguments)
{
    std::vector<Step> steps;
    for (const auto& [option, value] : arguments.entries()) {
        if (option == "-e")
            steps.push_back({splitWords(value)});
        else if (option == "-f")
            std::ranges::move(readRecipe(value), std::back_inserter(steps));
    }
    return steps;
}

FormatChoice formatChoice(const Arguments& arguments)
{
    FormatChoice choice;
    if (arguments.has("--text"))
        choice.encoding = Encoding::Text;
    if (const std::optional<std::string> key = arguments.optional("--as")) {
        choice.type = formatWithKey(*key);
        if (!choice.type || !choice.type->isWritable())
            throw UsageError("--as takes " + writableFormatKeys());
    }
    return choice;
}

/// That of the last `adapt`, if Graft can run it.
const Runtime* consumerOf(std::span<const Step> steps)
{
    for (const Step& step : std::views::reverse(steps))
        if (step.words.at(0) == "adapt") {
            const Runtime* consumer =
                findConsumer(parseArguments(allSteps().kind("adapt").syntax, {step.words.begin() + 1, step.words.end()})
                                 .one("TARGET"));
            // A graph that is adapted for ONNX goes on to a converter.
            return consumer == &onnxRuntime() ? nullptr : consumer;
        }
    return nullptr;
}

/// A later step may mend a shape conflict, so only one that is left at the end counts.
void refuseConflicts(std::span<const StepOutcome> outcomes)
{
    for (const StepOutcome& outcome : outcomes)
        for (const Diagnostic& warning : outcome.report.warnings)
            if (warning.code == stopsImportCode)
                throw Refusal({.cause = "TensorFlow could not import the result: " + warning.cause,
                               .remedy = Remedy{"mend that in a further step, or save it anyway with", {"--force"}},
                               .step = outcome.step.words,
                               .stepSource = outcome.step.source});
}

int runEdit(const Arguments& arguments, Console console)
{
    const std::vector<Step> steps = stepsInOrder(arguments);
    const FormatChoice choice = formatChoice(arguments);
    const std::string out = arguments.one("-o");
    const bool converts = runtimeOfFile(out) && !choice.type;
    CompareOptions verifying = verifyOptions(arguments, converts);
    const Model original = openFile(arguments, console);
    const FileFormat format = converts ? FileFormat() : formatFor(original, out, choice);

    const std::vector<StepOutcome> outcomes =
        runSteps(allSteps(), original, steps, {arguments.one("--function"), arguments.has("--force")});
    const Consent consent = arguments.has("--force") ? Consent::Forced : Consent::None;
    if (consent == Consent::None)
        refuseConflicts(outcomes);
    const Model edited = withOutcomes(original, outcomes);
    Runners runners(pythonOptions(arguments));
    std::optional<SavePlan> plan;
    if (converts) {
        RunTask task(runners, taskLimits(arguments));
        writeConvertedFile(task, original, edited, arguments, console);
    } else {
        plan = planSave(edited, out, format);
        // An objection comes at once, and not after TensorFlow has run.
        if (arguments.has("--verify") && (consent == Consent::Forced || plan->saving().objections.empty())) {
            RunTask task(runners, taskLimits(arguments));
            verifying.host.consumer = consumerOf(steps);
            verifyPlan(task, original, *plan, verifying, console);
        }
        plan->write(consent);
    }

    for (const StepOutcome& outcome : outcomes) {
        for (const auto& [from, to] : outcome.report.moved)
            console.out << from << " -> " << to << '\n';
        if (!outcome.report.summary.empty())
            console.out << outcome.step.words[0] << ": " << join(outcome.report.summary, "; ") << '\n';
        for (const Diagnostic& warning : outcome.report.warnings)
            console.err << "graft: warning: " << outcome.step.words[0] << ": " << warning << '\n';
    }
    if (plan)
        printOutcome(plan->saving(), console);
    return exitDone;
}
} // namespace

Command editCommand()
{
    const auto describe = [](const StepKind& kind) {
        Syntax syntax = kind.syntax;
        syntax.parameters.pop_back(); // Every step takes --function, which the heading says once.
        return cat("  ", usageLine(syntax), "\n      ", syntax.summary, '\n');
    };
    std::vector<Parameter> parameters{
        {"-o,--output", Arity::One, writableSuffixes() + ", .tflite, .onnx, or no extension for a SavedModel.", "OUT"},
        {"-e,--step", Arity::Any, "A step.", "STEP"},
        {"-f,--recipe", Arity::Any, "A file of steps, one a line.", "RECIPE"},
        {"--as", Arity::Optional, writableFormatKeys() + ", whatever OUT's name.", "FORMAT"},
        {"--text", Arity::Flag, "Write text."},
        {"--force", Arity::Flag, "Let a step add errors, and save where that loses something."}};
    return {{"edit", "Applies steps, all or none, and saves. With no step it converts.",
             "edit model.pb -o head.pb -e 'extract --to logits --stop decode'",
             withFile(withVerifying(std::move(parameters)))},
            runEdit,
            "\nSteps (each also takes --function NAME):\n" + join(allSteps().kinds(), "", describe)};
}
} // namespace graft
