#pragma once
#include "model/edit/rewriter.h"
#include "model/edit/step_input.h"
#include "model/graph/branches.h"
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
    /// The step whose files `load` reads.
    const StepInput* step = nullptr;
    /// If it is given, they are named after their types in this scope instead.
    std::string scope = {};
};

/// Adds the ops of expressions through a rewriter. It surveys the graph once, and is good until the next commit.
class ExpressionBuilder {
public:
    explicit ExpressionBuilder(Rewriter& rewriter) : m_rewriter(rewriter), m_branches(rewriter.patch().graph()) {}

    /// The op that gives the expression's value at port 0. It is not added, but all that it reads is.
    /// Throws a Refusal for an op that does not exist, or does not take its inputs.
    [[nodiscard]] Op build(const Term& expression, ExpressionPlace place);
    /// The same, with that op added under a free name.
    Tensor add(const Term& expression, ExpressionPlace place);
    /// Gives an op its data inputs, of which some may be literals, and the attrs that follow from them.
    void connect(Op& op, std::span<const Term> inputs, std::vector<Tensor> bindings);

private:
    using Bindings = std::vector<Tensor>;

    void begin(const Op& beside, ExpressionPlace place);
    [[nodiscard]] Op opFor(const Term& term, Bindings& bindings, DType wanted);
    Tensor tensorFor(const Term& term, Bindings& bindings, DType wanted);
    /// With `floats`, inputs that are integers are cast to that dtype.
    void connect(Op& op, std::span<const Term> inputs, Bindings& bindings, DType wanted, DType floats = tf::DT_INVALID);
    [[nodiscard]] Bindings argumentsOf(const Term& form, Bindings& bindings, DType wanted);
    [[nodiscard]] tf::TensorProto loaded(const std::string& file, DType wanted) const;
    Tensor asFloat(Tensor tensor, DType type);
    Tensor addOp(Op op, int port);
    void addWaits(Op& op, bool isLast);

    Rewriter& m_rewriter;
    Branches m_branches;
    OpSet m_added;

    /// Of the expression that is being built.
    std::string m_stem;
    std::string m_device;
    ExpressionPlace m_place;
    std::set<Tensor> m_read;
};

/// For a step that only adds ops.
Tensor addExpression(PatchBuilder& patch, const Term& expression, ExpressionPlace place);

/// Throws a Refusal with the nearest names if the model knows no such type.
[[nodiscard]] OpDefPtr requireDefinition(const Model& model, const std::string& type);
} // namespace graft
