#include "ui/dialogs/forecast.h"

#include "model/base/text.h"
#include "model/edit/stale_shapes.h"
#include "model/graph/ends.h"
#include "model/shapes/costs.h"
#include "model/shapes/shapes.h"
#include "model/state/derive.h"
#include "model/state/name_lookup.h"
#include "model/state/signature_view.h"
#include "model/values/dtype.h"
#include "ui/document/descriptions.h"
#include "ui/painting/lettering.h"

namespace graft {
namespace {
constexpr const char* changedOpsTitle = "What the dialog would change.";

Forecast changesInGraph(const Graph& before, const Graph& after)
{
    Forecast forecast{.highlightTitle = changedOpsTitle};
    std::array<int, 3> counts{};
    for (OpId op = 0; op < std::max(before.idLimit(), after.idLimit()); ++op) {
        const bool stays = before.contains(op) && after.contains(op);
        if (stays ? &before.op(op) == &after.op(op) || !differsBeyondShapes(before.op(op), after.op(op))
                  : before.contains(op) == after.contains(op))
            continue;
        ++counts[stays ? 1 : after.contains(op) ? 0 : 2];
        forecast.highlighted.push_back(op);
    }
    std::vector<std::string> parts;
    for (std::size_t kind = 0; kind < counts.size(); ++kind)
        if (counts[kind] > 0)
            parts.push_back(cat(std::array{"adds ", "changes ", "removes "}[kind], counted(counts[kind], "op")));
    forecast.text =
        toQt(parts.empty() ? "This changes none of the ops on screen." : cat("This ", join(parts, ", "), '.'));
    return forecast;
}

/// The ops that are at the top level afterwards. They are matched by name, as inlining gives them other ids.
/// An argument counts if one of them reads it.
std::vector<OpId> survivorsOf(const Graph& before, const Graph& top)
{
    std::vector<OpId> ops = before.nodes();
    std::erase_if(ops, [&](OpId id) {
        const OpId namesake = top.find(before.op(id).name);
        return namesake == noOp || top.op(namesake).type != before.op(id).type;
    });
    const OpSet nodes(ops);
    for (const OpId argument : before.ops(OpKind::Argument))
        if (std::ranges::any_of(before.uses(argument), [&](const Use& use) { return nodes.contains(use.op); }))
            ops.push_back(argument);
    return OpSet(ops).ids();
}

std::string servedParameters(const Model& model, const Progress& progress)
{
    const std::vector<Cost> costs = costsOf(model, {}, shapesOf(model, {}, progress));
    return figureText(graphCost(model, {}, costs).parameters);
}

std::string sizeOfResult(const Model& model, const Model& edited, const Progress& progress)
{
    const OpSet served = servedOps(edited);
    std::int64_t running = served.size();
    for (const std::string& function : functionsRunBy(edited, served))
        running += std::ssize(edited.graph(function).nodes());
    const std::string before = servedParameters(model, progress);
    const std::string after = servedParameters(edited, progress);
    std::string text = cat("The model then runs ", counted(running, "op"), ", with ", after, " parameters",
                           before == after ? "" : cat(" (now ", before, ')'), '.');
    if (edited.meta && model.origin.capabilities.holdsState)
        if (const auto saved = std::ssize(deriveForSaving(edited, model.origin.capabilities).model.top.nodes());
            saved != running)
            text += cat(" Saved, with what loads it, its top level has ", counted(saved, "op"), '.');
    return text;
}

bool isRunByDefault(const Model& model, const std::string& function)
{
    return functionsRunBy(model, servedOps(model)).contains(function);
}
} // namespace

Forecast forecastOf(const Model& model, const std::string& function, std::span<const StepOutcome> outcomes,
                    const Progress& progress)
{
    const auto hasStep = [&](std::string_view name) {
        return std::ranges::any_of(outcomes, [&](const StepOutcome& outcome) { return outcome.step.words[0] == name; });
    };
    const Model edited = withOutcomes(model, outcomes);
    const auto onScreen = [&](const Model& each) {
        const std::optional<SignatureView> view = function.empty() ? viewOfTopLevel(each) : std::nullopt;
        return (view ? view->model : each).graph(function);
    };
    const Graph before = onScreen(model);
    const bool isLeft = !function.empty() && (!edited.library.find(function) ||
                                              (isRunByDefault(model, function) && !isRunByDefault(edited, function)));
    Forecast forecast{.highlightTitle = changedOpsTitle};
    if (hasStep("extract"))
        forecast = {survivorsOf(before, edited.top), "What would be kept.",
                    toQt(sizeOfResult(model, edited, progress))};
    else if (hasStep("append") || hasStep("for-inference") || hasStep("expose-state"))
        forecast.text = toQt(sizeOfResult(model, edited, progress));
    else if (isLeft)
        forecast.text = "The ops of this function move to the top level, under the same names.";
    else if (!function.empty() && edited.library.find(function) == model.library.find(function))
        forecast.text = changesInGraph(model.top, edited.top).text;
    else
        forecast = changesInGraph(before, onScreen(edited));

    for (const StepOutcome& outcome : outcomes)
        if (!outcome.report.summary.empty())
            forecast.text += '\n' + asSentence(labelText(listSome(outcome.report.summary, 8)));
    if (const std::string lines = signatureLines(edited); !lines.empty() && lines != signatureLines(model))
        forecast.text += '\n' + toQt(lines);
    if (const QString warnings = warningSummary(outcomes, 1); !warnings.isEmpty())
        forecast.text += "\nWarning: " + warnings;
    return forecast;
}

std::string signatureLines(const Model& model)
{
    if (servingSignatureKey(model).empty())
        return {};
    const auto list = [&](const std::vector<End>& ends) {
        std::vector<std::string> items(ends.size());
        std::ranges::transform(ends, items.begin(), [&](const End& end) {
            return cat(labelText(end.key).toStdString(), " (", dtypeName(model.top.dtype(end.tensor)), ' ',
                       shapeText(end.declaredShape), ')');
        });
        return items.empty() ? "none" : listSome(items);
    };
    const Ends ends = endsOf(model);
    return cat("Inputs: ", list(ends.inputs), "\nOutputs: ", list(ends.outputs));
}
} // namespace graft
