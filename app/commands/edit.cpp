#include "app/commands/edit.h"

#include "app/commands/running.h"
#include "model/base/error.h"
#include "model/base/text.h"
#include "model/check/state_check.h"
#include "model/check/target_check.h"
#include "model/edit/recipe.h"
#include "model/edit/run_steps.h"
#include "model/formats/format_table.h"
#include "model/formats/left_behind.h"
#include "model/formats/load.h"
#include "model/formats/save.h"
#include "model/graph/ends.h"
#include "model/run/verify.h"
#include "model/steps/step_table.h"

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
        const FormatEntry* format = formatWithKey(*key);
        if (!format || !format->isWritable())
            throw UsageError("--as takes " + writableFormatKeys());
        choice.container = format->container;
    }
    return choice;
}

std::vector<Parameter> verifyParameters()
{
    return withFeeds({toleranceParameter()});
}

CompareOptions verifyOptions(const Arguments& arguments)
{
    for (const Parameter& parameter : verifyParameters())
        // A script may well give the same Python to every call.
        if (arguments.has(parameter.name) && !arguments.has("--verify") && parameter.name != "--python")
            throw UsageError(parameter.name + " is for --verify");
    CompareOptions options = compareOptions(arguments);
    // Here it says where the steps work.
    options.feeds.function.clear();
    return options;
}

void verifyBeforeSaving(const Model& original, const Model& edited, FileFormat format, const CompareOptions& options,
                        const Arguments& arguments, Console console)
{
    Python python(pythonOptions(arguments));
    PythonTask task(python, taskLimits(arguments));
    try {
        const SaveVerdict verdict = verifySaving(task, original, edited, format, options);
        printNotes(verdict.notes, console);
        console.err << "graft: verified: " << verdict.summary << '\n';
    } catch (const Refusal& refusal) {
        throw Refusal(cat("nothing was saved: ", refusal.what()));
    }
}

int runEdit(const Arguments& arguments, Console console)
{
    const std::vector<Step> steps = stepsInOrder(arguments);
    const FormatChoice choice = formatChoice(arguments);
    const CompareOptions verifying = verifyOptions(arguments);
    const Model original = openFile(arguments, console);
    const std::string out = arguments.one("-o");
    const FileFormat format = formatFor(original, out, choice);
    const std::vector<StepOutcome> outcomes =
        runSteps(allSteps(), original, steps, {arguments.one("--function"), arguments.has("--force")});
    const Model edited = withOutcomes(original, outcomes);
    const Words errors = format.container == Container::SavedModel ? errorsOnBecomingSavedModel(edited) : Words();
    if (!errors.empty() && !arguments.has("--force"))
        throw Refusal(cat("it would not run as a SavedModel: ", listSome(errors, 2), " (--force saves it anyway)"));
    const std::vector<std::string> lost = leftBehind(edited, format);
    const std::vector<std::string> warnings = saveWarnings(edited, out, format);
    if (arguments.has("--verify"))
        verifyBeforeSaving(original, edited, format, verifying, arguments, console);
    saveModel(edited, out, format);

    for (const StepOutcome& outcome : outcomes) {
        for (const auto& [from, to] : outcome.report.moved)
            console.out << from << " -> " << to << '\n';
        if (!outcome.report.summary.empty())
            console.out << outcome.step.words[0] << ": " << outcome.report.summary << '\n';
        for (const std::string& warning : outcome.report.warnings)
            console.err << "graft: warning: " << outcome.step.words[0] << ": " << warning << '\n';
    }
    for (const std::string& warning : warnings)
        console.err << "graft: warning: " << warning << '\n';
    if (!lost.empty())
        console.err << "graft: warning: as a " << describeFormat(format) << ", " << out << " leaves behind "
                    << join(lost, ", ") << '\n';
    if (const Problems unfit =
            format.container == Container::Tfjs ? targetProblems(edited, targetNamed("tfjs")) : Problems();
        !unfit.empty())
        console.err << "graft: warning: TensorFlow.js will not run " << out << ": " << unfit[0].message
                    << (unfit[0].fix ? " (the step adapt tfjs mends that)" : "") << '\n';
    if (format.container == Container::SavedModel && servingSignatureKey(edited).empty())
        console.err << "graft: warning: " << out << " has no signature to serve (add one with set-signature)\n";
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
        {"-o,--output", Arity::One, writableSuffixes() + ", or no extension for a SavedModel.", "OUT"},
        {"-e,--step", Arity::Any, "A step.", "STEP"},
        {"-f,--recipe", Arity::Any, "A file of steps, one a line.", "RECIPE"},
        {"--as", Arity::Optional, writableFormatKeys() + ", whatever OUT's name.", "FORMAT"},
        {"--text", Arity::Flag, "Write text."},
        {"--force", Arity::Flag, "Let a step, or the conversion, add errors."},
        {"--verify", Arity::Flag, "Save only if TensorFlow runs the result, with the same outputs."}};
    std::ranges::move(verifyParameters(), std::back_inserter(parameters));
    return {{"edit", "Applies steps, all or none, and saves. With no step it converts.",
             "edit model.pb -o head.pb -e 'extract --to logits --stop decode'", withFile(std::move(parameters))},
            runEdit,
            "\nSteps (each also takes --function NAME):\n" + join(allSteps().kinds(), "", describe)};
}
} // namespace graft
