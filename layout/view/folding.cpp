#include "layout/view/folding.h"

#include <algorithm>
#include <ranges>

// A parameter is a constant or a variable, or an argument for one, with the ops that only read or initialise it. A pass
// in topological order finds the reads, and a pass backwards finds what serves only an initialiser. The whole group is
// then hosted by the card of its first consumer, main path first, and shows as a row in every card that reads it. A
// parameter with no such consumer keeps one card for its group.

namespace graft {
namespace {

bool liesUnder(const Op& op, const Op& owner)
{
    return op.name.size() > owner.name.size() && op.name[owner.name.size()] == '/' && op.name.starts_with(owner.name);
}

/// Marks parameters with their reads, which it returns, and with their initialisers.
OpSet groupParameters(const Graph& graph, std::span<const OpId> order, std::span<const Role> roles,
                      const Captions& captions, std::vector<OpId>& parameter)
{
    OpSet values;
    for (const OpId id : order) {
        const Op& op = graph.op(id);
        const OpId read = op.inputs.empty() || op.inputs[0].isControl() ? noOp : parameter[op.inputs[0].op];
        // What a text graph for OpenCV lacks is its weights.
        if (isConst(op) || standsForVariable(op) || op.kind == OpKind::Missing || captions.weight(id)) {
            parameter[id] = id;
            values.insert(id);
        } else if (read == noOp) {
            continue;
        } else if (op.has(Trait::GivesVariableValue) && values.contains(op.inputs[0].op) &&
                   (!graph.uses(id).empty() || liesUnder(op, graph.op(read)))) {
            parameter[id] = read;
            values.insert(id);
        } else if (roles[id] == Role::Housekeeping && standsForVariable(graph.op(read)) &&
                   (liesUnder(op, graph.op(read)) || op.type == "VarIsInitializedOp")) {
            parameter[id] = read;
        }
    }
    // Whatever serves only one variable's initialiser belongs to that variable.
    for (const OpId id : std::views::reverse(order)) {
        const std::span<const Use> uses = graph.uses(id);
        if (uses.empty() || roles[id] != Role::Housekeeping || standsForVariable(graph.op(id)))
            continue;
        const OpId served = parameter[uses[0].op];
        const auto initialises = [&](const Use& use) {
            return parameter[use.op] == served && !values.contains(use.op);
        };
        if (served != noOp && std::ranges::all_of(uses, initialises)) {
            parameter[id] = served;
            values.erase(id);
        }
    }
    return values;
}
} // namespace

Folding foldParameters(const Graph& graph, std::span<const OpId> order, std::span<const Role> roles,
                       const ViewOptions& options, const Captions& captions)
{
    const auto isDrawn = [&](OpId id) { return !options.only || options.only->contains(id); };
    Folding folding{std::vector(graph.idLimit(), noOp), std::vector(graph.idLimit(), noOp), {}};
    const OpSet values =
        options.foldParameters ? groupParameters(graph, order, roles, captions, folding.parameter) : OpSet();

    std::vector<OpId> firstConsumer(graph.idLimit(), noOp);
    for (const OpId id : values.ids()) {
        const OpId parameter = folding.parameter[id];
        OpId& best = firstConsumer[parameter];
        for (const Use& use : graph.uses(id)) {
            // A variable that only a saver reads would be lost in the saver's card.
            const bool hidesIt = roles[use.op] == Role::Housekeeping && standsForVariable(graph.op(parameter));
            if (use.isControl() || folding.parameter[use.op] != noOp || !isDrawn(use.op) || hidesIt)
                continue;
            if (best == noOp || std::pair(roles[use.op], use.op) < std::pair(roles[best], best))
                best = use.op;
        }
    }
    for (const OpId id : graph.ops()) {
        const OpId parameter = folding.parameter[id];
        if (parameter != noOp && firstConsumer[parameter] != noOp) {
            folding.host[id] = firstConsumer[parameter];
            if (values.contains(id))
                folding.rows.insert(id);
        } else if (parameter != noOp && isDrawn(parameter)) {
            folding.host[id] = parameter;
        } else if (isDrawn(id)) {
            folding.host[id] = id;
        }
    }
    // A NoOp by which a function's results wait for its reads of weights would stand alone, with no edge into it.
    const auto isRow = [&](Tensor input) { return folding.rows.contains(input.op); };
    for (const OpId id : captions.weights.empty() ? std::vector<OpId>() : graph.nodes()) {
        const Op& op = graph.op(id);
        if (!isNoOp(op) || op.inputs.empty() || graph.uses(id).empty() || !std::ranges::all_of(op.inputs, isRow))
            continue;
        if (const OpId waiter = graph.uses(id)[0].op;
            isDrawn(id) && isIdentity(graph.op(waiter)) && folding.host[waiter] == waiter)
            folding.host[id] = waiter;
    }
    // A function's control outputs only say which of its ops must run.
    for (const OpId id : graph.ops(OpKind::Result))
        if (const std::vector<OpId> awaited = graph.op(id).controlInputs();
            !awaited.empty() && isDrawn(id) && folding.host[awaited[0]] != noOp)
            folding.host[id] = folding.host[awaited[0]];
    return folding;
}
} // namespace graft
