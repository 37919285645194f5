#include "model/steps/simplify/identities.h"

#include "model/graph/branches.h"
#include "model/steps/simplify/controls.h"

namespace graft {
namespace {

/// Whether the op does more than its value shows.
bool hasHiddenPurpose(const WorkGraph& graph, OpId id)
{
    const Op& op = graph.op(id);
    if (graph.protection().keepsGradients &&
        (op.is({"StopGradient", "PreventGradient"}) || op.attrs.contains("_gradient_op_type")))
        return true;
    return std::ranges::any_of(graph.inputs(id), [&](Tensor input) {
        return startsLoopBody(graph, input, graph.inputs(input.op)) ||
               (op.is({"Snapshot", "DeepCopy"}) && graph.mayBeOverwritten(input));
    });
}

bool passesOn(const WorkGraph& graph, OpId id)
{
    const Op& op = graph.op(id);
    const bool isLoneMerge = op.type == "Merge" && graph.inputs(id).size() == 1 && graph.waits(id).empty() &&
                             !graph.isRead({id, 1}) && !graph.protection().keptWithPorts.contains(id);
    // To read a reference is an event of its own.
    return (op.has(Trait::PassesInputs) || op.has(Trait::KeepsValue) || op.type == "PreventGradient" || isLoneMerge) &&
           std::ranges::none_of(graph.inputs(id), [&](Tensor input) { return isRef(graph.dtype(input)); }) &&
           !hasHiddenPurpose(graph, id);
}

/// The op becomes its producer, under its own name.
bool absorbProducer(WorkGraph& graph, OpId id)
{
    const Tensor source = graph.inputs(id)[0];
    const OpId producer = source.op;
    const bool isOnlyUser = graph.readers(producer).size() == 1 && graph.waiters(producer).empty();
    if (graph.inputs(id).size() != 1 || source.port != 0 || graph.isNamed(producer) || !graph.isOpen(producer) ||
        !isPure(graph.op(producer)) || (!graph.waits(id).empty() && !isOnlyUser) || graph.waits(id).contains(producer))
        return false;
    Op op = graph.op(producer);
    op.inputs = graph.inputs(producer);
    graph.inheritWaits(id, producer);
    for (const OpId waiter : std::set(graph.waiters(producer))) {
        graph.addWait(waiter, id);
        graph.removeWait(waiter, producer);
    }
    for (const Use& use : std::set(graph.readers(producer)))
        if (use.op != id)
            graph.setInput(use.op, use.slot, {id, use.port});
    graph.replace(id, std::move(op));
    return true;
}
} // namespace

bool bypassIdentity(WorkGraph& graph, OpId id, Direction sweep)
{
    if (!passesOn(graph, id) || graph.inputs(id).empty())
        return false;
    if (graph.isNamed(id) && absorbProducer(graph, id))
        return true;

    // A reader of one output of an IdentityN also runs after its other inputs.
    const std::vector<Tensor> inputs = graph.inputs(id);
    const auto orders = [&](Tensor input) { return !graph.isFree(input.op); };
    const std::size_t handedOn =
        graph.waits(id).size() + (inputs.size() > 1 ? std::ranges::count_if(inputs, orders) : 0);
    const std::vector<Use> readers(graph.readers(id).begin(), graph.readers(id).end());
    const auto canTakeOver = [&](const Use& use) {
        // A Merge runs although a wait is dead, and a function's result cannot wait.
        const Op& reader = graph.op(use.op);
        return use.port < std::ssize(inputs) && (handedOn == 0 || (!isMerge(reader) && reader.kind == OpKind::Node));
    };
    const bool stays = graph.isNamed(id) || !std::ranges::all_of(readers, canTakeOver);
    if (readers.empty() || (handedOn > 0 && (stays || !isWorthHandingOn(handedOn, readers.size(), sweep))))
        return false;
    bool hasChanged = false;
    for (const Use& use : readers) {
        if (!canTakeOver(use))
            continue;
        graph.inheritWaits(use.op, id);
        for (const Tensor other : handedOn > 0 ? std::span(inputs) : std::span<const Tensor>())
            if (other != inputs[use.port])
                graph.dependOn(use.op, other);
        graph.setInput(use.op, use.slot, inputs[use.port]);
        hasChanged = true;
    }
    return hasChanged;
}
} // namespace graft
