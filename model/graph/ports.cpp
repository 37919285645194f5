#include "model/graph/ports.h"

#include "model/base/text.h"

namespace graft {
namespace {
using ArgDefs = google::protobuf::RepeatedPtrField<tf::OpDef::ArgDef>;

std::optional<int> totalSize(const Op& op, const ArgDefs& arguments)
{
    std::int64_t total = 0;
    for (const auto& argument : arguments) {
        const std::optional<int> size = argumentSize(op, argument);
        if (!size)
            return std::nullopt;
        total += *size;
    }
    return std::in_range<int>(total) ? std::optional(static_cast<int>(total)) : std::nullopt;
}

PortPlace placeIn(const Op& op, const ArgDefs& arguments, int position)
{
    for (const auto& argument : arguments) {
        const std::optional<int> size = argumentSize(op, argument);
        if (!size || position < 0)
            break;
        if (position < *size)
            return {&argument, position};
        position -= *size;
    }
    return {};
}

DType typeAt(const Op& op, PortPlace place)
{
    if (!place.argument)
        return tf::DT_INVALID;
    DType type = place.argument->type();
    if (!place.argument->type_list_attr().empty())
        type = op.attr(place.argument->type_list_attr()).list().type(place.index);
    else if (!place.argument->type_attr().empty())
        type = op.attr(place.argument->type_attr()).type();
    return place.argument->is_ref() ? refType(type) : type;
}
} // namespace

std::optional<int> argumentSize(const Op& op, const tf::OpDef::ArgDef& argument)
{
    if (!argument.type_list_attr().empty()) {
        const tf::AttrValue& types = op.attr(argument.type_list_attr());
        // Old files store an empty list as an empty value.
        const bool holdsList = types.has_list() || (types.value_case() == tf::AttrValue::VALUE_NOT_SET &&
                                                    op.attrs.contains(argument.type_list_attr()));
        return holdsList ? std::optional(types.list().type_size()) : std::nullopt;
    }
    if (argument.number_attr().empty())
        return 1;
    const tf::AttrValue& count = op.attr(argument.number_attr());
    if (count.value_case() != tf::AttrValue::kI || count.i() < 0 || count.i() > maxPortsPerArgument)
        return std::nullopt;
    return static_cast<int>(count.i());
}

std::optional<int> outputCount(const Op& op)
{
    if (op.kind == OpKind::Argument)
        return 1;
    if (op.kind == OpKind::Result)
        return 0;
    return op.definition && op.opaqueOutputs.empty() ? totalSize(op, op.definition->output_arg()) : std::nullopt;
}

std::optional<int> inputCount(const Op& op)
{
    if (op.kind == OpKind::Argument)
        return 0;
    return op.definition ? totalSize(op, op.definition->input_arg()) : std::nullopt;
}

PortPlace outputPlace(const Op& op, int port)
{
    return op.definition && op.opaqueOutputs.empty() ? placeIn(op, op.definition->output_arg(), port) : PortPlace();
}

PortPlace inputPlace(const Op& op, int slot)
{
    return op.definition ? placeIn(op, op.definition->input_arg(), slot) : PortPlace();
}

DType outputType(const Op& op, int port)
{
    return op.kind == OpKind::Argument && port == 0 ? op.attr("T").type() : typeAt(op, outputPlace(op, port));
}

DType inputType(const Op& op, int slot)
{
    return op.kind == OpKind::Result ? op.attr("T").type() : typeAt(op, inputPlace(op, slot));
}

std::string inputName(const Op& op, int slot)
{
    const auto [argument, index] = inputPlace(op, slot);
    if (!argument)
        return cat(slot);
    return isList(*argument) ? cat(argument->name(), '[', index, ']') : argument->name();
}
} // namespace graft
