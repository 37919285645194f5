#include "model/steps/expressions/block.h"

#include "model/base/text.h"
#include "model/edit/rewriter.h"
#include "model/graph/ends.h"
#include "model/graph/names.h"
#include "model/pattern/forms.h"
#include "model/pattern/matcher.h"
#include "model/shapes/shapes.h"
#include "model/state/name_lookup.h"
#include "model/steps/operands.h"
#include "model/walk/walk.h"

// Only the ops that data flows through count as the block. Its weights and their initialisers may be read from
// anywhere, by the saver above all, and stay for as long as they are.

namespace graft {
namespace {
struct ScopeFlow {
    OpSet flow;
    std::set<Tensor> inputs;
    std::set<Tensor> outputs;
};

ScopeFlow blockOf(const PatchBuilder& patch, const OpSet& ops, GraphSubject& subject)
{
    const Graph& graph = patch.graph();
    ScopeFlow block;
    std::vector<OpId> pending;
    for (const OpId id : ops.ids()) {
        for (const Tensor input : subject.inputs(id)) {
            const bool isRestored = graph.op(input.op).has(Trait::ReadsFiles);
            if (!ops.contains(input.op) && !subject.isWeight(input) && !isRestored) {
                block.inputs.insert(input);
                pending.push_back(id);
            }
        }
    }
    const OpSet named = opsNamedByMeta(patch);
    std::set<Tensor> unread;
    while (!pending.empty()) {
        const OpId id = pending.back();
        pending.pop_back();
        if (!block.flow.insert(id))
            continue;
        if (named.contains(id) && graph.portCount(id) > 0)
            block.outputs.insert({id, 0});
        if (graph.uses(id).empty() && graph.portCount(id) > 0)
            unread.insert({id, 0});
        for (const Use& use : graph.uses(id)) {
            if (ops.contains(use.op) && !use.isControl())
                pending.push_back(use.op);
            else if (!use.isControl())
                block.outputs.insert({id, use.port});
        }
    }
    if (block.outputs.empty())
        block.outputs = std::move(unread);
    return block;
}

std::string listOf(const Graph& graph, const Shapes& shapes, const std::set<Tensor>& tensors)
{
    std::vector<std::string> names;
    names.reserve(tensors.size());
    for (const Tensor tensor : tensors)
        names.push_back(cat(tensorName(graph, tensor), " (", dtypeName(graph.dtype(tensor)), ' ',
                            shapeText(shapes.of(tensor)), ')'));
    return names.empty() ? "none" : listSome(names);
}

/// A named form keeps the dtype and the shape of its argument, whatever inference knows.
std::optional<Tensor> argumentOfForm(const ScopeFlow& block, GraphSubject& subject)
{
    for (const Form* form : namedForms()) {
        const Pattern pattern = readPattern(form->name + "(x)");
        const std::optional<Match> match = Matcher(pattern, subject).matchAt(block.outputs.begin()->op);
        if (match && block.inputs.contains(match->bindings[0]))
            return match->bindings[0];
    }
    return std::nullopt;
}

Tensor inputLikeOutput(const Graph& graph, const Shapes& shapes, const ScopeFlow& block, const std::string& scope)
{
    const Tensor output = *block.outputs.begin();
    std::set<Tensor> fitting = block.inputs;
    std::erase_if(fitting, [&](Tensor input) {
        return baseType(graph.dtype(input)) != baseType(graph.dtype(output)) ||
               !compatible(shapes.of(input), shapes.of(output));
    });
    const auto differs = [&](Tensor input) { return shapes.of(input) != shapes.of(output); };
    if (shapes.of(output) && !std::ranges::all_of(fitting, differs))
        std::erase_if(fitting, differs);
    if (fitting.size() != 1)
        throw Refusal(cat(scope, " has ", fitting.empty() ? "no input" : "several inputs", " like its output ",
                          listOf(graph, shapes, block.outputs), ": ",
                          listOf(graph, shapes, fitting.empty() ? block.inputs : fitting),
                          fitting.empty() ? "" : " (reroute the output to the one that is meant)"));
    return *fitting.begin();
}

/// The block's writes to state that nothing else in a run uses, such as the seed of its random numbers.
std::vector<OpId> ownWritesOf(const PatchBuilder& patch, const OpSet& ops)
{
    const Graph& graph = patch.graph();
    // At the top level, only a signature tells a run from initialising and saving.
    const OpSet running = !patch.function().empty()                    ? OpSet(graph.ops())
                          : servingSignatureKey(patch.model()).empty() ? OpSet()
                                                                       : servedOps(patch.model());
    const auto isElsewhere = [&](const Use& use) {
        return !use.isControl() && running.contains(use.op) && !ops.contains(use.op);
    };
    std::vector<OpId> writes = intersection(ops, running).ids();
    std::erase_if(writes, [&](OpId id) {
        const Op& op = graph.op(id);
        return graph.portCount(id) > 0 || op.dataInputs().empty() || graph.dtype(op.inputs[0]) != tf::DT_RESOURCE ||
               !graph.op(op.inputs[0].op).dataInputs().empty() ||
               std::ranges::any_of(graph.uses(op.inputs[0].op), isElsewhere);
    });
    return writes;
}
} // namespace

OpId emptyBlock(PatchBuilder& patch, const std::string& scope)
{
    if (!scope.ends_with('/'))
        throw UsageError(cat("a scope is written with its slash, as ", scope, '/'));
    const Graph& graph = patch.graph();
    const OpSet ops(resolveSelection(graph, {scope}));
    const Model before = patch.model();
    GraphSubject subject(before, patch.function());
    const ScopeFlow block = blockOf(patch, ops, subject);
    const Shapes shapes = shapesOf(before, patch.function(), patch.progress());
    if (block.outputs.size() != 1)
        throw Refusal(block.outputs.empty()
                          ? cat("no data flows through ", scope)
                          : cat(scope, " has several outputs: ", listOf(graph, shapes, block.outputs)));
    const Tensor output = *block.outputs.begin();
    const std::optional<Tensor> argument = argumentOfForm(block, subject);
    const Tensor source = argument ? *argument : inputLikeOutput(graph, shapes, block, scope);

    const std::vector<OpId> writes = ownWritesOf(patch, ops);
    Op identity = makeIdentity(graph.op(output.op).name, source, baseType(graph.dtype(output)));
    Rewriter rewriter(patch);
    for (const OpId id : block.flow.ids()) {
        for (const OpId other : graph.op(id).controlInputs())
            if (!ops.contains(other))
                identity.addControlInput(other);
        // What needed a part of the block needs what is left of it.
        for (const Use& use : std::set(rewriter.readers(id)))
            if (!ops.contains(use.op))
                rewriter.setInput(use.op, use.slot, {output.op, 0});
        for (const OpId waiter : std::set(rewriter.waiters(id))) {
            if (!ops.contains(waiter) && !isControlResult(graph.op(waiter))) {
                rewriter.removeWait(waiter, id);
                rewriter.addWait(waiter, output.op);
            }
        }
    }
    rewriter.removeWaits(output.op);
    rewriter.replace(output.op, std::move(identity));
    std::ranges::for_each(writes, [&](OpId id) { rewriter.remove(id); });
    std::ranges::for_each(ops.ids(), [&](OpId id) { rewriter.discard(id); });
    std::ranges::for_each(producersOf(block.inputs), [&](OpId id) { rewriter.keep(id); });
    rewriter.keep(output.op);
    rewriter.removeLeftovers();
    return output.op;
}
} // namespace graft
