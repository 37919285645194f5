#include "model/steps/wiring/lasting_writes.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/graph/branches.h"
#include "model/graph/ends.h"
#include "model/graph/loop_frames.h"
#include "model/proto/containers.pb.h"
#include "model/state/resource_flow.h"

namespace graft {
namespace {
/// Nothing outside a loop or a branch can wait for an op inside.
void requireUnconditional(const Graph& graph, const std::vector<OpId>& writes)
{
    const LoopFrames frames(graph);
    const Branches branches(graph);
    for (const OpId id : writes)
        if (frames.outputFrame(id) != LoopFrames::root || branches.hold({id, controlPort}))
            throw Refusal(cat(graph.op(id).name,
                              " changes state that the targets read, and runs in a loop or on a branch "
                              "(keep that one's result too, or delete the write)"));
}
} // namespace

std::vector<OpId> writesOwedTo(const Model& model, std::vector<OpId> roots, const WalkLimits& limits)
{
    const Graph& graph = model.top;
    const std::string key = servingSignatureKey(model);
    if (key.empty())
        return {};
    std::vector<OpId> outputs;
    for (const End& output : signatureEnds(graph, model.meta->signature_def().at(key)).outputs)
        outputs.push_back(output.tensor.op);
    OpSet needed = walkBackward(graph, roots, limits);
    std::vector<OpId> others = walkBackward(graph, outputs, limits).ids();
    std::erase_if(others, [&](OpId id) { return needed.contains(id) || graph.op(id).effect() < Effect::Writes; });
    if (others.empty())
        return {};

    const ResourceFlow flow(model);

    std::vector<OpId> owed;
    while (true) {
        const Accesses used = flow.accessesOf(needed);
        const auto changesWhatIsRead = [&](const Accesses::value_type& each) {
            return each.second.writes && flow.resources()[each.first].kind != ResourceKind::StaticTable &&
                   used.contains(each.first) && used.at(each.first).reads;
        };
        const std::size_t before = owed.size();
        for (const OpId id : others)
            if (!needed.contains(id) && std::ranges::any_of(flow.accessesOf(OpSet(std::vector{id})), changesWhatIsRead))
                roots.push_back(owed.emplace_back(id));
        if (owed.size() == before)
            return owed;
        needed = walkBackward(graph, roots, limits);
    }
}

void waitForOwedWrites(PatchBuilder& patch, const std::vector<OpId>& roots, const WalkLimits& limits)
{
    patch.commit();
    const std::vector<OpId> writes = writesOwedTo(patch.model(), roots, limits);
    if (writes.empty())
        return;
    requireUnconditional(patch.graph(), writes);
    for (const OpId root : OpSet(roots).ids()) {
        const Graph& graph = patch.graph();
        Op moved = graph.op(root);
        if (moved.has(Trait::Feedable) || makesResource(moved))
            continue;
        const std::string name = std::exchange(moved.name, patch.freeName(moved.name + "/before_writes"));
        const OpId source = patch.add(std::move(moved));
        for (const Use& use : graph.uses(root))
            patch.setInput(use, {source, use.port});
        Op waiting = makeOp(name, graph.portCount(root) == 0 ? "NoOp" : "IdentityN");
        tf::AttrValue types;
        for (int port = 0; port < graph.portCount(root); ++port) {
            waiting.inputs.push_back({source, port});
            types.mutable_list()->add_type(baseType(graph.dtype({root, port})));
        }
        if (waiting.inputs.empty())
            waiting.addControlInput(source);
        else if (waiting.inputs.size() == 1)
            waiting = makeIdentity(name, {source, 0}, baseType(graph.dtype({root, 0})));
        else
            waiting.attrs.set("T", std::move(types));
        for (const OpId write : writes)
            waiting.addControlInput(write);
        patch.edit(root) = std::move(waiting);
        patch.commit();
    }
}
} // namespace graft
