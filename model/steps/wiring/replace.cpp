#include "model/steps/wiring/replace.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/graph/loop_frames.h"
#include "model/graph/names.h"
#include "model/steps/operands.h"
#include "model/steps/wiring/copying.h"
#include "model/walk/walk.h"

// The ops to copy are those that lie both behind an old tensor and before a target. A loop cannot be copied in part,
// and a TensorArray or Stack takes each write only once, so a copied op pulls in its whole loop and its per-run
// resource. That may put more ops between the tensors and the targets, so the two walks are repeated until nothing is
// added.

namespace graft {
namespace {
/// The op that makes the TensorArray or Stack which this op works on, or noOp. Such a resource lives for one run
/// and takes each write once, so the copy needs its own.
OpId perRunResource(const Graph& graph, OpId user)
{
    const Op& op = graph.op(user);
    if (!op.has(Trait::UsesPerRunResource) || op.inputs.empty())
        return noOp;
    OpId id = op.inputs[0].op;
    for (OpSet seen; seen.insert(id); id = graph.op(id).inputs[0].op) {
        const Op& source = graph.op(id);
        if (source.has(Trait::PerRunResource))
            return id;
        if (source.inputs.empty() ||
            !(isEnter(source) || isSwitch(source) || isIdentity(source) || source.type.starts_with("TensorArrayGrad")))
            break;
    }
    return noOp;
}

/// The ops between the old tensors and the targets, widened to whole loops and their per-run resources.
OpSet opsToCopy(const Graph& graph, const std::map<Tensor, Tensor>& replacements, const std::vector<Tensor>& targets)
{
    WalkLimits limits{.control = true};
    std::vector<OpId> seeds;
    for (const auto& [old, replacement] : replacements) {
        limits.stops.insert(old);
        for (const Use& use : graph.uses(old))
            seeds.push_back(use.op);
    }
    std::vector<OpId> roots;
    for (const Tensor target : targets)
        if (!replacements.contains(target))
            roots.push_back(target.op);

    const LoopFrames frames(graph);
    std::map<LoopFrames::FrameId, std::vector<OpId>> loops;
    for (const OpId id : graph.nodes())
        if (frames.outermostLoop(id) != LoopFrames::root)
            loops[frames.outermostLoop(id)].push_back(id);

    // Each round may pull in loops, which need more of the graph and feed more of it.
    for (OpSet pulled;;) {
        WalkLimits between = limits;
        between.within = walkBackward(graph, roots, limits);
        OpSet copied = walkForward(graph, seeds, between);
        const int before = pulled.size();
        const auto pull = [&](OpId id) {
            if (id == noOp || !pulled.insert(id))
                return;
            seeds.push_back(id);
            roots.push_back(id);
        };
        for (const OpId id : copied.ids()) {
            pull(perRunResource(graph, id));
            if (const auto loop = loops.extract(frames.outermostLoop(id)))
                std::ranges::for_each(loop.mapped(), pull);
        }
        if (pulled.size() == before)
            return copied;
    }
}

void replaceAsCopy(PatchBuilder& patch, const StepInput& input)
{
    const Graph& graph = patch.graph();
    const auto pairs = replacementPairs(graph, input);
    const std::map<Tensor, Tensor> replacements(pairs.begin(), pairs.end());
    const std::vector<Tensor> targets = resolveTensors(graph, input.all("--target"));
    const OpSet copied = opsToCopy(graph, replacements, targets);
    const bool connected = std::ranges::any_of(
        targets, [&](Tensor target) { return copied.contains(target.op) || replacements.contains(target); });
    if (!connected && !input.has("--if-connected"))
        throw Refusal(cat("no target depends on ",
                          join(pairs, " or ", [&](const auto& pair) { return tensorName(graph, pair.first); })),
                      {"let that pass with", {"--if-connected"}});

    std::vector<OpId> originals = copied.ids();
    const LoopFrames frames(graph);
    // Only a control edge can lead into a variable, and a copy would be another, uninitialised one.
    std::erase_if(originals, [&](OpId id) {
        return graph.op(id).kind != OpKind::Node ||
               (isVariable(graph.op(id)) && frames.outputFrame(id) == LoopFrames::root);
    });
    const CopyNaming naming{input.one("--scope"), input.one("--from-scope"), input.has("--reuse-scope")};
    const std::unordered_map<OpId, OpId> copies = copyOps(patch, originals, naming);
    const auto copyOf = [&](Tensor tensor) {
        return copies.contains(tensor.op) ? Tensor{copies.at(tensor.op), tensor.port} : tensor;
    };
    const auto mapped = [&](Tensor tensor) {
        const auto replaced = replacements.find(tensor);
        if (replaced == replacements.end())
            return copyOf(tensor);
        // Only the copy of a loop can feed the copy of that loop.
        return frames.outputFrame(replaced->second.op) == LoopFrames::root ? replaced->second
                                                                           : copyOf(replaced->second);
    };
    for (const auto& [original, copy] : copies)
        std::ranges::transform(graph.op(original).inputs, patch.edit(copy).inputs.begin(), mapped);
    for (const Tensor target : targets)
        patch.standsFor(target, mapped(target));
}
} // namespace

StepKind replaceStep()
{
    return {{"replace",
             "Copies the ops between the OLDs and the targets, reading the NEWs. The originals stay.",
             "replace images=augmented --target logits --scope again",
             {{"OLD=NEW", Arity::OneOrMore, "Pairs of tensors, all applied at once.", {}, Takes::TensorPair},
              {"--target", Arity::OneOrMore, "A tensor to compute anew.", "T", Takes::Tensor},
              {"--scope", Arity::Optional, "Put the copies in this scope.", "S"},
              {"--from-scope", Arity::Optional, "Take this scope off the copies' names.", "S"},
              {"--reuse-scope", Arity::Flag, "Enter the scope even if it is in use."},
              {"--if-connected", Arity::Flag, "Do nothing if no target depends on an OLD."}}},
            replaceAsCopy};
}
} // namespace graft
