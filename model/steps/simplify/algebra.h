#pragma once
#include "model/edit/expression_builder.h"
#include "model/pattern/matcher.h"
#include "model/steps/simplify/work_graph.h"

namespace graft {
/// Replaces an op, or a few, by fewer that give the same: by the rules in `resources/patterns/algebra.txt`, and by
/// those that need a look at shapes or exact values.
class Algebra : private Subject {
public:
    explicit Algebra(WorkGraph& graph);

    /// Whether the op has changed.
    bool apply(OpId id);

private:
    [[nodiscard]] const Op& op(OpId id) const override { return m_graph.op(id); }

    [[nodiscard]] std::span<const Tensor> inputs(OpId id) const override { return m_graph.inputs(id); }

    [[nodiscard]] bool mayMatch(OpId id) const override;

    [[nodiscard]] const Array* constant(Tensor tensor) override { return m_graph.constant(tensor); }

    [[nodiscard]] bool isWeight(Tensor tensor) override { return m_graph.constant(tensor) != nullptr; }

    bool replace(const Match& match, const Term& expression);

    WorkGraph& m_graph;
    ExpressionBuilder m_builder;
    /// One for each rule.
    std::vector<Matcher> m_matchers;
    OpId m_last = noOp;
};
} // namespace graft
