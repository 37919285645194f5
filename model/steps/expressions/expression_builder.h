#pragma once
#include "model/edit/patch_builder.h"
#include "model/graph/branches.h"
#include "model/graph/loop_frames.h"
#include "model/pattern/pattern.h"

namespace graft {
/// Where new ops go, and what they must run after.
struct ExpressionPlace {
    /// They are named after this op, and take its device.
    OpId beside = noOp;
    /// The tensors that the names of the expression stand for.
    std::vector<Tensor> bindings;
    /// What the ops read that the new ones replace. The result is alive only if each of these is.
    std::vector<Tensor> formerInputs = {};
    std::set<OpId> waits = {};
    /// For literals whose dtype nothing else settles.
    DType resultType = tf::DT_INVALID;
};

/// Adds the ops of expressions to the patch's graph. It surveys that once, and is good until the next commit.
class ExpressionBuilder {
public:
    explicit ExpressionBuilder(PatchBuilder& patch);

    /// The op that gives the expression's value at port 0. It is not added, but all that it reads is.
    /// Throws a Refusal for an op that does not exist, or does not take its inputs.
    [[nodiscard]] Op build(const Pattern& expression, ExpressionPlace place);
    /// The same, with that op added under a free name.
    Tensor add(const Pattern& expression, ExpressionPlace place);
    /// Gives an op its data inputs, of which some may be literals, and the attrs that follow from them.
    void connect(Op& op, std::span<const Term> inputs, std::vector<Tensor> bindings);

private:
    using Bindings = std::vector<Tensor>;

    void begin(std::string stem, std::string device, ExpressionPlace place);
    [[nodiscard]] Op opFor(const Term& term, Bindings& bindings, DType wanted);
    Tensor tensorFor(const Term& term, Bindings& bindings, DType wanted);
    void connect(Op& op, std::span<const Term> inputs, Bindings& bindings, DType wanted);
    [[nodiscard]] Bindings argumentsOf(const Term& form, Bindings& bindings, DType wanted);
    Tensor addOp(Op op, int port);
    void addWaits(Op& op, bool isLast);
    void dependOn(Op& op, Tensor tensor);
    [[nodiscard]] DType dtypeOf(Tensor tensor) const;

    PatchBuilder& m_patch;
    LoopFrames m_frames;
    Branches m_branches;
    OpSet m_added;
    std::map<Tensor, OpId> m_pivots;

    /// Of the expression that is being built.
    std::string m_stem;
    std::string m_device;
    ExpressionPlace m_place;
    std::set<Tensor> m_read;
};

/// Throws a Refusal with the nearest names if the model knows no such type.
[[nodiscard]] OpDefPtr requireDefinition(const Model& model, const std::string& type);
} // namespace graft
