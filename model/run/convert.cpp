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
#include "model/run/failure_place.h"
#include "model/run/held_value.h"
#include "model/run/trust.h"
#include "model/steps/step_table.h"

#include <QFileInfo>
#include <QJsonArray>
#include <QRegularExpression>

namespace graft {
namespace {
bool isHdf5File(const std::string& path)
{
    return startOfFile(path, 4) == "\x89HDF";
}

QJsonObject askConverter(PythonTask& task, const char* converter, const char* method, const QJsonObject& arguments)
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
        static const QRegularExpression unusable("[^A-Za-z0-9_]");
        const std::string key = toQt(model.top.op(end.tensor.op).name).replace(unusable, "_").toStdString();
        words.insert(words.end(), {option, cat(key, '=', end.name)});
    };
    for (const Input& input : program.inputs())
        if (!input.hasDefault)
            add("--input", input);
    for (const NamedTensor& output : program.outputs())
        add("--output", output);
    return withOutcomes(model, runSteps(allSteps(), model, {{words}}, {.warnOfShapes = false}, progress));
}
} // namespace

bool isKerasFile(const std::string& path)
{
    // Keras stores its metadata first, and uncompressed.
    const std::string start = startOfFile(path, 4096);
    return isHdf5File(path) ||
           (start.starts_with("PK") && (start.find("keras_version") != std::string::npos || path.ends_with(".keras")));
}

bool isLitePath(const std::string& path)
{
    return lowerCase(path).ends_with(".tflite");
}

Model loadKerasFile(PythonTask& task, const std::string& path)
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

void convertToLite(PythonTask& task, const Model& model, const std::string& signature, const std::string& path)
{
    requireReplaceableFile(path);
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
    const std::string out = task.newPath(".tflite");
    askConverter(
        task, "TensorFlow Lite's converter", "convert_to_lite",
        {{"path", toQt(folder)}, {"tags", tags}, {"signature", toQt(program.signature())}, {"out", toQt(out)}});
    deliverFile(out, path);
}
} // namespace graft
