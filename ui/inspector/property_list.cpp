#include "ui/inspector/property_list.h"

#include "model/base/text.h"
#include "model/graph/ports.h"
#include "ui/document/descriptions.h"

namespace graft {
void PropertySection::addSome(std::size_t count, const std::function<PropertyRow(std::size_t)>& row)
{
    constexpr std::size_t mostRows = 150;
    for (std::size_t index = 0; index < std::min(count, mostRows); ++index)
        rows.push_back(row(index));
    if (count > mostRows)
        rows.push_back({.value = cat("and ", withCommas(count - mostRows), " more"), .isDefault = true});
}

std::string Inspected::withinSelection(const std::string& name) const
{
    return selection.isScope() && name.starts_with(selection.group) ? name.substr(selection.group.size()) : name;
}

std::string Inspected::rangeOf(Tensor tensor) const
{
    if (!numbers || !numbers->in(function).figures.contains(tensor))
        return {};
    return rangeText(numbers->in(function).figures.at(tensor));
}

PropertyRow Inspected::opRow(std::string label, OpId op) const
{
    PropertyRow row{std::move(label), opName(graph(), op), graph().op(op).type,
                    [op](Focus& focus) { focus.goTo({{op}}); }};
    if (const Weight* weight = captions.weight(op)) {
        row.value = weight->name;
        row.note = cat(dtypeName(weight->dtype), ' ', shapeText(weight->shape));
    } else if (const SignatureKey* key = captions.keyOfEnd(graph(), op)) {
        row.value = key->name;
        row.note = key->isInput ? "input" : "output";
    }
    return row;
}

OpId Inspected::weightBehind(Tensor tensor) const
{
    const Op& op = graph().op(tensor.op);
    const OpId source = op.has(Trait::GivesVariableValue) && !op.inputs.empty() ? op.inputs[0].op : tensor.op;
    return !tensor.isControl() && captions.weight(source) ? source : noOp;
}

PropertyRow Inspected::tensorRow(std::string label, Tensor tensor) const
{
    if (const OpId weight = weightBehind(tensor); weight != noOp)
        return opRow(std::move(label), weight);
    PropertyRow row = opRow(std::move(label), tensor.op);
    if (tensor.isControl() || !captions.keyOfEnd(graph(), tensor.op))
        row.value = tensorName(graph(), tensor);
    row.note = tensorType(graph(), *shapes, tensor);
    return row;
}

PropertySection costSection(const Cost& cost)
{
    PropertySection section{"Cost"};
    for (const auto& [label, figure] :
         {std::pair("Parameters", cost.parameters), {"Bytes", cost.bytes}, {"Multiply-adds", cost.multiplyAdds}})
        if (figure.value > 0)
            section.rows.push_back(
                {label, figureText(figure), figure.restsOnUnknown ? "unknown sizes taken as 1" : ""});
    return section;
}
} // namespace graft
