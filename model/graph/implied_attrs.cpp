#include "model/graph/implied_attrs.h"

#include "model/graph/ports.h"

#include <map>

namespace graft {
namespace {
const std::string& sizingAttr(const tf::OpDef::ArgDef& argument)
{
    return argument.number_attr().empty() ? argument.type_list_attr() : argument.number_attr();
}

/// Shares out the inputs that no argument of known size takes. A dtype list gets its length, but no dtypes yet.
void implyListSizes(Op& op, std::int64_t inputs)
{
    std::map<std::string, std::vector<const tf::OpDef::ArgDef*>> open;
    for (const auto& argument : op.definition->input_arg()) {
        if (!sizingAttr(argument).empty() && !op.attrs.contains(sizingAttr(argument)))
            open[sizingAttr(argument)].push_back(&argument);
        else
            inputs -= argumentSize(op, argument).value_or(0);
    }
    if (open.size() != 1 || inputs < 0)
        return;
    const auto& [key, arguments] = *open.begin();
    const std::int64_t size = inputs / std::ssize(arguments);
    tf::AttrValue value = intAttr(size);
    if (arguments[0]->number_attr().empty())
        std::fill_n(google::protobuf::RepeatedFieldBackInserter(value.mutable_list()->mutable_type()), size,
                    tf::DT_INVALID);
    op.attrs.set(key, std::move(value));
}
} // namespace

Attrs withImpliedAttrs(const Graph& graph, const Op& op)
{
    std::vector<DType> types;
    for (const Tensor input : op.dataInputs())
        types.push_back(graph.dtype(input));
    return withImpliedAttrs(op, types);
}

Attrs withImpliedAttrs(Op op, std::span<const DType> inputs)
{
    if (!op.definition)
        return op.attrs;
    const Attrs given = op.attrs;
    implyListSizes(op, std::ssize(inputs));
    std::map<std::string, tf::AttrValue> typeLists;
    for (int slot = 0; slot < std::ssize(inputs); ++slot) {
        const auto [argument, index] = inputPlace(op, slot);
        const DType type = baseType(inputs[slot]);
        if (!argument || type == tf::DT_INVALID)
            continue;
        if (!argument->type_attr().empty() && !op.attrs.contains(argument->type_attr()))
            op.attrs.set(argument->type_attr(), typeAttr(type));
        if (const std::string& key = argument->type_list_attr(); !key.empty() && !given.contains(key))
            typeLists.try_emplace(key, op.attr(key)).first->second.mutable_list()->set_type(index, type);
    }
    for (auto& [key, types] : typeLists)
        op.attrs.set(key, std::move(types));
    return op.attrs;
}

bool followsFromInputs(const tf::OpDef& definition, const std::string& key)
{
    return std::ranges::any_of(definition.input_arg(), [&](const tf::OpDef::ArgDef& argument) {
        return argument.type_attr() == key || argument.number_attr() == key || argument.type_list_attr() == key;
    });
}
} // namespace graft
