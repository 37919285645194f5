#include "ui/actions/walk_actions.h"

#include "model/base/text.h"
#include "ui/actions/action_context.h"
#include "ui/dialogs/prompts.h"
#include "ui/dialogs/step_dialog.h"
#include "ui/walk/walk_requests.h"

#include <QClipboard>
#include <QDialog>
#include <QGuiApplication>

namespace graft {
namespace {
void answerDependence(ActionContext& context, const Words& names)
{
    const Graph& graph = context.graph();
    const OpId target = resolveName(graph, names[0]).op;
    const OpId source = resolveName(graph, names[1]).op;
    const std::vector<OpId> path = shortestPath(graph, source, std::span(&target, 1));
    const bool isReversed = path.empty() && !shortestPath(graph, target, std::span(&source, 1)).empty();
    const QString answer = toQt(path.empty() ? cat("No: ", names[0], " does not depend on ", names[1],
                                                   isReversed ? ". It is the other way round." : ".")
                                             : cat("Yes: ", names[0], " depends on ", names[1],
                                                   ". A shortest path has ", counted(std::ssize(path), "op"), '.'));
    context.banner.post(Tone::Info, answer);
    context.workspace.walk.spotlight(answer, path);
}

void askDependence(ActionContext& context)
{
    const std::vector<OpId>& selected = context.selection().ops;
    const WalkQuery& query = context.workspace.walk.query();
    std::array<OpId, 2> ops{query.to.empty() ? noOp : query.to[0].op, query.from.empty() ? noOp : query.from[0].op};
    if (selected.size() == 2)
        ops = {std::max(selected[0], selected[1]), std::min(selected[0], selected[1])};
    else if (context.selection().singleOp() != noOp && selected[0] != ops[1])
        ops[0] = selected[0];
    const auto name = [&](OpId op) { return op == noOp ? "" : opName(context.graph(), op); };
    askNames(context.workspace.focus, &context.window, "Does This Depend on That?",
             "Control edges count. A yes comes with a shortest path.",
             {{"Does", name(ops[0])}, {"depend on", name(ops[1])}},
             [&context](const Words& names) { answerDependence(context, names); });
}

/// One layer at a time: a highlighted path, then the walk, then the selection.
void clearOneLayer(ActionContext& context)
{
    WalkState& walk = context.workspace.walk;
    context.banner.hide();
    if (!walk.spotlightTitle().isEmpty())
        walk.spotlight({}, {});
    else if (walk.result().ops || walk.query().hasSeeds() || !walk.query().stops.empty())
        walk.clear();
    else
        context.workspace.focus.select({});
}

/// The walk ends with the extraction, but a path around the stops stays highlighted.
void endWalk(WalkState& walk)
{
    const QString title = walk.spotlightTitle();
    const std::vector<OpId> leak = title.isEmpty() ? std::vector<OpId>() : walk.result().listed;
    walk.clear();
    walk.spotlight(title, leak);
}

void askExtraction(ActionContext& context, const QString& title, const Extraction& part)
{
    Workspace& workspace = context.workspace;
    const QDialog* dialog = askStep(workspace, &context.window, title, "extract",
                                    {{"--to", joinWords(part.targets)}, {"--stop", joinWords(part.stops)}});
    QObject::connect(dialog, &QDialog::accepted, &context.actions,
                     [&workspace] { workspace.document.afterwards([&workspace] { endWalk(workspace.walk); }); });
}
} // namespace

void addWalkActions(ActionContext& context)
{
    ActionSet& actions = context.actions;
    WalkState& walk = context.workspace.walk;
    Picture& picture = context.workspace.picture;
    const auto hasSelection = [&context] { return !context.selection().isEmpty(); };
    const auto hasSeeds = [&walk] { return walk.query().hasSeeds(); };
    actions.add({"walk.from",
                 "Walk &Forward from Here",
                 "F",
                 "Highlight what depends on the selection",
                 [&] { walk.toggleSeeds(Direction::Forward, context.selection().seeds(context.graph())); },
                 hasSelection,
                 {},
                 "forward-walk"});
    actions.add({"walk.to",
                 "Walk &Backward from Here",
                 "B",
                 "Highlight what the selection needs",
                 [&] { walk.toggleSeeds(Direction::Backward, context.selection().seeds(context.graph())); },
                 hasSelection,
                 {},
                 "backward-walk"});
    actions.add({"walk.stop",
                 "&Stop Here",
                 "S",
                 "Let no walk cross the selected edge, or the selected op's outputs",
                 [&] { walk.toggleStops(context.selection().tensors(context.graph())); },
                 hasSelection,
                 {},
                 "stop"});
    actions.add(
        {"walk.clear", "&Clear", "Esc", "Clear the walk, and then the selection", [&] { clearOneLayer(context); }});
    actions.add({"walk.depends", "&Does This Depend on That?", "D", "Find a shortest path between two ops",
                 [&] { askDependence(context); }});
    actions.add({"walk.only", "Show &Only This", "O", "Lay out just the walk",
                 [&] { picture.showOnlyWalk(!picture.showsOnlyWalk()); }, [&] { return walk.walked() != nullptr; },
                 [&] { return picture.showsOnlyWalk(); }});
    actions.add({"walk.select", "Select the &Walk", "", "Select the highlighted ops",
                 [&] { context.workspace.focus.select({walk.result().listed}); },
                 [&] { return !walk.result().listed.empty(); }});
    actions.add(
        {"walk.extract", "&Extract…", "", "Keep only the walk. Its stops become Placeholders",
         [&] { askExtraction(context, "Extract", extractionOf(context.workspace)); },
         [&, hasSeeds] { return hasSeeds() && walk.spotlightTitle().isEmpty() && !walk.result().listed.empty(); }});
    actions.add(
        {"op.keepUpTo", "&Keep Up to Here…", "Shift+B", "Keep only what computes the selection, as a feature extractor",
         [&] { askExtraction(context, "Keep Up to Here", partUpToSelection(context.workspace.focus)); }, hasSelection});
    actions.add({"op.keepFrom", "Keep from &Here On…", "Shift+F",
                 "Keep only the selection and what follows it, as a head with new inputs",
                 [&] { askExtraction(context, "Keep from Here On", partFromSelection(context.workspace.focus)); },
                 hasSelection});
    actions.add({"walk.copy", "Copy as Co&mmand", "", "Copy the graft command that prints this walk",
                 [&] { QGuiApplication::clipboard()->setText(toQt(walkCommandLine(context.workspace))); }, hasSeeds});
}
} // namespace graft
