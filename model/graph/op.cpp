#include "model/graph/op.h"

#include <algorithm>

namespace graft {

void Op::setType(std::string newType)
{
    type = std::move(newType);
    info = infoOfType(type);
}

Effect Op::effect() const
{
    if (kind != OpKind::Node)
        return Effect::Stateless;
    return info.isBuiltin || !definition || touchesState(*definition) ? info.effect : Effect::Stateless;
}

const tf::AttrValue& Op::attr(std::string_view key) const
{
    if (const tf::AttrValue* value = attrs.find(key))
        return *value;
    const tf::OpDef::AttrDef* declared = definition ? findAttrDef(*definition, key) : nullptr;
    return declared ? declared->default_value() : tf::AttrValue::default_instance();
}

std::vector<Tensor> Op::dataInputs() const
{
    std::vector<Tensor> data;
    std::ranges::copy_if(inputs, std::back_inserter(data), [](Tensor input) { return !input.isControl(); });
    return data;
}

std::vector<OpId> Op::controlInputs() const
{
    std::vector<OpId> ops;
    for (const Tensor input : inputs)
        if (input.isControl())
            ops.push_back(input.op);
    return ops;
}

void Op::addControlInput(OpId from)
{
    const Tensor edge{from, controlPort};
    if (std::ranges::find(inputs, edge) == inputs.end())
        inputs.push_back(edge);
}

Op makeOp(std::string name, std::string type, std::vector<Tensor> inputs)
{
    Op op{.name = std::move(name), .type = std::move(type), .inputs = std::move(inputs)};
    op.definition = builtinOps().find(op.type);
    return op;
}

Op makePlaceholder(std::string name, DType type, const Shape& shape)
{
    Op op = makeOp(std::move(name), "Placeholder");
    op.attrs.set("dtype", typeAttr(baseType(type)));
    op.attrs.set("shape", shapeAttr(shape));
    return op;
}

Op makeConst(std::string name, tf::TensorProto value)
{
    Op op = makeOp(std::move(name), "Const");
    op.attrs.set("dtype", typeAttr(value.dtype()));
    tf::AttrValue attr;
    *attr.mutable_tensor() = std::move(value);
    op.attrs.set("value", std::move(attr));
    return op;
}

Op makeStringConst(std::string name, const std::vector<std::string>& strings, const Dims& dims)
{
    tf::TensorProto value;
    value.set_dtype(tf::DT_STRING);
    *value.mutable_tensor_shape() = shapeToProto(dims);
    value.mutable_string_val()->Add(strings.begin(), strings.end());
    return makeConst(std::move(name), std::move(value));
}

Op makeVariableRead(std::string name, Tensor handle, DType type)
{
    Op op = makeOp(std::move(name), "ReadVariableOp", {handle});
    op.attrs.set("dtype", typeAttr(baseType(type)));
    return op;
}

Op makeIdentity(std::string name, Tensor input, DType type)
{
    Op op = makeOp(std::move(name), "Identity", {input});
    op.attrs.set("T", typeAttr(baseType(type)));
    return op;
}
} // namespace graft
