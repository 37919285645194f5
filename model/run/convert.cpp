#include "model/run/convert.h"

#include "model/base/json_list.h"
#include "model/base/text.h"
#include "model/edit/run_steps.h"
#include "model/formats/load.h"
#include "model/formats/save_plan.h"
#include "model/formats/saved_model_format.h"
#include "model/graph/names.h"
#include "model/platform/files.h"
#include "model/proto/containers.pb.h"
#include "model/run/consumer.h"
#include "model/run/failure_place.h"
#include "model/run/held_value.h"
#include "model/run/samples.h"
#include "model/run/trust.h"
#include "model/steps/simplify/compress.h"
#include "model/steps/step_table.h"
#include "model/steps/to_onnx.h"
#include "model/targets/find_obstacles.h"

#include <QFileInfo>
#include <QJsonArray>
#include <QRegularExpression>

namespace graft {
namespace {
bool isHdf5File(const std::string& path)
{
    return startOfFile(path, 4) == "\x89HDF";
}

QJsonObject askConverter(RunTask& task, const char* converter, const char* method, const QJsonObject& arguments)
{
    try {
        return task.ask(method, arguments);
    } catch (const RunFailure& failure) {
        if (failure.kind() != RunFailure::Kind::Refused)
            throw;
        // The Lite converter lists these after pages of places in Python files.
        static const QRegularExpression lacking("TF Select ops: (.*)|Custom ops: (.*)");
        const QRegularExpressionMatch match = lacking.match(toQt(failure.what()));
        throw RunFailure(failure.kind(), match.hasMatch() ? "TensorFlow Lite has no built-in op for " +
                                                                match.captured(match.lastCapturedIndex()).toStdString()
                                                          : cat(converter, " failed: ", tidyReason(failure.what())));
    }
}

Model withSignatureOfEnds(const Model& model, const Progress& progress)
{
    const Program program(model, {}, {}, progress);
    if (program.outputs().empty())
        throw Refusal("it has no output to convert (add a signature with set-signature)");
    Words words{"set-signature", "serving_default"};
    const auto add = [&](const char* option, const NamedTensor& end) {
        words.insert(words.end(), {option, cat(keyForEnd(model.top, end.tensor), '=', end.name)});
    };
    for (const Input& input : program.inputs())
        if (!input.hasDefault)
            add("--input", input);
    for (const NamedTensor& output : program.outputs())
        add("--output", output);
    return withOutcomes(model, runSteps(allSteps(), model, {{words}}, {.warnOfShapes = false}, progress));
}

/// For each sample that fits, up to a number that is enough to calibrate on: its values by key.
std::vector<Feeds> calibrationFeeds(RunTask& task, const Program& program, const ConvertOptions& options)
{
    constexpr std::size_t mostSamples = 200;
    const Words paths = samplesIn(options.int8Samples);
    const std::vector<Tensor> outputs = tensorsOf(program.outputs());
    std::vector<Feeds> feeds;
    Words unfit;
    for (std::size_t at = 0; at < paths.size(); at += (paths.size() + mostSamples - 1) / mostSamples) {
        Feeder feeder(task, program, {});
        try {
            for (const auto& [input, given] : readSample(task, program, feeder.openInputs(outputs), paths[at]))
                feeder.give(input, given);
            feeds.push_back(feeder.finish(outputs));
        } catch (const MissingRuntime&) {
            throw;
        } catch (const Error& error) {
            unfit.push_back(cat(baseName(paths[at]), " (", error.what(), ')'));
        }
    }
    if (const std::string note = unfit.empty() ? "" : unfitSamplesNote(unfit, std::ssize(feeds));
        !note.empty() && options.notes)
        options.notes->push_back(note);
    return feeds;
}

/// Adapted, if something is in the way that this cures. Otherwise the converter has the last word.
Model curedForLite(const Model& model, const std::string& signature, const Progress& progress)
try {
    if (findObstacles(model, targetNamed("tflite"), progress).empty())
        return model;
    const Words step =
        signature.empty() ? Words{"adapt", "tflite"} : Words{"adapt", "tflite", "--signature", signature};
    return withOutcomes(model, runSteps(allSteps(), model, {{step}}, {.warnOfShapes = false}, progress));
} catch (const Refusal&) {
    return model;
}

std::string convertToLite(RunTask& task, const Model& given, const ConvertOptions& options)
{
    const std::string& signature = options.signature;
    const Model model = curedForLite(given, signature, task.progress());
    const bool needsSignature = signature.empty() && servingSignatureKey(model).empty();
    const std::string folder = task.newPath();
    const SavePlan plan = planSave(needsSignature ? withSignatureOfEnds(model, task.progress()) : model, folder,
                                   {&savedModelFormat()}, task.progress());
    const Program program(readBackCopy(plan, folder, task.progress()), signature, {}, task.progress());
    const std::vector<Tensor> inputs = tensorsOf(program.inputs());
    const OpSet ops = program.opsNeededBy(tensorsOf(program.outputs()), {inputs.begin(), inputs.end()});
    requireHarmless(task.limits(), program, setupFor(program, ops), ops);
    requireHarmlessObjects(task.limits(), program.source(), program.signature());
    const QJsonArray tags = jsonList(program.source().meta->meta_info_def().tags());
    const std::vector<Feeds> calibration =
        options.int8Samples.empty() ? std::vector<Feeds>() : calibrationFeeds(task, program, options);
    QJsonArray samples;
    for (const Feeds& feeds : calibration) {
        QJsonObject sample;
        for (const auto& [tensor, feed] : feeds)
            sample.insert(toQt(feed.name), feed.value.json());
        samples.append(sample);
    }
    std::string out = task.newPath(".tflite");
    askConverter(task, "TensorFlow Lite's converter", "convert_to_lite",
                 {{"path", toQt(folder)},
                  {"tags", tags},
                  {"signature", toQt(program.signature())},
                  {"weights", toQt(compressionOf(given))},
                  {"samples", samples},
                  {"out", toQt(out)}});
    return out;
}

std::string convertToOnnx(RunTask& task, const Model& model, const ConvertOptions& options)
{
    const OnnxFile file = toOnnx(model, options.opset.value_or(onnx::defaultOpset), options.signature, task.progress());
    if (options.notes)
        std::ranges::copy(file.notes, std::back_inserter(*options.notes));
    std::string path = task.newPath(".onnx");
    writeFile(path, file.bytes);
    if (options.int8Samples.empty())
        return path;
    const Program program(model, options.signature, {}, task.progress());
    QJsonArray samples;
    for (const Feeds& feeds : calibrationFeeds(task, program, options)) {
        QJsonObject sample;
        for (const auto& [tensor, feed] : feeds)
            sample.insert(toQt(feed.name), packedForConsumer(task, fetchValue(task, feed.value)));
        samples.append(sample);
    }
    std::string out = task.newPath(".onnx");
    task.ask("quantise_onnx", {{"path", toQt(path)}, {"samples", samples}, {"out", toQt(out)}}, onnxRuntime());
    return out;
}
} // namespace

bool isKerasFile(const std::string& path)
{
    // Keras stores its metadata first, and uncompressed.
    const std::string start = startOfFile(path, 4096);
    return isHdf5File(path) ||
           (start.starts_with("PK") && (start.find("keras_version") != std::string::npos || path.ends_with(".keras")));
}

Model loadKerasFile(RunTask& task, const std::string& path)
{
    // Keras goes by the name.
    const QString named = toQt(task.newPath(isHdf5File(path) ? ".h5" : ".keras"));
    if (!QFile::link(QFileInfo(toQt(path)).absoluteFilePath(), named))
        throw FileError(cat("cannot write ", named.toStdString()));
    const bool isTrusted = task.limits().trustsAll;
    if (!isTrusted) {
        const QJsonArray layers =
            askConverter(task, "Keras", "unsafe_layers", {{"path", named}}).value("layers").toArray();
        const auto part = [&](const char* key) { return layers.first()[key].toString().toStdString(); };
        if (!layers.empty())
            throw notTrusted(cat("the ", part("type"), " layer ", part("layer"), " would ", part("would")));
    }
    const std::string out = task.newPath();
    askConverter(task, "Keras", "convert_keras", {{"path", named}, {"out", toQt(out)}, {"trust", isTrusted}});
    return loadModel(out, {}, task.progress());
}

std::string convertFor(const Runtime& runtime, RunTask& task, const Model& model, const ConvertOptions& options)
{
    return (&runtime == &liteRuntime() ? convertToLite : convertToOnnx)(task, model, options);
}
} // namespace graft
