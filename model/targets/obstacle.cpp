#include "model/targets/obstacle.h"

#include "model/base/text.h"

namespace graft {
Cure Cure::rewriting(const Graph& graph, OpId id, std::string expression)
{
    Cure cure{Kind::Rewrite, std::move(expression), {}, {{id, 0}, {id}, graph.op(id).dataInputs()}};
    for (std::size_t slot = 0; slot < cure.match.bindings.size(); ++slot)
        cure.names.push_back(cat('t', slot));
    return cure;
}

Cure Cure::atInput(const Graph& graph, OpId id, int slot, std::string expression)
{
    Cure cure = rewriting(graph, id, std::move(expression));
    cure.kind = Kind::Input;
    cure.slot = slot;
    return cure;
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

std::string listLiteral(const Dims& numbers)
{
    return cat('[', join(numbers, ","), ']');
}

std::string spelledAnew(const Op& op, const Words& inputs, const std::map<std::string, std::string>& changes)
{
    Words parts = inputs;
    for (const tf::OpDef::AttrDef& declared : op.definition->attr()) {
        const std::string& key = declared.name();
        const std::string text = changes.contains(key)                                 ? changes.at(key)
                                 : op.attrs.contains(key) && declared.type() != "type" ? attrText(op.attr(key))
                                                                                       : "";
        if (!text.empty())
            parts.push_back(cat(key, '=', text));
    }
    return cat(op.type, '(', join(parts, ", "), ')');
}
} // namespace graft
