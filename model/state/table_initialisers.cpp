#include "model/state/table_initialisers.h"

#include "model/graph/calls.h"
#include "model/graph/names.h"
#include "model/proto/containers.pb.h"
#include "model/state/serving.h"
#include "model/walk/walk.h"

#include <algorithm>

namespace graft {
namespace {
/// The tables and other resources, variables aside, that some top-level ops use.
struct SharedState {
    std::set<OpId> ops;
    /// Ops with equal labels are one resource, even in different functions.
    std::set<std::string> labels;

    bool meets(const SharedState& other) const
    {
        return std::ranges::any_of(ops, [&](OpId id) { return other.ops.contains(id); }) ||
               std::ranges::any_of(labels, [&](const std::string& label) { return other.labels.contains(label); });
    }
};

SharedState sharedStateOf(const Model& model, const OpSet& ops)
{
    SharedState state;
    std::set<std::string> entered;
    std::vector<const Op*> pending;
    for (const OpId id : ops.ids()) {
        const Op& op = *pending.emplace_back(&model.top.op(id));
        const DType type = model.top.dtype({id, 0});
        if ((type == tf::DT_RESOURCE || type == tf::DT_STRING_REF) && !isVariable(op))
            state.ops.insert(id);
    }
    while (!pending.empty()) {
        const Op& op = *pending.back();
        pending.pop_back();
        if (!op.attr("shared_name").s().empty() && !isVariable(op))
            state.labels.insert(op.attr("shared_name").s());
        else if (op.attr("use_node_name_sharing").b())
            state.labels.insert(op.name);
        for (const Callee& callee : calleesOf(model, op))
            if (const Graph& body = model.graph(callee.function); entered.insert(callee.function).second)
                for (const OpId id : body.nodes())
                    pending.push_back(&body.op(id));
    }
    return state;
}

OpSet initialiserCandidates(const Model& model)
{
    OpSet candidates(initialisersOf(model));
    if (model.meta && model.meta->collection_def().contains("table_initializer"))
        for (const std::string& name : model.meta->collection_def().at("table_initializer").node_list().value())
            if (const OpId id = model.top.find(splitPort(name).first); id != noOp)
                candidates.insert(id);
    const auto isRestored = [&](Tensor input) {
        return model.top.op(behindIdentities(model.top, input).op).has(Trait::Restores);
    };
    for (const OpId id : model.top.nodes()) {
        const Op& op = model.top.op(id);
        if (op.has(Trait::FillsTable) && std::ranges::none_of(op.inputs, isRestored))
            candidates.insert(id);
    }
    return candidates;
}
} // namespace

std::vector<OpId> tableInitialisersFor(const Model& model, const OpSet& ops)
{
    const SharedState used = sharedStateOf(model, ops);
    if (used.ops.empty() && used.labels.empty())
        return {};
    std::vector<OpId> initialisers = initialiserCandidates(model).ids();
    std::erase_if(initialisers, [&](OpId id) {
        return !sharedStateOf(model, walkBackward(model.top, {&id, 1}, {.control = true})).meets(used);
    });
    return initialisers;
}
} // namespace graft
