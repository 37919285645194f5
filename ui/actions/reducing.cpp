#include "ui/actions/reducing.h"

#include "model/base/text.h"
#include "model/formats/save_plan.h"
#include "model/graph/names.h"
#include "model/run/check_command.h"
#include "model/run/cutting.h"
#include "ui/actions/action_context.h"
#include "ui/dialogs/form_dialog.h"
#include "ui/dialogs/prompts.h"
#include "ui/document/descriptions.h"

#include <QComboBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>

namespace graft {
namespace {
struct Reduction {
    std::optional<Model> part;
    FileFormat format;
    int tries = 0;
};

void savePart(ActionContext& context, const Reduction& found, const QString& name)
{
    askFileToWrite(&context.window, "Save the Part", name, {}, [&context, found](const std::string& path) {
        const auto work = [found, path](const Progress& progress) {
            // A part that a consumer would refuse is what was asked for.
            planSave(*found.part, path, found.format, progress).write(Consent::Forced, progress);
            return true;
        };
        context.spareJob().run("Saving the part", work,
                               [&context, path](bool) { context.banner.post(Tone::Info, "Saved " + toQt(path)); });
    });
}

OpId originOf(const Graph& graph, const Op& inlined)
{
    for (const std::string_view name : namesBeforeInlining(inlined.name))
        if (const OpId id = graph.find(name); id != noOp)
            return id;
    return noOp;
}

void showReduction(ActionContext& context, const Reduction& found, const QString& name)
{
    if (!found.part) {
        context.banner.post(Tone::Info,
                            "The command does not fail for the whole model, so there is nothing to look for.");
        return;
    }
    std::vector<OpId> ops;
    Words working;
    const Graph& graph = context.workspace.focus.flat()->top;
    for (const OpId id : found.part->top.nodes()) {
        const Op& op = found.part->top.op(id);
        const OpId shown = originOf(graph, op);
        if (shown != noOp && !isPlaceholder(op))
            ops.push_back(shown);
        if (!op.dataInputs().empty() && !isIdentity(op))
            working.push_back(cat(shown == noOp ? op.name : graph.op(shown).name, " (", op.type, ')'));
    }
    context.workspace.walk.spotlight("The command fails for these alone.", ops);
    context.banner.post(
        Tone::Info,
        toQt(cat("After ", counted(found.tries, "run"), ", the command still fails for ", listSome(working, 3), '.')),
        {{"Save the Part…", [&context, found, name] { savePart(context, found, name); }}, {"Close"}});
}

void reduceBy(ActionContext& context, const std::string& command, const QString& name)
{
    const ModelPtr model = context.workspace.focus.snapshot();
    const auto work = [model, command, file = name.toStdString(),
                       seconds = context.workspace.run.limits().seconds](const Progress& progress) {
        const FileFormat format = formatFor(*model, file);
        CheckCommand check(splitWords(command), format, file, seconds, progress);
        std::optional<Model> part =
            reduceModel(*model, [&](const Model& tried) { return check.failsFor(tried); }, progress);
        return Reduction{std::move(part), format, check.tries()};
    };
    context.spareJob().run("Reducing", work,
                           [&context, name](const Reduction& found) { showReduction(context, found, name); });
}
} // namespace

void askToReduce(ActionContext& context)
{
    auto* dialog =
        new FormDialog(&context.window, "Reduce", "running.md#reduce", "&Reduce",
                       "Graft runs your command on ever smaller parts of the model, and highlights the smallest "
                       "for which it still fails. Write {} where the part's path goes.");
    auto* command = new QLineEdit;
    command->setAccessibleName("Command");
    command->setPlaceholderText("my-compiler {}");
    auto* format = new QComboBox;
    format->setAccessibleName("Format");
    format->addItem("GraphDef (.pb)", "part.pb");
    format->addItem("TensorFlow.js (.json)", "part.json");
    if (context.workspace.focus.model().origin.capabilities.isServable)
        format->addItem("SavedModel", "part");
    dialog->form().addRow("&Command", command);
    dialog->form().addRow("&Format", format);
    dialog->answer = [&context, command, format] {
        if (!command->text().contains("{}"))
            throw UsageError("the command needs {} where the part's path goes");
        reduceBy(context, command->text().toStdString(), format->currentData().toString());
    };
    command->setFocus();
    dialog->open();
}
} // namespace graft
