#include "model/steps/expressions/leftovers.h"

#include "model/base/words.h"
#include "model/graph/ends.h"
#include "model/graph/names.h"
#include "model/graph/summary.h"
#include "model/proto/containers.pb.h"
#include "model/state/meta_references.h"
#include "model/steps/simplify/protection.h"

namespace graft {
OpSet opsNamedByMeta(const PatchBuilder& patch)
{
    OpSet named;
    if (!patch.model().meta || !patch.function().empty())
        return named;
    tf::MetaGraphDef meta = *patch.model().meta;
    mapMetaReferences(meta, [&](const MetaReference& reference) {
        const OpId id = patch.graph().find(splitPort(reference.name).first);
        if (id != noOp && reference.part.kind != MetaPart::Kind::Context)
            named.insert(id);
        return reference.name;
    });
    return named;
}

void removeLeftovers(PatchBuilder& patch, const Leftovers& leftovers)
{
    patch.commit();
    const Graph& graph = patch.graph();
    const OpSet named = opsNamedByMeta(patch);
    // A TensorFlow 2 function waits for all its reads of variables, which does not make them needed.
    const auto keepsAlive = [&](OpId id, const Use& use) {
        return !use.isControl() || patch.function().empty() || !graph.op(id).has(Trait::GivesVariableValue);
    };
    std::unordered_map<OpId, std::int64_t> usesLeft;
    const auto usesOf = [&](OpId id) -> std::int64_t& {
        const auto [entry, isNew] = usesLeft.try_emplace(id);
        if (isNew)
            entry->second = std::ranges::count_if(graph.uses(id), [&](const Use& use) { return keepsAlive(id, use); });
        return entry->second;
    };
    std::vector<OpId> pending = leftovers.replaced.ids();
    pending.insert(pending.end(), leftovers.inputs.begin(), leftovers.inputs.end());
    while (!pending.empty()) {
        const OpId id = pending.back();
        pending.pop_back();
        if (!graph.contains(id) || patch.isRemoved(id) || usesOf(id) > 0 || leftovers.kept.contains(id) ||
            named.contains(id))
            continue;
        const Op& op = graph.op(id);
        if (op.kind != OpKind::Node || op.has(Trait::Feedable) || isVariable(op) ||
            (!leftovers.replaced.contains(id) && !isPure(op) && !onlyObserves(op)))
            continue;
        for (const Tensor input : op.inputs) {
            usesOf(input.op) -= keepsAlive(input.op, {id, 0, input.port}) ? 1 : 0;
            if (!input.isControl() || leftovers.replaced.contains(input.op))
                pending.push_back(input.op);
        }
        patch.remove(id);
    }
    patch.commit();
}

void redirectSignatureOutputs(PatchBuilder& patch, const std::map<Tensor, Tensor>& moves)
{
    patch.commit();
    const Graph& graph = patch.graph();
    for (const std::string& key : patch.function().empty() && !moves.empty() ? signatureKeys(patch.model()) : Words()) {
        for (const End& output : signatureEnds(graph, patch.model().meta->signature_def().at(key)).outputs) {
            const auto move = moves.find(output.tensor);
            if (move == moves.end())
                continue;
            auto& outputs = *patch.editMeta().mutable_signature_def()->at(key).mutable_outputs();
            if (outputs.contains(output.key) && outputs.at(output.key).has_name())
                outputs.at(output.key).set_name(tensorName(graph, move->second));
        }
    }
}

void dropCustomGradient(PatchBuilder& patch, OpId id)
{
    constexpr const char* key = "_gradient_op_type";
    for (const Use& use : patch.graph().uses(id))
        if (const Op& reader = patch.op(use.op);
            reader.type == "IdentityN" && reader.attrs.contains(key) && use.slot == 0)
            patch.edit(use.op).attrs.erase(key);
}
} // namespace graft
