#include "model/edit/held_outputs.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/edit/name_changes.h"
#include "model/graph/ends.h"
#include "model/graph/likely_results.h"
#include "model/graph/names.h"

namespace graft {
namespace {
HeldOutputs outputsSoFar(const PatchBuilder& patch)
{
    if (patch.model().outputs)
        return *patch.model().outputs;
    HeldOutputs guessed{.tensors = {}, .start = patch.original().top};
    for (const End& output : endsOf(patch.original()).outputs)
        guessed.tensors.push_back(output.tensor);
    return guessed;
}

/// Ops that steps added, and that are unread now for another reason than that they are a new result.
std::vector<OpId> newScraps(const PatchBuilder& patch, const GraphEdits& edits, bool joinsModel)
{
    const Graph& graph = patch.model().top;
    const OpSet likely(joinsModel ? likelyResults(graph, rolesOf(graph)) : std::vector<OpId>());
    std::vector<OpId> scraps;
    for (const auto& [id, before] : edits.before) {
        if (!before && (patch.keepsShapes() || (joinsModel && !likely.contains(id))))
            scraps.push_back(id);
        if (before && (!graph.contains(id) || graph.op(id).inputs != before->inputs))
            std::ranges::transform(before->inputs, std::back_inserter(scraps), &Tensor::op);
    }
    const OpId firstAdded = patch.model().outputs->start.idLimit();
    std::erase_if(scraps, [&](OpId id) { return id < firstAdded || !graph.contains(id) || !graph.uses(id).empty(); });
    return scraps;
}
} // namespace

void chooseOutputs(PatchBuilder& patch, std::vector<Tensor> tensors)
{
    for (const Tensor tensor : tensors)
        if (const Op& op = patch.model().top.op(tensor.op); op.kind == OpKind::Missing)
            throw Refusal(cat("there is no op named ", op.name, ", though an input names it"));
    patch.setOutputs({std::move(tensors), true, patch.model().top});
}

void settleOutputs(PatchBuilder& patch)
{
    if (!servingSignatureKey(patch.model()).empty())
        return;
    HeldOutputs outputs = outputsSoFar(patch);
    for (const OpId id : addedOutputs(patch.model()))
        outputs.tensors.push_back({id, 0});
    patch.setOutputs({std::move(outputs.tensors), outputs.areChosen, patch.model().top});
}

void redirectHeldOutputs(PatchBuilder& patch, const std::map<Tensor, Tensor>& moves)
{
    if (!servingSignatureKey(patch.model()).empty())
        return;
    HeldOutputs outputs = outputsSoFar(patch);
    for (Tensor& tensor : outputs.tensors)
        tensor = moves.contains(tensor) ? moves.at(tensor) : tensor;
    patch.setOutputs(std::move(outputs));
}

void followOutputs(PatchBuilder& patch)
{
    const Model& model = patch.model();
    const auto edits = patch.edits().find({});
    if (edits == patch.edits().end() || (!model.outputs && !servingSignatureKey(model).empty()))
        return;
    if (!model.outputs)
        patch.setOutputs(outputsSoFar(patch));
    const Graph& graph = model.top;
    const Graph& before = patch.original().top;
    const bool joinsModel = model.sources != patch.original().sources;
    std::optional<NameChanges> names;
    std::vector<Tensor> tensors;
    for (Tensor tensor : model.outputs->tensors) {
        if (!graph.contains(tensor.op) && before.contains(tensor.op)) {
            const std::string heir =
                (names ? *names : names.emplace(graph, edits->second)).reference(tensorName(before, tensor));
            const auto [name, port] = splitPort(heir);
            tensor = {graph.find(name), port.value_or(0)};
        }
        const bool feedsJoined = joinsModel && graph.contains(tensor.op) && before.contains(tensor.op) &&
                                 graph.uses(tensor).size() > before.uses(tensor).size();
        if (graph.contains(tensor.op) && !feedsJoined)
            tensors.push_back(tensor);
    }
    const std::vector<OpId> scraps = newScraps(patch, edits->second, joinsModel);
    if (tensors == model.outputs->tensors && scraps.empty())
        return;
    HeldOutputs outputs = *model.outputs;
    outputs.tensors = std::move(tensors);
    for (const OpId id : scraps)
        outputs.ignored.insert(id);
    patch.setOutputs(std::move(outputs));
}
} // namespace graft
