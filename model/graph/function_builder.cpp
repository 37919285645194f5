#include "model/graph/function_builder.h"

#include "model/base/text.h"

namespace graft {
std::string FunctionBuilder::freeName(const std::string& wanted)
{
    std::string name = wanted;
    while (!m_names.emplace(lowerCase(name), 0).second)
        name = cat(wanted, '_', ++m_names[lowerCase(wanted)]);
    return name;
}

Tensor FunctionBuilder::addArgument(std::string_view name, DType type, const Shape& shape)
{
    std::string plain = lowerCase(name);
    std::ranges::replace_if(
        plain, [](char letter) { return (letter < 'a' || letter > 'z') && (letter < '0' || letter > '9'); }, '_');
    Op op{.kind = OpKind::Argument,
          .name = freeName(!plain.empty() && plain[0] >= 'a' ? plain : "arg_" + plain),
          .type = argumentType};
    op.attrs.set("T", typeAttr(type));

    auto& attrs = *(*m_header.mutable_arg_attr())[m_header.signature().input_arg_size()].mutable_attr();
    *attrs["_output_shapes"].mutable_list()->add_shape() = shapeToProto(shape);
    attrs["_user_specified_name"].set_s(op.name);
    tf::OpDef::ArgDef& argument = *m_header.mutable_signature()->add_input_arg();
    argument.set_name(op.name);
    argument.set_type(type);
    return {m_body.add(std::move(op)), 0};
}

void FunctionBuilder::describeResource(DType type, const Shape& shape)
{
    auto& content = *m_header.mutable_signature()->mutable_input_arg()->rbegin()->add_handle_data();
    content.set_dtype(type);
    *content.mutable_shape() = shapeToProto(shape);
}

OpId FunctionBuilder::add(Op op)
{
    op.name = freeName(op.name);
    if (op.isStateful())
        m_header.mutable_signature()->set_is_stateful(true);
    return m_body.add(std::move(op));
}

void FunctionBuilder::addResult(Tensor tensor, DType type)
{
    const OpId value = add(makeIdentity("Identity", tensor, type));
    Op result{.kind = OpKind::Result, .name = freeName("result"), .type = dataResultType, .inputs = {{value, 0}}};
    result.attrs.set("T", typeAttr(type));
    tf::OpDef::ArgDef& argument = *m_header.mutable_signature()->add_output_arg();
    argument.set_name(result.name);
    argument.set_type(type);
    m_body.add(std::move(result));
}

void FunctionBuilder::addEffect(OpId id)
{
    const std::string name = m_body.op(id).name;
    m_header.mutable_signature()->add_control_output(name);
    m_body.add({.kind = OpKind::Result, .name = name, .type = controlResultType, .inputs = {{id, controlPort}}});
}

Function FunctionBuilder::finish()
{
    return {std::make_shared<const tf::FunctionDef>(std::move(m_header)), m_body.finish()};
}
} // namespace graft
