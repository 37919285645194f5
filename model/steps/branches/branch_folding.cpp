#include "model/steps/branches/branch_folding.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/edit/rewriter.h"
#include "model/graph/branches.h"
#include "model/steps/branches/select_folding.h"
#include "model/values/tensor_text.h"

#include <algorithm>

// BranchAnalysis says which ops can never run and which Switches, Ifs and Cases are decided. Dead ops go. A decided
// Switch gives way to its input, a Merge keeps its live inputs, and an If becomes a call of the branch that it takes.
// Control edges need the most care: they are what ties a constant to a branch or a loop frame.

namespace graft {
namespace {
const tf::NameAttrList& takenBranch(const Op& op, double selector)
{
    if (op.has(Trait::If))
        return op.attr(selector != 0 ? "then_branch" : "else_branch").func();
    const auto& branches = op.attr("branches").list().func();
    if (branches.empty())
        throw Refusal(cat(op.name, " has no branches"));
    // An index out of range takes the last.
    return branches[selector >= 0 && selector < branches.size() ? static_cast<int>(selector) : branches.size() - 1];
}

class BranchFolder {
public:
    BranchFolder(PatchBuilder& patch, const BranchAnalysis& analysis)
        : m_rewriter(patch)
        , m_graph(patch.graph())
        , m_analysis(analysis)
        , m_branches(m_graph)
    {
    }

    void fold()
    {
        for (const OpId id : m_analysis.order()) {
            if (m_analysis.isDead(id))
                m_rewriter.remove(id);
            else if (isSwitch(m_graph.op(id)) && m_analysis.decision(id))
                foldSwitch(id);
        }
        // Only now, since a Merge's back edge comes from later in the order.
        for (const OpId id : m_analysis.order())
            if (!m_analysis.isDead(id) && isMerge(m_graph.op(id)))
                replaceValueIndex(id);
        for (const OpId id : m_graph.ops())
            if (m_rewriter.contains(id))
                rewire(id);
        for (auto& [id, inputs] : m_added) {
            std::ranges::transform(inputs, inputs.begin(), [this](Tensor input) { return standIn(input); });
            m_rewriter.setInputs(id, inputs);
        }
        m_rewriter.commit();
    }

private:
    [[nodiscard]] Tensor standIn(Tensor tensor) const
    {
        const auto found = m_standIns.find(tensor);
        return found == m_standIns.end() ? tensor : found->second;
    }

    [[nodiscard]] std::vector<Tensor> liveInputs(OpId id) const
    {
        std::vector<Tensor> inputs;
        for (const Tensor input : m_graph.op(id).inputs) {
            if (m_analysis.isDead(input) && !input.isControl() && m_graph.op(id).kind == OpKind::Result)
                throw Refusal(cat("the result ", m_graph.op(id).name, " would lie on a dead branch"));
            if (!m_analysis.isDead(input) && !m_analysis.isIdle(input))
                inputs.push_back(standIn(input));
        }
        return inputs;
    }

    /// Where the predicate may itself be dead, what it decided must still wait for it.
    void dropPredicate(OpId id, std::vector<Tensor>& inputs, int slot)
    {
        const Tensor predicate = inputs[slot];
        inputs.erase(inputs.begin() + slot);
        if (!m_analysis.decision(id)->guarded || std::ranges::count(inputs, predicate) > 0)
            return;
        inputs.push_back({m_rewriter.pivotOf(predicate), controlPort});
    }

    void foldSwitch(OpId id)
    {
        const Op& op = m_graph.op(id);
        std::vector<Tensor> inputs = liveInputs(id);
        dropPredicate(id, inputs, 1);
        Tensor taken = inputs[0];
        if (inputs.size() > 1 || std::ranges::any_of(m_graph.uses(id), &Use::isControl)) {
            Op identity = makeOp(op.name + "/taken", op.has(Trait::KeepsRef) ? "RefIdentity" : "Identity");
            identity.attrs.set("T", op.attr("T"));
            taken = {m_rewriter.add(std::move(identity), id), 0};
            m_added[taken.op] = std::move(inputs);
            m_standIns[{id, controlPort}] = {taken.op, controlPort};
        }
        const Tensor live{id, m_analysis.decision(id)->selector() != 0 ? 1 : 0};
        m_standIns[live] = taken;
        m_rewriter.patch().forwardReferences(live, taken);
        m_rewriter.remove(id);
    }

