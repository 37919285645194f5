#include "app/commands/running.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/graph/names.h"
#include "model/run/convert.h"

namespace graft {
std::vector<Parameter> withPython(std::vector<Parameter> own)
{
    own.insert(own.end(),
               {{"--signature", Arity::Optional, "Default: serving_default, or else the first.", "KEY"},
                {"--timeout", Arity::Optional, "Stop after this time. Default: 300.", "SECONDS"},
                {"--python", Arity::Any, "A Python with TensorFlow or OpenCV. Default: GRAFT_PYTHON, or else python3.",
                 "PATH"},
                {"--import", Arity::Any, "Import this module first, for its custom ops.", "MODULE"},
                {"--load-library", Arity::Any, "Load this library of custom ops first.", "PATH"},
                {"--trust", Arity::Flag, "Let the model write and read files, reach the network and call Python."}});
    return own;
}

std::vector<Parameter> withFeeds(std::vector<Parameter> own)
{
    own.insert(
        own.end(),
        {{"--feed", Arity::Any, "A literal, @x.npy, @picture.png, or for a string @file.", "NAME=VALUE"},
         {"--feeds", Arity::Optional, "Read feeds from this file.", "IN.npz"},
         {"--save-feeds", Arity::Optional, "Write the feeds that were used.", "OUT.npz"},
         {"--shape", Arity::Any, "The shape of a random input.", "NAME=SHAPE"},
         {"--seed", Arity::Optional, "Chooses the random inputs. Default: 0.", "N"},
         {"--samples", Arity::Optional, "Real inputs: each picture, .npy or .npz file in it is one.", "FOLDER"}});
    return withPython(std::move(own));
}

Parameter toleranceParameter()
{
    return {"--tolerance", Arity::Optional, "The largest difference that counts as equal. Default: 1e-4.", "T"};
}

Parameter runtimeParameter()
{
    return {"--in", Arity::Optional, "Run it in tflite, onnx, tfjs or opencv. A .tflite or .onnx file implies its own.",
            "RUNTIME"};
}

Host hostOf(const Arguments& arguments, const std::string& parameter)
{
    const std::string path = arguments.one(parameter);
    const Runtime* consumer = arguments.has("--in") ? &consumerNamed(arguments.one("--in")) : nullptr;
    const Runtime* own = runtimeOfFile(path);
    if (!own)
        return {consumer};
    if (consumer && consumer != own)
        throw UsageError(cat(path, " runs only in ", own->name), {"leave out", {"--in"}});
    return {own, path};
}

PythonOptions pythonOptions(const Arguments& arguments)
{
    return {join(arguments.all("--python"), ":"), arguments.all("--import"), arguments.all("--load-library")};
}

TaskLimits taskLimits(const Arguments& arguments)
{
    TaskLimits limits{.trustsAll = arguments.has("--trust")};
    if (arguments.has("--timeout"))
        limits.seconds = parseNumber<double>(arguments.one("--timeout")).value_or(0);
    if (!(limits.seconds > 0))
        throw UsageError("--timeout takes a number of seconds above 0");
    return limits;
}

FeedOptions feedOptions(const Arguments& arguments)
{
    FeedOptions options{.values = arguments.pairs("--feed"),
                        .fromFile = arguments.one("--feeds"),
                        .toFile = arguments.one("--save-feeds"),
                        .function = arguments.declares("--function") ? arguments.one("--function") : "",
                        .samples = arguments.one("--samples")};
    for (const auto& [name, shape] : arguments.pairs("--shape"))
        options.shapes.emplace_back(name, parseShape(shape));
    const auto seed = parseNumber<std::int64_t>(arguments.optional("--seed").value_or("0"));
    if (!seed)
        throw UsageError("--seed takes a whole number");
    options.seed = *seed;
    return options;
}

CompareOptions compareOptions(const Arguments& arguments)
{
    CompareOptions options{feedOptions(arguments), arguments.one("--signature")};
    if (arguments.has("--tolerance"))
        options.tolerance = parseNumber<double>(arguments.one("--tolerance")).value_or(-1);
    if (!(options.tolerance >= 0))
        throw UsageError("--tolerance takes a number from 0, or inf");
    return options;
}

void printNotes(const Words& notes, Console console)
{
    for (const std::string& note : notes)
        console.err << "graft: warning: " << note << '\n';
}

QJsonValue opJson(const Model& model, const std::optional<OpInModel>& op)
{
    if (!op)
        return QJsonValue::Null;
    return QJsonObject{{"op", toQt(opName(model.graph(op->function), op->op))}, {"function", toQt(op->function)}};
}

std::string opText(const Model& model, const OpInModel& op)
{
    return cat(opName(model.graph(op.function), op.op), op.function.empty() ? "" : " in ", op.function);
}
} // namespace graft
