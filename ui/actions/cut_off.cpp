#include "ui/actions/cut_off.h"

#include "model/base/text.h"
#include "model/graph/ends.h"
#include "model/proto/containers.pb.h"
#include "model/state/serving.h"
#include "model/steps/step_table.h"
#include "model/walk/walk.h"
#include "ui/actions/action_context.h"
#include "ui/actions/selection_words.h"
#include "ui/document/data_flow.h"

namespace graft {
namespace {
struct CutOff {
    Gesture removal = {};
    /// The ops on screen that it would leave.
    std::vector<OpId> staying = {};
    /// How many it would remove.
    std::int64_t count = 0;
};

OpSet opsBehindResults(const Graph& graph)
{
    return walkBackward(graph, graph.ops(OpKind::Result), {});
}

/// The last of the ops that the outputs needed before, and need no more. An edit may have given them other ids.
std::vector<OpId> endsOfCutOff(const Graph& before, const Graph& after, const OpSet& needed, bool keepsVariables)
{
    OpSet cut;
    for (const OpId old : opsBehindResults(before).ids()) {
        const Op& op = before.op(old);
        const OpId id = op.kind == OpKind::Node ? after.find(op.name) : noOp;
        if (id != noOp && after.op(id).kind == OpKind::Node && !needed.contains(id) &&
            !(keepsVariables && isVariable(op)))
            cut.insert(id);
    }
    std::vector<OpId> ends = cut.ids();
    std::erase_if(ends, [&](OpId id) {
        return std::ranges::any_of(after.uses(id), [&](const Use& use) {
            return cut.contains(use.op) && !isBackEdge(after, {id, use.port}, use.op);
        });
    });
    return ends;
}

CutOff cutOffOf(const Model& model, const Graph& before, const Graph& after, const std::string& function,
                const Progress& progress)
{
    const OpSet needed = opsBehindResults(after);
    // Python's objects keep their variables.
    const std::vector<OpId> ends =
        endsOfCutOff(before, after, needed, model.meta && model.meta->has_object_graph_def());
    if (ends.empty() || needed.empty())
        return {};
    CutOff cut{Gesture::of(stepOf("discard", widestScopesOf(after, ends, needed.ids())), {.function = function})};
    const ViewPtr left = signatureViewOf(
        withOutcomes(model, runSteps(allSteps(), model, cut.removal.steps, cut.removal.options, progress)));
    const Graph& rest = left->model.graph(function);
    for (const OpId id : after.ops()) {
        if (after.op(id).kind != OpKind::Node || rest.find(after.op(id).name) != noOp)
            cut.staying.push_back(id);
        else
            ++cut.count;
    }
    return cut;
}
} // namespace

void offerToRemoveCutOff(ActionContext& context, Tone tone, const QString& message)
{
    const Focus& focus = context.workspace.focus;
    const auto work = [model = focus.snapshot(), before = focus.formerGraph(), after = focus.graph(),
                       function = focus.function()](const Progress& progress) {
        return cutOffOf(*model, before, after, function, progress);
    };
    const auto offer = [&context, tone, message, model = focus.snapshot(), function = focus.function()](CutOff cut) {
        Workspace& workspace = context.workspace;
        if (cut.count == 0 || workspace.focus.snapshot() != model || workspace.focus.function() != function)
            return;
        workspace.walk.spotlight("What the edit has cut off is faded.", std::move(cut.staying));
        const bool isOne = cut.count == 1;
        const std::string text = cat(counted(cut.count, "op"), isOne ? " no longer leads" : " no longer lead",
                                     " to an output, and ", isOne ? "is" : "are", " faded.");
        // A warning stays the first thing that is read.
        const QString first = tone == Tone::Info ? "" : message.section('\n', 0, 0) + ' ';
        context.banner.post(tone, first + toQt(text) + '\n' + message.section('\n', first.isEmpty() ? 0 : 1),
                            {{isOne ? "Remove It" : "Remove Them",
                              [&workspace, removal = cut.removal] { workspace.document.apply(removal); }},
                             {"Keep", [&workspace] { workspace.walk.spotlight({}, {}); }}});
    };
    // What cannot be removed is not offered.
    context.spareJob().run({}, work, offer, [](const Diagnostic& /*refusal*/) {});
}
} // namespace graft
