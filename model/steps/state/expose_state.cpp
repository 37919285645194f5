#include "model/steps/state/expose_state.h"

#include "model/base/text.h"
#include "model/edit/rewriter.h"
#include "model/edit/signatures.h"
#include "model/graph/branches.h"
#include "model/graph/calls.h"
#include "model/graph/ports.h"
#include "model/proto/containers.pb.h"
#include "model/state/model_state.h"
#include "model/state/name_lookup.h"
#include "model/state/serving.h"
#include "model/steps/calls/inline.h"
#include "model/walk/walk.h"

// Once the signature's calls are inlined, its reads and writes of a variable lie in one graph. Each write then turns
// into the op that computes the new value, and each read takes the value of the last write that it runs after.

namespace graft {
namespace {
/// In file order.
std::vector<ResourceId> stateOfSignature(const Model& model, const ResourceFlow& flow)
{
    std::vector<ResourceId> state;
    for (const auto& [id, access] : flow.accessesOf(servedOps(model)))
        if (flow.resources()[id].kind == ResourceKind::Variable && access.reads && access.writes)
            state.push_back(id);
    std::ranges::sort(state, {}, [&](ResourceId id) { return flow.resources()[id].handle; });
    return state;
}

void inlineCallsWithState(PatchBuilder& patch, const StepInput& /*input*/)
{
    const Model& model = patch.original();
    const std::string key = chosenSignature(model, {});
    if (stateOfSignature(model, ResourceFlow(model)).empty())
        throw Refusal(cat("signature ", key, " keeps no state: it writes to no variable that it reads"));
    Inliner inliner(patch);
    std::ignore = inlineRepeatedly(patch, inliner, servedOps(model).ids(), {});
    inliner.removeInlinedFunctions();
}

class StateExposer {
public:
    explicit StateExposer(PatchBuilder& patch)
        : m_model(patch.original())
        , m_graph(m_model.top)
        , m_state(m_model)
        , m_served(servedOps(m_model))
        , m_order(topologicalOrder(m_graph))
        , m_branches(m_graph)
        , m_frames(m_graph)
        , m_rewriter(patch)
    {
    }

    void run()
    {
        PatchBuilder& patch = m_rewriter.patch();
        const std::string key = servingSignatureKey(m_model);
        tf::SignatureDef signature = m_model.meta->signature_def().at(key);
        std::vector<std::tuple<Tensor, Tensor, Shape>> ends;
        for (const ResourceId id : stateOfSignature(m_model, m_state.flow())) {
            const Op& variable = *m_state.resources()[id].maker;
            const Shape shape = shapeFromProto(variable.attr("shape").shape());
            const std::string name = cat("state_", ends.size());
            if (signature.inputs().contains(name) || signature.outputs().contains("next_" + name))
                throw Refusal(cat("signature ", key, " already has the key ", name, " or next_", name),
                              {"free it with", {"rename-key"}, Remedy::Kind::Step});
            const DType type = variable.attr("dtype").type();
            const Tensor given{m_rewriter.add(makePlaceholder(name, type, shape), noOp), 0};
            const Tensor last = replaceAccesses(id, given);
            ends.emplace_back(given, Tensor{m_rewriter.add(makeIdentity("next_" + name, last, type), noOp), 0}, shape);
            patch.sumUp(cat(name, " stands for ", m_state.describe(id)));
        }
        m_rewriter.commit();
        for (int number = 0; const auto& [given, next, shape] : ends) {
            (*signature.mutable_inputs())[cat("state_", number)] = tensorInfoOf(patch.graph(), given, shape);
            (*signature.mutable_outputs())[cat("next_state_", number++)] = tensorInfoOf(patch.graph(), next, shape);
        }
        patch.editMeta().mutable_signature_def()->at(key) = std::move(signature);
    }

private:
    /// Returns the value that the variable has after the last write.
    Tensor replaceAccesses(ResourceId variable, Tensor given)
    {
        // Each write so far, with the ops that run after it.
        std::vector<std::pair<OpId, OpSet>> writes;
        const auto valueAt = [&](OpId id) {
            const auto last = std::ranges::find_if(writes.rbegin(), writes.rend(),
                                                   [&](const auto& write) { return write.second.contains(id); });
            return last == writes.rend() ? given : Tensor{last->first, 0};
        };
        for (const OpId id : m_order) {
            const Op& op = m_graph.op(id);
            for (int slot = 0; m_served.contains(id) && slot < std::ssize(op.inputs); ++slot) {
                if (op.inputs[slot].isControl() || m_state.flow().carriedBy(op.inputs[slot]) != variable)
                    continue;
                const Tensor value = valueAt(id);
                if (!takesHandle(m_graph, {id, slot, op.inputs[slot].port})) {
                    m_rewriter.setInput(id, slot, value);
                    continue;
                }
                const bool isWrite = op.has(Trait::WritesVariable);
                if (m_branches.hold({id, controlPort}) || m_frames.inputFrame(id) != LoopFrames::root ||
                    (isWrite && !writes.empty() && value.op != writes.back().first))
                    throw Refusal(cat(op.name, " uses ", m_state.describe(variable),
                                      " on a branch, in a loop or in no fixed order"));
                m_rewriter.replace(id, byValue(op, variable, value));
                if (isWrite)
                    writes.emplace_back(id, walkForward(m_graph, {&id, 1}, {.control = true}));
            }
        }
        return writes.empty() ? given : Tensor{writes.back().first, 0};
    }

    /// An op that gives what this one reads, or what it leaves in the variable.
    Op byValue(const Op& op, ResourceId variable, Tensor value) const
    {
        const DType type = m_rewriter.dtype(value);
        if (op.has(Trait::GivesVariableValue))
            return makeIdentity({}, value, type);
        const bool adds = op.is({"AssignAdd", "AssignAddVariableOp"});
        if (op.dataInputs().size() != 2 ||
            (!adds && !op.has(Trait::AssignsVariable) && !op.is({"AssignSub", "AssignSubVariableOp"})))
            throw Refusal(cat(op.name, " is ", withArticle(op.type), " that needs ", m_state.describe(variable),
                              " itself, not its value"));
        const Tensor operand = m_rewriter.inputs(m_graph.find(op.name))[1];
        Op made = op.has(Trait::AssignsVariable) ? makeIdentity({}, operand, type)
                                                 : makeOp({}, adds ? "AddV2" : "Sub", {value, operand});
        made.attrs.set("T", typeAttr(type));
        return made;
    }

    const Model& m_model;
    const Graph& m_graph;
    ModelState m_state;
    OpSet m_served;
    std::vector<OpId> m_order;
    Branches m_branches;
    LoopFrames m_frames;
    Rewriter m_rewriter;
};
} // namespace

StepKind exposeStateStep()
{
    return {{"expose-state",
             "Turns what the model remembers between calls into inputs state_N and outputs next_state_N.",
             "expose-state",
             {}},
            inlineCallsWithState,
            WorksIn::TopLevel,
            {[](PatchBuilder& patch, const StepInput& /*input*/) { StateExposer(patch).run(); }}};
}
} // namespace graft
