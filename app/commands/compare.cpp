#include "app/commands/compare.h"

#include "app/commands/running.h"
#include "model/base/text.h"

namespace graft {
namespace {
int runCompare(const Arguments& arguments, Console console)
{
    CompareOptions options = compareOptions(arguments);
    options.labels = {arguments.one("A"), arguments.one("B")};
    const TaskLimits limits = taskLimits(arguments);
    const Model first = openFile(arguments, console, "A");
    const Model second = openFile(arguments, console, "B");
    Python python(pythonOptions(arguments));
    PythonTask task(python, limits);
    const Comparison comparison = compareModels(task, first, second, options);
    const Model& parting = comparison.differsFromItself ? first : second;

    printNotes(comparison.notes, console);
    if (comparison.differsFromItself)
        console.err << "graft: " << options.labels[0] << " differs from itself between runs, so the two cannot be "
                    << "compared (pin what is random, such as dropout)\n";
    if (arguments.has("--json")) {
        QJsonObject outputs;
        for (const auto& [name, difference] : comparison.outputs)
            outputs.insert(toQt(name),
                           QJsonObject{{"difference", difference ? QJsonValue(*difference) : QJsonValue::Null}});
        printJson({{"equal", comparison.isEqual},
                   {"outputs", outputs},
                   {"first_difference", opJson(parting, comparison.firstDifference)},
                   {"differs_from_itself", comparison.differsFromItself}},
                  console);
    } else {
        for (const auto& [name, difference] : comparison.outputs)
            console.out << name << "  " << (difference ? briefNumber(*difference) : "not equal") << '\n';
        console.out << verdictOf(comparison, first, second);
        if (const std::optional<OpInModel>& op = comparison.firstDifference; op && !op->function.empty())
            console.out << ", in " << op->function;
        console.out << '\n';
    }
    return comparison.isEqual ? exitDone : exitNo;
}
} // namespace

Command compareCommand()
{
    std::vector<Parameter> parameters = withFile(withFeeds(
        {{"B", Arity::One, "The other model."}, toleranceParameter(), {"--json", Arity::Flag, "Print JSON."}}));
    parameters[0] = {"A", Arity::One, "A model, in any format."};
    return {{"compare", "Runs two models on the same inputs, and finds the first op at which they part.",
             "compare model.pb edited.pb --tolerance 1e-3", std::move(parameters)},
            runCompare};
}
} // namespace graft
