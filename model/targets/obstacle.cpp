#include "model/targets/obstacle.h"

#include "model/graph/ends.h"
#include "model/pattern/forms.h"

namespace graft {
Cure Cure::rewriting(const Graph& graph, OpId id, Term expression)
{
    return {Kind::Rewrite, {}, std::move(expression), {{id, 0}, {id}, graph.op(id).dataInputs()}};
}

Cure Cure::rewriting(const Graph& graph, OpId id, std::string_view expression)
{
    Words names;
    for (char name = 'a'; names.size() < graph.op(id).dataInputs().size(); ++name)
        names.emplace_back(1, name);
    return rewriting(graph, id, readExpression(expression, names).root);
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

const std::vector<Tensor>& TargetView::outputs()
{
    if (!m_outputs) {
        m_outputs.emplace();
        for (const End& end : function.empty() ? endsOf(model).outputs : std::vector<End>())
            m_outputs->push_back(end.tensor);
    }
    return *m_outputs;
}

std::vector<int> TargetView::portsThatAreRead(OpId id)
{
    std::set<int> ports;
    for (const Use& use : graph.uses(id))
        ports.insert(use.port);
    for (const Tensor output : outputs())
        ports.insert(output.op == id ? output.port : controlPort);
    ports.erase(controlPort);
    return {ports.begin(), ports.end()};
}

bool TargetView::givesLaterOutput(OpId id)
{
    return std::ranges::any_of(outputs(), [id](Tensor output) { return output.op == id && output.port > 0; });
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
