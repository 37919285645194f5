#include "model/steps/wiring/reroute.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/graph/names.h"
#include "model/steps/operands.h"
#include "model/walk/walk.h"

namespace graft {
namespace {
/// The ops that must run before this one in the same iteration. They cannot read it without making a cycle.
OpSet neededBy(const Graph& graph, OpId op)
{
    OpSet needed;
    needed.insert(op);
    for (std::vector<OpId> pending{op}; !pending.empty();) {
        const OpId id = pending.back();
        pending.pop_back();
        for (const Tensor input : graph.op(id).inputs)
            if (!isBackEdge(graph, input, id) && needed.insert(input.op))
                pending.push_back(input.op);
    }
    return needed;
}

void reroute(PatchBuilder& patch, const StepInput& input)
{
    const Graph& graph = patch.graph();
    const OpSet only(resolveOps(graph, input.all("--only")));
    OpSet rerouted;
    for (const auto& [old, replacement] : replacementPairs(graph, input)) {
        if (old == replacement)
            continue;
        const OpSet needed = neededBy(graph, replacement.op);
        std::vector<OpId> kept;
        bool changed = false;
        for (const Use& use : graph.uses(old)) {
            if (!only.empty() && !only.contains(use.op))
                continue;
            if (needed.contains(use.op) && !isBackEdge(graph, replacement, use.op)) {
                kept.push_back(use.op);
            } else {
                patch.setInput(use, replacement);
                rerouted.insert(use.op);
                changed = true;
            }
        }
        const std::string name = tensorName(graph, old);
        if (!kept.empty() && (!changed || !only.empty()))
            throw Refusal(cat("that would make a cycle: ", tensorName(graph, replacement), " itself needs ",
                              listSome(opNames(graph, kept)), ", which reads ", name));
        if (!changed && only.empty())
            patch.warn(cat("no op reads ", name, ", so nothing was rerouted"));
    }
    for (const OpId id : only.ids())
        if (!rerouted.contains(id))
            throw Refusal(cat(opName(graph, id), " reads none of the old tensors"));
}
} // namespace

StepKind rerouteStep()
{
    return {{"reroute",
             "In place: OLD's consumers read NEW. Ops that NEW itself needs keep OLD.",
             "reroute dropout/mul=fc1/Relu",
             {{"OLD=NEW", Arity::OneOrMore, "Pairs of tensors, all applied at once.", {}, Takes::TensorPair},
              {"--only", Arity::Any, "Change only this consumer.", "OP", Takes::Op}}},
            reroute};
}
} // namespace graft
