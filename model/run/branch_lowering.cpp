#include "model/run/branch_lowering.h"

#include "model/base/text.h"
#include "model/graph/calls.h"
#include "model/graph/ports.h"
#include "model/values/tensor_text.h"

// Each branch gets a pivot, which is alive only if that branch is taken. Its call waits for the pivot, so the other
// calls are dead, and a Merge for each result passes on the one that is not.

namespace graft {
namespace {
class BranchLowering {
public:
    BranchLowering(PatchBuilder& patch, OpId id) : m_patch(patch), m_id(id), m_op(patch.op(id)) {}

    std::vector<OpId> run()
    {
        const std::vector<Callee> callees = calleesOf(m_patch.original(), m_op);
        const std::vector<Tensor> pivots = m_op.has(Trait::If) ? pivotsOfIf() : pivotsOfCase(std::ssize(callees));
        std::vector<OpId> calls;
        std::vector<Tensor> finished;
        for (std::size_t branch = 0; branch < callees.size(); ++branch) {
            calls.push_back(addCall(callees[branch], pivots[branch].op));
            finished.push_back(add("Identity", {pivots[branch], {calls.back(), controlPort}}, tf::DT_BOOL));
        }
        Op results = makeOp(m_op.name, outputTypes().list().type().empty() ? "NoOp" : "IdentityN");
        for (int port = 0; port < outputTypes().list().type_size(); ++port) {
            std::vector<Tensor> alternatives(calls.size());
            std::ranges::transform(calls, alternatives.begin(), [&](OpId call) { return Tensor{call, port}; });
            results.inputs.push_back(addMerge(std::move(alternatives), outputTypes().list().type(port)));
            results.attrs.set("T", outputTypes());
        }
        results.addControlInput(addMerge(std::move(finished), tf::DT_BOOL).op);
        m_patch.edit(m_id) = std::move(results);
        return calls;
    }

private:
    [[nodiscard]] const tf::AttrValue& outputTypes() const { return m_op.attr("Tout"); }

    Tensor add(const char* type, std::vector<Tensor> inputs, DType dtype, const char* typeKey = "T")
    {
        Op op = makeOp(m_patch.freeName(cat(m_op.name, '/', type)), type, std::move(inputs));
        op.attrs.set(typeKey, typeAttr(baseType(dtype)));
        return {m_patch.add(std::move(op)), 0};
    }

    Tensor addMerge(std::vector<Tensor> inputs, DType type)
    {
        const Tensor merge = add("Merge", std::move(inputs), type);
        m_patch.edit(merge.op).attrs.set("N", intAttr(std::ssize(m_patch.op(merge.op).inputs)));
        return merge;
    }

    /// The first input, once the op's control inputs are done.
    Tensor selector()
    {
        std::vector<Tensor> inputs{m_op.inputs[0]};
        for (const OpId id : m_op.controlInputs())
            inputs.push_back({id, controlPort});
        return add("Identity", std::move(inputs), inputType(m_op, 0));
    }

    /// Tensors that are alive only if the condition holds, and only if it does not.
    std::pair<Tensor, Tensor> fork(Tensor condition)
    {
        const OpId split = add("Switch", {condition, condition}, tf::DT_BOOL).op;
        return {add("Identity", {{split, 1}}, tf::DT_BOOL), add("Identity", {{split, 0}}, tf::DT_BOOL)};
    }

    std::vector<Tensor> pivotsOfIf()
    {
        const auto [taken, passed] = fork(add("ToBool", {selector()}, inputType(m_op, 0)));
        return {taken, passed};
    }

    /// A chain of tests, so that the last branch takes every index that is out of range.
    std::vector<Tensor> pivotsOfCase(int count)
    {
        const Tensor index = selector();
        const auto constant = [&](const std::string& value, OpId after) {
            Op op = makeConst(m_patch.freeName(m_op.name + "/Const"), parseTensor(value));
            op.addControlInput(after);
            return Tensor{m_patch.add(std::move(op)), 0};
        };
        std::vector<Tensor> pivots{constant("true", index.op)};
        for (int branch = 0; branch + 1 < count; ++branch) {
            const auto [taken, passed] =
                fork(add("Equal", {index, constant(cat(branch), pivots.back().op)}, tf::DT_INT32));
            pivots.back() = taken;
            pivots.push_back(passed);
        }
        return pivots;
    }

    OpId addCall(const Callee& callee, OpId pivot)
    {
        Op call = makeOp(m_patch.freeName(cat(m_op.name, '/', m_op.has(Trait::If) ? callee.label : "branch")),
                         "StatefulPartitionedCall");
        const std::vector<Tensor> inputs = m_op.dataInputs();
        for (int slot = 1; slot < std::ssize(inputs); ++slot) {
            const DType type = baseType(inputType(m_op, slot));
            Tensor input = inputs[slot];
            // A branch need not fit the shapes for which it is not taken, so the importer must not see them.
            if (type != tf::DT_RESOURCE && type != tf::DT_VARIANT) {
                input = add("PlaceholderWithDefault", {input}, type, "dtype");
                m_patch.edit(input.op).attrs.set("shape", shapeAttr({}));
            }
            call.inputs.push_back(input);
        }
        call.addControlInput(pivot);
        const tf::AttrValue& named = m_op.attr(callee.attr);
        tf::AttrValue function;
        *function.mutable_func() = callee.item ? named.list().func(*callee.item) : named.func();
        call.attrs.set("f", std::move(function));
        call.attrs.set("Tin", m_op.attr("Tin"));
        call.attrs.set("Tout", outputTypes());
        return m_patch.add(std::move(call));
    }

    PatchBuilder& m_patch;
    OpId m_id;
    Op m_op;
};
} // namespace

bool canLowerBranches(const Model& model, const Op& op)
{
    if ((!op.has(Trait::If) && !op.has(Trait::Case)) || inputCount(op) != std::ssize(op.dataInputs()) ||
        !op.attrs.contains("Tin") || !op.attrs.contains("Tout"))
        return false;
    const std::size_t found = calleesOf(model, op).size();
    return found == decodeCall(model, op).callees.size() && (op.has(Trait::If) ? found == 2 : found > 0);
}

std::vector<OpId> lowerBranches(PatchBuilder& patch, OpId id)
{
    return BranchLowering(patch, id).run();
}
} // namespace graft
