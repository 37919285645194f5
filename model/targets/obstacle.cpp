#include "model/targets/obstacle.h"

namespace graft {
Cure Cure::rewriting(const Graph& graph, OpId id, Term expression)
{
    return {Kind::Rewrite, {}, std::move(expression), {{id, 0}, {id}, graph.op(id).dataInputs()}};
}

Cure Cure::atInput(const Graph& graph, OpId id, int slot, Term expression, std::string achievement)
{
    return {Kind::Input,           {}, std::move(expression), {{id, 0}, {id}, {graph.op(id).inputs[slot]}}, slot,
            std::move(achievement)};
}

const Shapes& TargetView::shapes()
{
    if (!m_shapes)
        m_shapes = shapesOf(model, function, m_progress);
    return *m_shapes;
}

Dims TargetView::integersOf(Tensor tensor)
{
    Dims numbers;
    if (const Array* value = subject.constant(tensor); value && value->kind() == ElementKind::Signed)
        for (std::int64_t index = 0; index < value->size(); ++index)
            numbers.push_back(value->at<std::int64_t>(index));
    return numbers;
}

} // namespace graft
