#include "app/commands/run.h"

#include "app/commands/running.h"
#include "model/base/text.h"
#include "model/graph/names.h"
#include "model/platform/files.h"
#include "model/run/run.h"
#include "model/values/tensor_text.h"

#include <QJsonArray>

#include <iomanip>

namespace graft {
namespace {
QJsonObject figuresJson(const Figures& figures)
{
    const auto orNull = [](double number) { return std::isfinite(number) ? QJsonValue(number) : QJsonValue::Null; };
    return {{"dtype", dtypeJson(figures.dtype)},
            {"shape", shapeJson(figures.dims)},
            {"min", orNull(figures.min)},
            {"max", orNull(figures.max)},
            {"mean", orNull(figures.mean)},
            {"nan", static_cast<qint64>(figures.nans)},
            {"inf", static_cast<qint64>(figures.infinities)}};
}

QJsonObject runJson(const Model& model, const RunOptions& options, const RunResult& result)
{
    QJsonObject outputs;
    for (const RunOutput& output : result.outputs)
        outputs.insert(toQt(output.name), figuresJson(output.figures));
    QJsonObject json{{"results", outputs}};
    if (result.milliseconds)
        json.insert("milliseconds", *result.milliseconds);
    if (options.all) {
        QJsonArray tensors;
        for (const auto& [place, figures, held] : result.tensors) {
            QJsonObject entry = figuresJson(figures);
            entry.insert("tensor", toQt(tensorName(model.graph(place.function), place.tensor)));
            entry.insert("function", toQt(place.function));
            tensors.append(entry);
        }
        json.insert("tensors", tensors);
        json.insert("first_non_finite", opJson(model, result.firstNonFinite));
    }
    if (options.profile) {
        QJsonArray times;
        for (const OpTime& time : result.times) {
            QJsonObject entry = opJson(model, time.op).toObject();
            entry.insert("microseconds", static_cast<qint64>(time.microseconds));
            times.append(entry);
        }
        json.insert("times", times);
    }
    return json;
}

void printOutput(const RunOutput& output, Output out)
{
    constexpr int mostPrinted = 16;
    out << output.name << "  " << figuresText(output.figures) << '\n';
    if (!output.value)
        return;
    if (const std::vector<Score> scores = topScores(*output.value); !scores.empty())
        out << "  highest: " << join(scores, ", ", [](const Score& score) {
            return cat('[', score.index, "] ", briefNumber(score.value, 4));
        }) << '\n';
    else if (const std::optional<std::string> literal = tensorLiteral(*output.value, mostPrinted))
        out << "  " << literal->substr(0, 1000) << '\n';
}

void printRun(const Model& model, const RunOptions& options, const RunResult& result, Output out)
{
    constexpr std::size_t slowestPrinted = 20;
    for (const auto& [place, figures, held] : result.tensors)
        out << tensorName(model.graph(place.function), place.tensor) << (place.function.empty() ? "" : " in ")
            << place.function << "  " << figuresText(figures) << '\n';
    if (options.all)
        out << '\n';
    for (const RunOutput& output : result.outputs)
        printOutput(output, out);
    if (result.milliseconds)
        out << "\nOne call takes " << briefNumber(*result.milliseconds) << " ms.\n";
    if (result.firstNonFinite)
        out << "\nThe first NaN or Inf comes from " << opText(model, *result.firstNonFinite) << ".\n";
    if (options.profile)
        out << "\nThe slowest ops, in microseconds:\n";
    for (const OpTime& time : std::span(result.times).first(std::min(result.times.size(), slowestPrinted)))
        out << std::right << std::setw(11) << withCommas(time.microseconds) << "  " << opText(model, time.op) << '\n';
}

int runRun(const Arguments& arguments, Console console)
{
    const std::optional<int> repeats = parseNumber<int>(arguments.optional("--repeat").value_or("0"));
    if (!repeats || (arguments.has("--repeat") && *repeats < 1))
        throw UsageError("--repeat takes a whole number from 1");
    const RunOptions options{feedOptions(arguments),
                             arguments.one("--signature"),
                             arguments.all("--fetch"),
                             arguments.has("--all"),
                             arguments.has("--profile"),
                             hostOf(arguments, "FILE"),
                             *repeats};
    const TaskLimits limits = taskLimits(arguments);
    Model model = options.host.file.empty() ? openFile(arguments, console) : Model();
    if (arguments.has("-o"))
        requireReplaceableFile(arguments.one("-o"));
    Runners runners(pythonOptions(arguments));
    RunTask task(runners, limits);
    if (!options.host.file.empty())
        model = endsOfFile(task, options.host);
    const RunResult result = runModel(task, model, options);
    if (arguments.has("-o")) {
        NamedValues values;
        for (const RunOutput& output : result.outputs)
            values.emplace_back(output.name, output.held);
        writeNpz(task, values, arguments.one("-o"));
    }
    printNotes(result.notes, console);
    if (arguments.has("--json"))
        printJson(runJson(model, options, result), console);
    else
        printRun(model, options, result, console.out);
    return exitDone;
}
} // namespace

Command runModelCommand()
{
    return {
        {"run", "Runs the model in your TensorFlow, or in a consumer. Inputs that are not fed are random.",
         "run model.pb --feed image=@cat.jpg --all",
         withFile(withFeeds({{"--fetch", Arity::Any, "Instead of the outputs: a tensor, also in a function.", "TENSOR"},
                             {"--all", Arity::Flag, "Also give the figures of every tensor, and the first NaN."},
                             {"--profile", Arity::Flag, "Also give each op's time."},
                             runtimeParameter(),
                             {"--repeat", Arity::Optional, "Also give the median time of so many more calls.", "N"},
                             {"-o,--output", Arity::Optional, "Write the results to this file.", "OUT.npz"},
                             {"--json", Arity::Flag, "Print JSON."}}))},
        runRun};
}
} // namespace graft
