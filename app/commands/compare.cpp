#include "app/commands/compare.h"

#include "app/commands/running.h"
#include "model/base/text.h"

namespace graft {
namespace {
QJsonObject comparisonJson(const Comparison& comparison, const Model& first, const Model& second, bool isInConsumer)
{
    const auto orNull = [](std::optional<double> number) { return number ? QJsonValue(*number) : QJsonValue::Null; };
    const bool isUnsteady = comparison.outcome == Comparison::Outcome::Unsteady;
    QJsonObject outputs;
    for (const auto& [name, difference, agreement] : comparison.outputs) {
        QJsonObject output{{"difference", orNull(difference)}};
        if (comparison.samples > 0)
            output.insert("agreement", orNull(agreement));
        outputs.insert(toQt(name), output);
    }
    QJsonObject json{{"equal", comparison.isEqual()},
                     {"conclusive", comparison.isConclusive()},
                     {"outputs", outputs},
                     {"first_difference", isInConsumer
                                              ? opJson(first, comparison.firstDifferenceInFirst)
                                              : opJson(isUnsteady ? first : second, comparison.firstDifference)},
                     {"differs_from_itself", isUnsteady}};
    if (comparison.samples > 0) {
        json.insert("samples", comparison.samples);
        json.insert("worst_sample", toQt(comparison.worstSample));
    }
    return json;
}

int runCompare(const Arguments& arguments, Console console)
{
    CompareOptions options = compareOptions(arguments);
    options.labels = {arguments.one("A"), arguments.one("B")};
    options.host = hostOf(arguments, "B");
    const TaskLimits limits = taskLimits(arguments);
    const Model first = openFile(arguments, console, "A");
    Model second = options.host.file.empty() ? openFile(arguments, console, "B") : Model();
    Runners runners(pythonOptions(arguments));
    RunTask task(runners, limits);
    if (!options.host.file.empty())
        second = endsOfFile(task, options.host);
    const Comparison comparison = compareModels(task, first, second, options);
    const std::string verdict = verdictOf(comparison, first, second);

    printNotes(comparison.notes, console);
    if (!comparison.isConclusive())
        console.err << "graft: " << Diagnostic{verdict, remedyFor(comparison)} << '\n';
    if (arguments.has("--json")) {
        printJson(comparisonJson(comparison, first, second, options.host.consumer != nullptr), console);
        return comparison.isEqual() ? exitDone : exitNo;
    }
    for (const OutputDifference& output : comparison.outputs)
        console.out << output.name << "  " << (output.difference ? briefNumber(*output.difference) : "not equal")
                    << '\n';
    if (comparison.samples > 0)
        console.out << samplesText(comparison) << '\n';
    console.out << verdict;
    if (const std::optional<OpInModel>& op = comparison.firstDifference; op && !op->function.empty())
        console.out << ", in " << op->function;
    console.out << '\n';
    return comparison.isEqual() ? exitDone : exitNo;
}
} // namespace

Command compareCommand()
{
    std::vector<Parameter> parameters =
        withFile(withFeeds({{"B", Arity::One, "The other model, or a .tflite or .onnx file."},
                            runtimeParameter(),
                            toleranceParameter(),
                            {"--json", Arity::Flag, "Print JSON."}}));
    parameters[0] = {"A", Arity::One, "A model, in any format."};
    return {{"compare", "Runs two models on the same inputs, and finds the first op at which they part.",
             "compare model.pb edited.pb --tolerance 1e-3", std::move(parameters)},
            runCompare};
}
} // namespace graft
