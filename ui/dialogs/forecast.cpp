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
#include "ui/document/focus.h"
#include "ui/document/messages.h"
#include "ui/painting/lettering.h"

#include <ranges>

namespace graft {
namespace {
constexpr const char* changedOpsTitle = "What the dialog would change.";

Forecast changesInGraph(const Graph& before, const Graph& after)
{
    Forecast forecast{.highlightTitle = changedOpsTitle};
    std::array<int, 3> counts{};
    for (OpId op = 0; op < std::max(before.idLimit(), after.idLimit()); ++op) {
        if ((before.contains(op) && isOutputCard(before, op)) || (after.contains(op) && isOutputCard(after, op)))
            continue;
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

/// The ops that are on screen afterwards. They are matched by name, as inlining gives them other ids.
std::vector<OpId> survivorsOf(const Graph& before, const Graph& after)
{
    std::vector<OpId> ops = before.nodes();
    std::erase_if(ops, [&](OpId id) {
        const OpId namesake = after.find(before.op(id).name);
        return namesake == noOp || after.op(namesake).type != before.op(id).type;
    });
    const OpSet nodes(ops);
    std::ranges::copy_if(before.ops(OpKind::Result), std::back_inserter(ops), [&](OpId id) {
        return isOutputCard(before, id) && nodes.contains(before.op(id).inputs[0].op);
    });
    return ops;
}

std::string servedParameters(const Model& model, const Progress& progress)
{
    const std::vector<Cost> costs = costsOf(model, {}, shapesOf(model, {}, progress));
    return figureText(graphCost(model, {}, costs).parameters);
}

std::string sizeOfResult(const Model& model, const Model& edited, const Progress& progress)
{
    const std::string before = servedParameters(model, progress);
    const std::string after = servedParameters(edited, progress);
    return cat("The model then has ", counted(reachedOpCount(edited), "op"), ", with ", after, " parameters",
               before == after ? "" : cat(" (now ", before, ')'), '.');
}
} // namespace

Forecast forecastOf(const Model& model, const SignatureView& view, const std::string& function,
                    std::span<const StepOutcome> outcomes, const Progress& progress)
{
    const auto hasStep = [&](std::string_view name) {
        return std::ranges::any_of(outcomes, [&](const StepOutcome& outcome) { return outcome.step.words[0] == name; });
    };
    const Model edited = withOutcomes(model, outcomes);
    const ViewPtr next = signatureViewOf(edited);
    const Graph& before = view.model.graph(function);
    const bool inlines = function.empty() ? next->offsets != view.offsets : !edited.library.find(function);
    Forecast forecast{.highlightTitle = changedOpsTitle};
    if (hasStep("extract"))
        forecast = {survivorsOf(before, next->model.top), "What would be kept.",
                    toQt(sizeOfResult(model, edited, progress))};
    else if (inlines || hasStep("append") || hasStep("for-inference") || hasStep("set-classes"))
        forecast.text = toQt(sizeOfResult(model, edited, progress));
    else if (!function.empty() && edited.library.find(function) == model.library.find(function))
        forecast.text = changesInGraph(model.top, edited.top).text;
    else
        forecast = changesInGraph(before, next->model.graph(function));
    for (const StepOutcome& outcome : outcomes) {
        constexpr std::size_t mostLines = 8;
        const Words& summary = outcome.report.summary;
        for (const std::string& line : summary | std::views::take(mostLines))
            forecast.text += '\n' + asSentence(labelText(line));
        if (summary.size() > mostLines)
            forecast.text += toQt(cat(" And ", summary.size() - mostLines, " more."));
        if (summary.empty() && outcome.step.words[0] == "for-inference")
            forecast.text += "\nThere is no training flag, dropout or noise.";
    }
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
