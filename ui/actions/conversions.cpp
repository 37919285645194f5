#include "ui/actions/conversions.h"

#include "model/base/text.h"
#include "model/formats/format_table.h"
#include "model/formats/load.h"
#include "model/formats/save_plan.h"
#include "model/formats/saved_model_format.h"
#include "model/platform/files.h"
#include "model/run/convert.h"
#include "model/run/shipment.h"
#include "ui/actions/action_context.h"
#include "ui/actions/saving.h"
#include "ui/dialogs/export_dialog.h"
#include "ui/dialogs/python_dialog.h"
#include "ui/document/descriptions.h"
#include "ui/document/messages.h"

#include <QDir>

namespace graft {
namespace {
struct Conversion {
    QString title;
    std::function<void(RunTask&)> work;
    std::function<void()> done;
    TaskLimits limits = {};
};

/// A problem is told with a way to mend it and try again, where there is one.
void startConversion(ActionContext& context, const Conversion& conversion)
{
    const auto work = [runners = context.workspace.run.runners(), convert = conversion.work,
                       limits = conversion.limits](const Progress& progress) {
        return attempt([&] {
            RunTask task(*runners, limits, progress);
            convert(task);
            return true;
        });
    };
    context.spareJob().run(
        conversion.title, work, [&context, conversion](const std::variant<bool, RunProblem>& result) {
            const RunProblem* problem = std::get_if<RunProblem>(&result);
            if (!problem) {
                conversion.done();
                return;
            }
            const auto trusting = [&context, trusted = conversion, files = problem->untrusted]() mutable {
                // A Keras file is no model yet, and is all that its conversion runs.
                trusted.limits.trustsAll = files.empty();
                trusted.limits.trusted.insert(trusted.limits.trusted.end(), files.begin(), files.end());
                startConversion(context, trusted);
            };
            const auto choosing = [&context, conversion] {
                askPython(context.workspace.run, &context.window,
                          [&context, conversion] { startConversion(context, conversion); });
            };
            std::vector<Choice> choices{{"Close"}};
            if (problem->kind == RunProblem::Kind::NotTrusted)
                choices.insert(choices.begin(), {"Trust and Convert", trusting});
            else if (problem->kind == RunProblem::Kind::NeedsPython)
                choices.insert(choices.begin(), {"Choose Python…", choosing});
            context.banner.post(Tone::Error, problem->message.simplified(), std::move(choices));
        });
}

void writeAdapted(ActionContext& context, const AdaptedCopy& copy, const std::string& path)
{
    const QString title = toQt("Exporting for " + copy.target->name);
    const auto report = [&context, copy, path](const Diagnostics& notes) {
        const QStringList lines{toQt(cat("Exported for ", copy.target->name, " to ", path, '.')), copy.verdict};
        context.banner.post(Tone::Info, (lines + windowTexts(notes)).join('\n'));
    };
    if (!copy.target->convertedSuffix.empty()) {
        const auto work = [file = copy.converted, path](const Progress&) {
            requireReplaceableFile(path);
            writeFile(path, *file);
            return Diagnostics();
        };
        context.spareJob().run(title, work, report);
        return;
    }
    const auto plan = [copy, path](const Progress& progress) {
        const Format& usual = formatForTarget(*copy.target, *copy.model);
        const FormatChoice choice{usual.capabilities.holdsFusedOps ? &usual : nullptr};
        return std::make_shared<const SavePlan>(
            planSave(*copy.model, path, formatFor(*copy.model, path, choice), progress));
    };
    context.spareJob().run(title, plan, [&context, title, report](const std::shared_ptr<const SavePlan>& planned) {
        const auto write = [planned](const Progress& progress) {
            planned->write(Consent::Forced, progress);
            return planned->saving().notes;
        };
        Saving saving = planned->saving();
        // Leaving behind what the target has no use for is what was asked for.
        std::erase_if(saving.warnings, [](const Diagnostic& warning) { return warning.code == "left-behind"; });
        confirmSaving(&context.window, saving, {},
                      [&context, title, write, report] { context.spareJob().run(title, write, report); });
    });
}

QString fileFilterFor(const AdaptedCopy& copy)
{
    if (!copy.target->convertedSuffix.empty())
        return toQt(cat(copy.target->name, " (*.", copy.target->convertedSuffix, ')'));
    const Format& format = formatForTarget(*copy.target, *copy.model);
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
        const auto work = [path, folder](RunTask& task) {
            const SavePlan plan = planSave(loadKerasFile(task, path), folder, {&savedModelFormat()}, task.progress());
            // The model's files end with the task, so there is no time to ask.
            if (std::ranges::count(plan.saving().warnings, "replaces-values", &Diagnostic::code) > 0)
                throw Refusal(cat(folder, " holds another model (choose a new folder)"));
            plan.write(Consent::None, task.progress());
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

void exportConverted(ActionContext& context, const std::string& path)
{
    const RunState& run = context.workspace.run;
    const auto work = [path, model = context.workspace.focus.snapshot(), signature = run.signature](RunTask& task) {
        deliverFile(convertFor(*runtimeOfFile(path), task, *model, {signature}), path);
    };
    startConversion(context,
                    {"Converting to " + fileLabel(path), work,
                     [&context, path] { context.banner.post(Tone::Info, "Exported to " + toQt(path)); }, run.limits()});
}
} // namespace graft
