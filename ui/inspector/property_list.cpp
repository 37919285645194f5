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

PropertyRow Inspected::opRow(std::string label, OpId op) const
{
    return {std::move(label), opName(graph(), op), graph().op(op).type, [op](Focus& focus) { focus.goTo({{op}}); }};
}

PropertyRow Inspected::tensorRow(std::string label, Tensor tensor) const
{
    PropertyRow row = opRow(std::move(label), tensor.op);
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
