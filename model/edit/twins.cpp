#include "model/edit/twins.h"

#include "model/edit/pruning.h"
#include "model/graph/summary.h"
#include "model/proto/containers.pb.h"
#include "model/state/same_computation.h"
#include "model/state/serving.h"
#include "model/walk/walk.h"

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
    OpSet former;
    for (const std::string& key : followers) {
        const Ends ends = computationOf(before, key).ends;
        former = unionOf(std::move(former), opsBehind(before.top, ends));
        for (const End& input : ends.inputs)
            former.insert(input.tensor.op);
    }
    removeWhereUnused(patch, former);
}

/// Takes the key, and those that compute the same, out of the candidates.
Words takeTwins(const Model& model, const std::string& key, Words& candidates)
{
    const Computation own = computationOf(model, key);
    const auto twins = std::ranges::stable_partition(candidates, [&](const std::string& other) {
        return other != key && !sameComputation(own, computationOf(model, other), Depth::Functions);
    });
    Words taken(twins.begin(), twins.end());
    candidates.erase(twins.begin(), twins.end());
    return taken;
}
} // namespace

std::vector<std::string> twinsOf(const Model& model, const std::string& key)
{
    Words keys = model.meta && model.meta->has_object_graph_def() ? signatureKeys(model) : Words();
    Words twins = std::ranges::count(keys, key) > 0 ? takeTwins(model, key, keys) : Words();
    std::erase(twins, key);
    return twins;
}

void keepTwinsAlike(PatchBuilder& patch)
{
    patch.commit();
    if (!patch.original().meta || !patch.original().meta->has_object_graph_def() ||
        signatureKeys(patch.original()).size() < 2)
        return;
    std::map<std::size_t, Words> alike;
    for (const std::string& key : signatureKeys(patch.original()))
        alike[fingerprintOf(computationOf(patch.original(), key))].push_back(key);
    for (auto& [fingerprint, keys] : alike)
        while (keys.size() > 1)
            if (const Words twins = takeTwins(patch.original(), std::string(keys[0]), keys); twins.size() > 1)
                alignTwins(patch, twins);
}
} // namespace graft
