#include "ui/actions/run_actions.h"

#include "model/base/text.h"
#include "model/graph/ports.h"
#include "model/run/convert.h"
#include "ui/actions/action_context.h"
#include "ui/actions/reducing.h"
#include "ui/canvas/canvas.h"
#include "ui/dialogs/prompts.h"
#include "ui/dialogs/python_dialog.h"
#include "ui/values/result_dialog.h"

namespace graft {
namespace {
/// `x is -0.5 to 2`, for each of the op's first inputs that the run looked at.
std::string inputRanges(const Op& op, const GraphNumbers& numbers)
{
    Words ranges;
    for (int slot = 0; const Tensor input : op.dataInputs()) {
        if (const auto found = numbers.figures.find(input); found != numbers.figures.end())
            ranges.push_back(cat(inputName(op, slot), " is ", rangeText(found->second)));
        ++slot;
    }
    return listSome(ranges, 6);
}

void goToFirstNonFinite(ActionContext& context)
{
    Workspace& workspace = context.workspace;
    const std::shared_ptr<const RunNumbers> numbers = workspace.run.numbers();
    const std::optional<OpInModel>& first = numbers->result.firstNonFinite;
    if (!first) {
        context.banner.post(Tone::Info, "With these inputs, the model computes no NaN and no Inf.");
        return;
    }
    workspace.focus.goTo(first->function, first->op);
    std::vector<OpId> spoiled;
    for (const OpInModel& op : numbers->result.spoiled)
        spoiled.push_back(workspace.focus.shownOp(op.function, op.op));
    workspace.walk.spotlight("The NaN or Inf spreads to these.", spoiled);
    const Graph& graph = workspace.focus.model().graph(first->function);
    const Op& op = graph.op(first->op);
    const std::string ranges = inputRanges(op, numbers->in(first->function));
    context.banner.post(Tone::Warning,
                        toQt(cat("The first NaN or Inf comes from the ", op.type, ' ', opName(graph, first->op),
                                 ", and spreads to ", counted(numbers->result.spoiled.size() - 1, "more op"), '.',
                                 ranges.empty() ? "" : cat("\nOf its inputs, ", ranges, '.'))));
}

/// An op of the model that differs from itself may not be in the present one.
std::optional<OpInModel> partingOp(const Workspace& workspace)
{
    const std::shared_ptr<const Verdict>& verdict = workspace.run.verdict();
    return verdict && verdict->comparison.outcome == Comparison::Outcome::Different
               ? verdict->comparison.firstDifference
               : std::nullopt;
}

void goToFirstDifference(Workspace& workspace)
{
    if (const std::optional<OpInModel> op = partingOp(workspace))
        workspace.focus.goTo(op->function, op->op);
}

void askFileToVerifyAgainst(ActionContext& context)
{
    Workspace& workspace = context.workspace;
    askModelToRead(&context.window, "Verify Against a File", [&](const std::string& path) {
        if (runtimeOfFile(path)) {
            compareWithConvertedFile(context, path);
            return;
        }
        context.spareJob().run(
            "Opening " + fileLabel(path),
            [path](const Progress& progress) { return std::make_shared<const Model>(loadModel(path, {}, progress)); },
            [&workspace, path](ModelPtr other) {
                workspace.run.verifyAgainst(std::move(other), fileLabel(path),
                                            [&workspace] { goToFirstDifference(workspace); });
            });
    });
}

/// The first of the selection's tensors that the last run looked at.
std::optional<Tensor> selectedResult(const ActionContext& context)
{
    const Workspace& workspace = context.workspace;
    if (workspace.run.numbers())
        for (const Tensor tensor : context.selection().tensors(context.graph()))
            if (workspace.run.numbers()->in(workspace.focus.function()).values.contains(tensor))
                return tensor;
    return std::nullopt;
}

void addRunColourings(ActionContext& context)
{
    Overlay& overlay = context.canvas.overlay();
    RunState& run = context.workspace.run;
    QObject::connect(&overlay, &Overlay::changed, &run,
                     [&] { run.comparesAllTensors = overlay.colouring() == Colouring::Difference; });
    const auto add = [&](const char* id, const char* text, const char* tip, Colouring colouring) {
        const auto toggle = [&overlay, &run, colouring] {
            overlay.setColouring(overlay.colouring() == colouring ? Colouring::Category : colouring);
            // Equal outputs need no look at the tensors on the way.
            if (run.comparesAllTensors && run.verdict() && run.verdict()->comparison.isEqual() &&
                run.verdict()->differences.empty())
                run.verifyAgain();
        };
        context.actions.add(
            {id, text, "", tip, toggle, {}, [&overlay, colouring] { return overlay.colouring() == colouring; }});
    };
    add("colour.magnitude", "By Ma&gnitude", "Colour by the largest value in the last run", Colouring::Magnitude);
    add("colour.nonFinite", "By &NaN and Inf", "Colour what held NaN or Inf in the last run", Colouring::NonFinite);
    add("colour.difference", "By Di&fference", "Colour by the difference that Verify found", Colouring::Difference);
    add("colour.time", "By &Time", "Colour by the time taken in the last run", Colouring::Time);
}
} // namespace

void compareWithConvertedFile(ActionContext& context, const std::string& path)
{
    RunState& run = context.workspace.run;
    run.verifyAgainstConverted(path, [&context, &run, runtime = runtimeOfFile(path)] {
        const Comparison& comparison = run.verdict()->comparison;
        const Difference largest = comparison.isEqual() ? std::nullopt : comparison.largest();
        context.banner.post(comparison.isEqual() ? Tone::Info : Tone::Warning,
                            run.baselineName() + " ran in " + runtime->name + ". " + run.verdictText() +
                                toQt(largest && comparison.isConclusive() ? ", by " + briefNumber(*largest, 2) : "") +
                                '.');
    });
}

void openResult(ActionContext& context, Tensor tensor)
{
    Workspace& workspace = context.workspace;
    const std::string function = workspace.focus.function();
    if (tensor.isControl() || !context.graph().contains(tensor.op))
        return;
    const std::string name = tensorName(context.graph(), tensor);
    if (!workspace.run.numbers()) {
        const auto runFirst = [&context, tensor, function] {
            context.workspace.run.run([&context, tensor, function] {
                if (context.workspace.focus.function() == function)
                    openResult(context, tensor);
            });
        };
        context.banner.post(Tone::Info, toQt(cat("Run the model to see the value of ", name, '.')),
                            {{"Run", runFirst}, {"Close"}});
        return;
    }
    const std::map<Tensor, HeldValue>& values = workspace.run.numbers()->in(function).values;
    if (values.contains(tensor))
        showResult(workspace, {function, tensor}, name, values.at(tensor), &context.window);
    else
        context.banner.post(Tone::Info, toQt(cat("The run has no value of ", name,
                                                 ". It is a handle, lies in a loop or a "
                                                 "compiled function, or was not needed.")));
}

void addRunActions(ActionContext& context)
{
    ActionSet& actions = context.actions;
    Workspace& workspace = context.workspace;
    RunState& run = workspace.run;
    const auto canRun = [&run] { return !run.isRunning(); };
    const auto canVerify = [&run] { return !run.isVerifying(); };
    actions.add({"run.run",
                 "&Run",
                 "Ctrl+R",
                 "Run the model as it is now, in your TensorFlow",
                 [&] { run.run(); },
                 canRun,
                 {},
                 "run"});
    actions.add({"run.cancel", "&Cancel", "Ctrl+.", "Stop TensorFlow", [&] { run.cancel(); },
                 [&] { return run.isRunning() || run.isVerifying(); }});
    actions.add({"run.value", "&Show Result", "Shift+V", "Show what the selection held in the last run",
                 [&] { openResult(context, *selectedResult(context)); },
                 [&] { return selectedResult(context).has_value(); }});
    actions.add({"run.firstNaN", "First &NaN", "",
                 "Go to the first op that makes NaN or Inf, and highlight what it spoils",
                 [&] {
                     if (run.numbers())
                         goToFirstNonFinite(context);
                     else
                         run.run([&] { goToFirstNonFinite(context); });
                 },
                 canRun});
    actions.add({"run.verify", "&Verify", "Ctrl+Shift+R", "Compare the outputs with those of the model as opened",
                 [&] { run.verify([&] { goToFirstDifference(workspace); }); }, canVerify});
    actions.add({"run.verifyFile", "Verify Against a &File…", "", "Compare the outputs with those of another model",
                 [&] { askFileToVerifyAgainst(context); }, canVerify});
    actions.add({"run.always",
                 "&Always Verify",
                 "",
                 "Verify after each edit, and before each save",
                 [&] { run.setAlwaysVerifies(!run.alwaysVerifies()); },
                 {},
                 [&] { return run.alwaysVerifies(); }});
    actions.add({"run.difference", "First D&ifference", "", "Go to the first op at which the two models part",
                 [&] { goToFirstDifference(workspace); }, [&] { return partingOp(workspace).has_value(); }});
    actions.add({"run.reduce", "Re&duce…", "", "Find the smallest part for which a command of yours still fails",
                 [&] { askToReduce(context); }});
    actions.addAlways({"run.python", "Choose &Python…", "", "Choose the Python with TensorFlow, and its custom ops",
                       [&] { askPython(run, &context.window); }});
    addRunColourings(context);
}
} // namespace graft
