#include "app/commands/reduce.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/formats/save_plan.h"
#include "model/run/check_command.h"
#include "model/run/cutting.h"

#include <QDir>

namespace graft {
namespace {
int runReduce(const Arguments& arguments, Console console)
{
    const double seconds = parseNumber<double>(arguments.optional("--timeout").value_or("300")).value_or(0);
    if (!(seconds > 0))
        throw UsageError("--timeout takes a number of seconds above 0");
    const Model model = openFile(arguments, console);
    const std::string out = arguments.one("-o");
    const FileFormat format = formatFor(model, out);
    CheckCommand command(splitWords(arguments.one("--check")), format, QDir(toQt(out)).dirName().toStdString(),
                         seconds);
    const std::optional<Model> part = reduceModel(model, [&](const Model& tried) { return command.failsFor(tried); });
    if (!part)
        throw Refusal("the command does not fail for the whole model, so there is nothing to look for");
    const SavePlan plan = planSave(*part, out, format);
    // A part that a consumer would refuse is what was asked for.
    const auto isWanted = [](const Diagnostic& objection) { return objection.code == "unfit-for-target"; };
    plan.write(std::ranges::all_of(plan.saving().objections, isWanted) ? Consent::Forced : Consent::None);
    console.out << counted(reachedOpCount(model), "op") << " reduced to " << withCommas(reachedOpCount(*part))
                << ", in " << counted(command.tries(), "run") << " of the command\n";
    return exitDone;
}
} // namespace

Command reduceCommand()
{
    std::vector<Parameter> parameters = withFile(
        {{"-o,--output", Arity::One, "The part. Its name chooses the format of every try.", "OUT"},
         {"--check", Arity::One, "A command that fails for the model, whose path is {}. It runs without a shell.",
          "COMMAND"},
         {"--timeout", Arity::Optional, "A try that takes longer counts as failing. Default: 300.", "SECONDS"}});
    std::erase_if(parameters, [](const Parameter& parameter) { return parameter.name == "--function"; });
    return {{"reduce", "Finds a small part of the model for which a command still fails.",
             "reduce model.pb -o small.pb --check 'my-compiler {}'", std::move(parameters)},
            runReduce};
}
} // namespace graft
