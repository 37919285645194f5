#include "ui/actions/model_actions.h"

#include "model/base/text.h"
#include "model/edit/recipe.h"
#include "model/graph/calls.h"
#include "model/graph/ends.h"
#include "model/graph/summary.h"
#include "model/ops/op_list_file.h"
#include "model/platform/files.h"
#include "model/state/method_list.h"
#include "model/state/weights.h"
#include "model/steps/step_table.h"
#include "ui/actions/action_context.h"
#include "ui/actions/simplify_actions.h"
#include "ui/dialogs/classes_dialog.h"
#include "ui/dialogs/finish_output_dialog.h"
#include "ui/dialogs/inference_dialog.h"
#include "ui/dialogs/optimise_dialog.h"
#include "ui/dialogs/prepare_input_dialog.h"
#include "ui/dialogs/prompts.h"
#include "ui/dialogs/signature_dialogs.h"
#include "ui/dialogs/step_dialog.h"

#include <google/protobuf/text_format.h>

namespace graft {
namespace {
void askModelToAppend(ActionContext& context)
{
    askModelToRead(&context.window, "Append Model", [&context](const std::string& path) {
        askStep(context.workspace, &context.window, "Append Model", "append", {{"FILE", path}});
    });
}

void findNonFiniteValues(ActionContext& context)
{
    const ModelPtr model = context.workspace.focus.snapshot();
    context.spareJob().run(
        "Reading all values", [model](const Progress& progress) { return findNonFinite(*model, progress); },
        [&context, model](const NonFiniteSearch& search) {
            Focus& focus = context.workspace.focus;
            std::vector<std::string> lines;
            std::vector<OpId> ops;
            for (const NonFinite& found : search.found) {
                lines.push_back(cat(opName(model->graph(found.function), found.op),
                                    found.function.empty() ? "" : " in ", found.function, " (", withCommas(found.nans),
                                    " NaN, ", withCommas(found.infinities), " Inf)"));
                if (found.function == search.found[0].function)
                    ops.push_back(found.op);
            }
            if (!ops.empty()) {
                focus.goTo(search.found[0].function, ops[0]);
                context.workspace.walk.spotlight("These hold NaN or Inf.", ops);
            }
            const std::string unread = search.unread.empty() ? ""
                                                             : cat('\n', counted(std::ssize(search.unread), "value"),
                                                                   " could not be read: ", search.unread[0]);
            context.banner.post(lines.empty() && unread.empty() ? Tone::Info : Tone::Warning,
                                toQt((lines.empty() ? "No constant or variable holds NaN or Inf. Run > First NaN finds "
                                                      "those that the model computes."
                                                    : "NaN or Inf in " + listSome(lines, 6)) +
                                     unread));
        });
}

void addWholeModelSteps(ActionContext& context)
{
    ActionSet& actions = context.actions;
    Workspace& workspace = context.workspace;
    const auto atTop = [&workspace](const char* step) {
        return [&workspace, step] { workspace.document.apply(Gesture::of({step})); };
    };
    const auto asking = [&context](const char* title, const char* step) {
        return [&context, title, step] { askStep(context.workspace, &context.window, title, step); };
    };
    const auto hasSignatures = [&workspace] { return !signatureKeys(workspace.focus.model()).empty(); };
    actions.add({"model.prepare", "&Prepare Input…", "",
                 "Preprocess an input in the model: decode, resize, scale, or swap channels",
                 [&] { askInputPreparation(workspace, &context.window); }});
    actions.add({"model.finish", "Finish &Output…", "", "Add probabilities, the top classes or their labels as outputs",
                 [&] { askOutputFinish(workspace, &context.window); }});
    actions.add({"model.channels", "Put &Channels First…", "", "Take and give pictures with their channels first",
                 asking("Put Channels First", "channels-first")});
    actions.add({"model.inference", "Make Inference Grap&h…", "",
                 "Turn a training graph into one for inference: pin its flags, remove dropout, and freeze it",
                 [&] { askInferenceGraph(workspace, &context.window); }});
    actions.add({"model.classes", "Change C&lasses…", "",
                 "Give a classifier fewer classes, or new ones from .npy files",
                 [&] { askClasses(workspace, &context.window); }});
    actions.add({"model.state", "E&xpose State…", "",
                 "Turn what the model remembers between calls into inputs and outputs",
                 asking("Expose State", "expose-state"), hasSignatures});
    actions.add({"model.method", "Ser&ve a Python Method…", "", "Make a signature of a traced method",
                 [&] {
                     const std::vector<TracedMethod> methods = tracedMethodsOf(workspace.focus.model());
                     askStep(workspace, &context.window, "Serve a Python Method", "serve-method",
                             {{"PATH", methods.empty() ? "" : methods[0].path}});
                 },
                 [&] { return workspace.focus.model().meta && workspace.focus.model().meta->has_object_graph_def(); }});
    actions.add({"model.outputs", "Set Outputs…", "", "Say what the outputs of a model without a signature are",
                 [&] {
                     askStep(workspace, &context.window, "Set Outputs", "set-outputs",
                             {{"X", joinWords(outputsToKeep(workspace.focus.model()))}});
                 },
                 std::not_fn(hasSignatures)});
    actions.add({"model.import", "&Import Graph…", "", "Join another graph in under a scope",
                 asking("Import Graph", "import")});
    actions.add({"model.append", "App&end Model…", "", "Join a second model behind this one, with its weights",
                 [&] { askModelToAppend(context); }, hasSignatures});
    actions.add({"model.freeze", "&Freeze…", "", "Turn variables into constants with their stored values",
                 asking("Freeze", "freeze")});
    actions.add({"model.inline", "In&line All Calls", "", "Replace every call by its function's body",
                 [&] { workspace.focus.applyStep({"inline"}); },
                 [&] { return !workspace.focus.model().library.functions().empty(); }});
    actions.add({"model.batch", "Set Batc&h Size…", "", "Fix or open the first size of every input",
                 asking("Set Batch Size", "set-batch")});
    actions.add({"model.adapt", "Adapt for a Tar&get…", "", "Change the open model so that another program runs it",
                 asking("Adapt", "adapt")});
    actions.add({"model.bypass", "&Bypass by Type…", "", "Remove all ops of some types, such as Identity",
                 asking("Bypass", "bypass")});
    actions.add({"model.signature", "Set &Signature…", "", "Add or change a signature", [&] {
                     const std::string key = servingSignatureKey(workspace.focus.model());
                     askSignature(workspace, &context.window, key.empty() ? "serving_default" : key);
                 }});
    actions.add({"model.unsign", "Remove Si&gnature…", "", "Remove a signature",
                 asking("Remove Signature", "remove-signature"), hasSignatures});
    actions.add({"model.devices", "Clear &Devices", "", "Take the device off every op", atTop("clear-devices")});
    actions.add({"model.addDefaults", "&Add Default Attrs", "", "Write out every attr that has a default",
                 atTop("add-defaults")});
    actions.add({"model.stripDefaults", "S&trip Default Attrs…", "", "Drop attrs that equal their default",
                 asking("Strip Default Attrs", "strip-defaults")});
}

void addReports(ActionContext& context)
{
    ActionSet& actions = context.actions;
    Workspace& workspace = context.workspace;
    const auto exporting = [&context](const char* title, const char* name,
                                      std::function<std::string(const Model&, const std::string&)> text) {
        return [&context, title, name, text = std::move(text)] {
            askFileToWrite(
                &context.window, title, name, {"Text (*.txt *.pbtxt)"}, [&context, text](const std::string& path) {
                    const Focus& focus = context.workspace.focus;
                    context.exportFile(path, [path, text, model = focus.snapshot(), function = focus.function()](
                                                 const Progress&) { writeFile(path, text(*model, function)); });
                });
        };
    };
    actions.add({"model.against", "&Check Against Op List…", "", "Find what an older runtime would refuse", [&] {
                     askFileToRead(&context.window, "Check Against Op List", {}, [&](const std::string& path) {
                         context.spareJob().run(
                             "Reading the op list",
                             [path](const Progress&) { return std::make_shared<const tf::OpList>(readOpList(path)); },
                             [&workspace, path](auto list) {
                                 workspace.analysis.checkAgainst(std::move(list), fileLabel(path));
                             });
                     });
                 }});
    actions.add({"model.opList", "Export &Op List…", "", "Write the definitions of the op types that the model uses",
                 exporting("Export Op List", "ops.pbtxt", [](const Model& model, const std::string&) {
                     std::string text;
                     std::ignore = google::protobuf::TextFormat::PrintToString(strippedOpList(model), &text);
                     return text;
                 })});
    actions.add({"model.summary", "Export Op Summar&y…", "", "Write one line for each op of this graph",
                 exporting("Export Op Summary", "summary.txt", nodeListing)});
    actions.add({"model.nonFinite", "Find Stored &NaN or Inf", "", "Find every constant and variable that holds one",
                 [&] { findNonFiniteValues(context); }});
    actions.add({"changes.opened", "Changes Since O&pened", "", "Mark and list what the edits have changed",
                 [&] { workspace.analysis.compareWith(workspace.document.asOpened(), "the model as opened"); }});
    actions.add(
        {"changes.file", "Compare &with a Model…", "", "Mark and list how this model differs from another", [&] {
             askModelToRead(&context.window, "Compare with a Model", [&](const std::string& path) {
                 context.spareJob().run(
                     "Opening " + fileLabel(path),
                     [path](const Progress& progress) {
                         return std::make_shared<const Model>(loadModel(path, {}, progress));
                     },
                     [&workspace, path](ModelPtr other) {
                         workspace.analysis.compareWith(std::move(other), fileLabel(path));
                     });
             });
         }});
}

void addRecipeActions(ActionContext& context)
{
    Document& document = context.workspace.document;
    context.actions.add(
        {"recipe.export", "Export &Recipe…", "", "Write the steps so far, to apply them to another model",
         [&] {
             askFileToWrite(&context.window, "Export Recipe", "recipe.txt", {"Recipe (*.txt)"},
                            [&](const std::string& path) {
                                context.exportFile(path, [path, steps = document.stepsDone()](const Progress&) {
                                    writeRecipe(allSteps(), path, steps);
                                });
                            });
         },
         [&] { return document.history().canUndo(); }});
    context.actions.add(
        {"recipe.apply", "Appl&y Recipe…", "", "Apply a file of steps, all or none", [&] {
             askFileToRead(&context.window, "Apply Recipe", {}, [&](const std::string& path) {
                 context.spareJob().run(
                     "Reading the recipe", [path](const Progress&) { return readRecipe(path); },
                     [&document](std::vector<Step> steps) { document.apply(Gesture{.steps = std::move(steps)}); });
             });
         }});
}
} // namespace

void addModelActions(ActionContext& context)
{
    addWholeModelSteps(context);
    addSimplifyActions(context);
    addReports(context);
    addRecipeActions(context);
}
} // namespace graft