    /// A Merge's second output tells which input it took, and that numbering is about to change.
    void replaceValueIndex(OpId id)
    {
        const Op& op = m_graph.op(id);
        const std::vector<Tensor> inputs = op.dataInputs();
        const auto isLive = [this](Tensor input) { return !m_analysis.isDead(input); };
        const auto live = std::ranges::count_if(inputs, isLive);
        if (live == std::ssize(inputs) || m_graph.uses(Tensor{id, 1}).empty())
            return;
        if (live > 1)
            throw Refusal(
                cat("another op reads the value_index of the Merge ", op.name, ", and that number would change"));
        const auto index = std::ranges::find_if(inputs, isLive) - inputs.begin();
        Op constant = makeConst(op.name + "/value_index", parseTensor(cat(index), tf::DT_INT32));
        constant.addControlInput(id);
        m_standIns[{id, 1}] = {m_rewriter.add(std::move(constant), id), 0};
    }

    void rewire(OpId id)
    {
        const Op& before = m_graph.op(id);
        const bool isDecided = isIfOrCase(before) && m_analysis.decision(id);
        std::vector<Tensor> inputs = liveInputs(id);
        if (isDecided)
            dropPredicate(id, inputs, 0);
        if (inputs == before.inputs)
            return;
        Op op = before;
        op.inputs = std::move(inputs);
        if (isDecided)
            turnIntoCall(op, takenBranch(before, *m_analysis.decision(id)->selector()));
        else if (isMerge(op) && op.dataInputs().size() < before.dataInputs().size())
            narrowMerge(op, before);
        m_rewriter.removeWaits(id);
        m_rewriter.replace(id, std::move(op));
    }

    void narrowMerge(Op& op, const Op& before) const
    {
        op.attrs.set("N", intAttr(std::ssize(op.dataInputs())));
        // A Merge runs even if a control input is dead, and an Identity would not.
        const auto mayBeDead = [&](Tensor input) {
            return input.isControl() && !m_analysis.isDead(input) && m_branches.hold(input);
        };
        if (op.dataInputs().size() > 1 || std::ranges::any_of(before.inputs, mayBeDead))
            return;
        op.setType(op.type == "RefMerge" ? "RefIdentity" : "Identity");
        op.attrs.erase("N");
    }

    static void turnIntoCall(Op& op, const tf::NameAttrList& branch)
    {
        tf::AttrValue callee;
        *callee.mutable_func() = branch;
        op.setType(op.type.starts_with("Stateless") ? "PartitionedCall" : "StatefulPartitionedCall");
        op.attrs.set("f", std::move(callee));
        for (const char* key : {"Tcond", "then_branch", "else_branch", "branches", "output_shapes",
                                "_lower_using_switch_merge", "_read_only_resource_inputs"})
            op.attrs.erase(key);
    }

    Rewriter m_rewriter;
    const Graph& m_graph;
    const BranchAnalysis& m_analysis;
    Branches m_branches;
    std::map<Tensor, Tensor> m_standIns;
    /// New ops, with inputs that may yet get a stand-in.
    std::map<OpId, std::vector<Tensor>> m_added;
};
} // namespace

bool foldBranches(PatchBuilder& patch, const KnownValues& values, const BranchOptions& options)
{
    const Graph before = patch.graph();
    const BranchAnalysis analysis(before, values, options);
    BranchFolder(patch, analysis).fold();
    const bool hasResolved =
        foldSelects(patch, analysis, options) ||
        std::ranges::any_of(analysis.order(), [&](OpId id) { return analysis.decision(id) != nullptr; });

    // What only carried the value to the resolved ops goes too, consumers first.
    const Graph& graph = patch.graph();
    for (auto id = analysis.order().rbegin(); id != analysis.order().rend(); ++id) {
        if (values.contains(*id) || options.kept.contains(*id) || !graph.contains(*id) || !analysis.known({*id, 0}) ||
            isMerge(before.op(*id)))
            continue;
        if ((isBranchPivot(before, *id) || !before.uses(*id).empty()) &&
            std::ranges::all_of(graph.uses(*id), [&](const Use& use) { return patch.isRemoved(use.op); }))
            patch.remove(*id);
    }
    patch.commit();
    return hasResolved;
}
} // namespace graft
