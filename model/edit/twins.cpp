#include "model/edit/twins.h"

#include "model/edit/pruning.h"
#include "model/graph/summary.h"
#include "model/proto/containers.pb.h"
#include "model/state/same_computation.h"
#include "model/state/serving.h"

namespace graft {
namespace {
Computation computationOf(const Model& model, const std::string& key)
{
    return {model, signatureEnds(model.top, model.meta->signature_def().at(key))};
}

void alignTwins(PatchBuilder& patch, const std::vector<std::string>& keys)
{
    const Model& before = patch.original();
    std::vector<std::string> changed;
    std::vector<std::string> unchanged;
    std::vector<std::string> followers;
    for (const std::string& key : keys) {
        if (!patch.model().meta->signature_def().contains(key))
            followers.push_back(key);
        else if (sameComputation(computationOf(before, key), computationOf(patch.model(), key), Depth::Functions))
            unchanged.push_back(key);
        else
            changed.push_back(key);
    }
    if (!changed.empty())
        followers.insert(followers.end(), unchanged.begin(), unchanged.end());
    if (followers.empty() || (changed.empty() && unchanged.empty()))
        return;

    auto& signatures = *patch.editMeta().mutable_signature_def();
    const tf::SignatureDef leader = signatures.at(changed.empty() ? unchanged[0] : changed[0]);
    for (const std::string& key : followers)
        signatures[key] = leader;
    for (const std::string& key : followers) {
        const Ends ends = computationOf(before, key).ends;
        OpSet former = opsBehind(before.top, ends);
        for (const End& input : ends.inputs)
            former.insert(input.tensor.op);
        removeWhereUnused(patch, former);
    }
}
} // namespace

std::vector<std::string> twinsOf(const Model& model, const std::string& key)
{
    std::vector<std::string> twins =
        model.meta && model.meta->has_object_graph_def() ? signatureKeys(model) : std::vector<std::string>();
    if (std::erase(twins, key) == 0)
        return {};
    const Computation own = computationOf(model, key);
    std::erase_if(twins, [&](const std::string& other) {
        return !sameComputation(own, computationOf(model, other), Depth::Functions);
    });
    return twins;
}

void keepTwinsAlike(PatchBuilder& patch)
{
    patch.commit();
    if (!patch.original().meta || !patch.original().meta->has_object_graph_def())
        return;
    std::set<std::string> seen;
    for (const std::string& key : signatureKeys(patch.original())) {
        std::vector<std::string> twins =
            seen.contains(key) ? std::vector<std::string>() : twinsOf(patch.original(), key);
        if (twins.empty())
            continue;
        twins.insert(twins.begin(), key);
        seen.insert(twins.begin(), twins.end());
        alignTwins(patch, twins);
    }
}
} // namespace graft
