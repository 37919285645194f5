#include "ui/actions/conversions.h"

#include "model/base/text.h"
#include "model/formats/format_table.h"
#include "model/formats/load.h"
#include "model/formats/save.h"
#include "model/run/convert.h"
#include "model/run/verify.h"
#include "ui/actions/action_context.h"
#include "ui/dialogs/export_dialog.h"
#include "ui/dialogs/python_dialog.h"
#include "ui/document/descriptions.h"

#include <QDir>

namespace graft {
namespace {
struct Conversion {
    QString title;
    std::function<void(PythonTask&)> work;
    std::function<void()> done;
    TaskLimits limits = {};
};

/// A problem is told with a way to mend it and try again, where there is one.
void startConversion(ActionContext& context, const Conversion& conversion)
{
    const auto work = [python = context.workspace.run.python(), convert = conversion.work,
                       limits = conversion.limits](const Progress& progress) {
        return attempt([&] {
            PythonTask task(*python, limits, progress);
            convert(task);
            return true;
        });
    };
    context.spareJob().run(conversion.title, work,
                           [&context, conversion](const std::variant<bool, RunProblem>& result) {
                               const RunProblem* problem = std::get_if<RunProblem>(&result);
                               if (!problem) {
                                   conversion.done();
                                   return;
                               }
                               const auto trusting = [&context, trusted = conversion]() mutable {
                                   trusted.limits.trust = true;
                                   startConversion(context, trusted);
                               };
                               const auto choosing = [&context, conversion] {
                                   askPython(context.workspace.run, &context.window,
                                             [&context, conversion] { startConversion(context, conversion); });
                               };
                               std::vector<Choice> choices{{"Close"}};
                               if (problem->kind == RunProblem::Kind::NotTrusted)
                                   choices.insert(choices.begin(), {"Trust and Convert", trusting});
                               else if (problem->kind == RunProblem::Kind::NoTensorFlow)
                                   choices.insert(choices.begin(), {"Choose Python…", choosing});
                               context.banner.post(Tone::Error, problem->message.simplified(), std::move(choices));
                           });
}

void writeAdapted(ActionContext& context, const AdaptedCopy& copy, const std::string& path)
{
    const RunState& run = context.workspace.run;
    const bool isLite = copy.target->family == TargetFamily::Lite;
    const auto work = [copy, path, isLite, original = context.workspace.focus.snapshot(),
                       feeds = run.feedsOf(*copy.model)](PythonTask& task) {
        const FileFormat format =
            isLite
                ? FileFormat{copy.model->meta ? Container::SavedModel : Container::GraphDef}
                : formatFor(
                      *copy.model, path,
                      {copy.target->container == Container::Tfjs ? std::optional(Container::Tfjs) : std::nullopt, {}});
        if (copy.verifies)
            std::ignore = verifySaving(task, *original, *copy.model, format,
                                       {feeds, {}, defaultTolerance, false, {"the open model", "the copy"}});
        if (isLite)
            convertToLite(task, *copy.model, {}, path);
        else
            saveCopy(*copy.model, path, format, task.progress());
    };
    const QString report = toQt(cat("Exported for ", copy.target->name, " to ", path,
                                    copy.verifies ? ". Its outputs are the open model's, in your TensorFlow." : "."));
    startConversion(context, {toQt("Exporting for " + copy.target->name), work,
                              [&context, report] { context.banner.post(Tone::Info, report); }, run.limits()});
}

QString fileFilterFor(const AdaptedCopy& copy)
{
    if (copy.target->family == TargetFamily::Lite)
        return "TensorFlow Lite (*.tflite)";
    const FormatEntry& format =
        formatEntry(copy.target->isTensorFlow2() && !copy.model->meta ? Container::GraphDef : copy.target->container);
    return toQt(format.isFolder ? format.name + " folder (*)" : cat(format.name, " (*.", format.suffixes[0], ')'));
}
} // namespace

void exportForTarget(ActionContext& context)
{
    askExportTarget(context.workspace, &context.window, [&context](const AdaptedCopy& copy) {
        const std::string& own = context.workspace.document.path();
        const QString name = QFileInfo(fileLabel(own)).baseName() + '-' + toQt(copy.target->key).remove('.');
        askFileToWrite(&context.window, toQt("Export for " + copy.target->name), name, {fileFilterFor(copy)},
                       [&context, copy, own](const std::string& path) {
                           if (QFileInfo(toQt(graphFileAt(path))) == QFileInfo(toQt(graphFileAt(own))))
                               context.banner.post(
                                   Tone::Error, "That is the open model's own file. Choose another name for the copy.");
                           else
                               writeAdapted(context, copy, path);
                       });
    });
}

void offerKerasConversion(ActionContext& context, const std::string& path, const PathAnswer& converted)
{
    const auto convertTo = [&context, path, converted](const std::string& folder) {
        const auto work = [path, folder](PythonTask& task) {
            const Model model = loadKerasFile(task, path);
            if (const Words losses = saveWarnings(model, folder, {Container::SavedModel}); !losses.empty())
                throw Refusal(cat(folder, " holds another model (choose a new folder)"));
            saveModel(model, folder, {Container::SavedModel}, task.progress());
        };
        startConversion(context, {"Converting " + fileLabel(path), work, [converted, folder] { converted(folder); }});
    };
    const auto askFolder = [&context, path, convertTo] {
        const QFileInfo file(toQt(path));
        askFileToWrite(&context.window, "Convert to a SavedModel", file.dir().filePath(file.baseName() + "-saved"),
                       {"SavedModel folder (*)"}, convertTo);
    };
    context.banner.post(Tone::Info,
                        fileLabel(path) +
                            " is a Keras model. Your TensorFlow can convert it to a SavedModel, which Graft opens.",
                        {{"Convert…", askFolder}, {"Close"}});
}

void exportLite(ActionContext& context, const std::string& path)
{
    const RunState& run = context.workspace.run;
    const auto work = [path, model = context.workspace.focus.snapshot(), signature = run.signature](PythonTask& task) {
        convertToLite(task, *model, signature, path);
    };
    startConversion(context,
                    {"Converting to TensorFlow Lite", work,
                     [&context, path] { context.banner.post(Tone::Info, "Exported to " + toQt(path)); }, run.limits()});
}
} // namespace graft
