#include "model/onnx/net.h"

#include "model/base/text.h"
#include "model/pattern/forms.h"

namespace graft::onnx {
namespace {
/// A line of resources/onnx/kernels.txt.
struct Kernel {
    int first = 0;
    int last = 0;
    Words sharing;
    Words results;
    Words dtypes;

    [[nodiscard]] bool isShared(std::size_t slot) const
    {
        return sharing[0] == "all" || std::ranges::count(sharing, cat(slot)) > 0;
    }
};

const Kernel& kernelOf(const std::string& type, int opset)
{
    static const std::multimap<std::string, Kernel> kernels = [] {
        std::multimap<std::string, Kernel> all;
        for (const std::string& line : bundledLines("onnx/kernels.txt")) {
            const Words words = split(line, ' ');
            all.emplace(words[0], Kernel{std::stoi(words[1]), std::stoi(words[2]), split(words[3], ','),
                                         split(words[4], ','), split(words[5], ',')});
        }
        return all;
    }();
    for (auto [each, end] = kernels.equal_range(type); each != end; ++each)
        if (each->second.first <= opset && opset <= each->second.last)
            return each->second;
    throw Unwritable(cat("needs ", type, ", which opset ", opset, " lacks"));
}

/// The dtype itself, and then those that hold each of its values.
std::vector<DType> dtypesHolding(DType type)
{
    if (type == tf::DT_HALF || type == tf::DT_BFLOAT16)
        return {type, tf::DT_FLOAT};
    if (elementKind(type) > ElementKind::Unsigned || elementSize(type) == 8)
        return {type};
    if (elementSize(type) == 4)
        return {type, tf::DT_INT64, tf::DT_DOUBLE};
    return {type, tf::DT_INT32, tf::DT_INT64, tf::DT_FLOAT};
}

/// Empty for a node that must not be taken for another.
std::string keyOf(const Node& node)
{
    if (node.failure || node.type.starts_with("Random"))
        return {};
    std::string key = cat(node.type, ' ', node.outputs.size());
    for (const Wire input : node.inputs)
        key += cat(' ', input.id);
    for (const auto& [name, attr] : node.attrs) {
        if (const auto* number = std::get_if<std::int64_t>(&attr))
            key += cat(' ', name, *number);
        else if (const auto* numbers = std::get_if<Dims>(&attr))
            key += cat(' ', name, join(*numbers, ","));
        else if (const auto* value = std::get_if<Array>(&attr))
            key += cat(' ', dtypeName(value->dtype()), value->bytes());
        else
            return {};
    }
    return key;
}
} // namespace

std::int64_t dtypeNumber(DType type)
{
    constexpr std::array inOrder{tf::DT_FLOAT,  tf::DT_UINT8,  tf::DT_INT8,   tf::DT_UINT16, tf::DT_INT16,
                                 tf::DT_INT32,  tf::DT_INT64,  tf::DT_STRING, tf::DT_BOOL,   tf::DT_HALF,
                                 tf::DT_DOUBLE, tf::DT_UINT32, tf::DT_UINT64};
    constexpr std::int64_t ofBfloat16 = 16;
    const auto* found = std::ranges::find(inOrder, type);
    if (found == inOrder.end() && type != tf::DT_BFLOAT16)
        throw Unwritable(cat("has the dtype ", dtypeName(type), ", which ONNX Runtime lacks"));
    return found == inOrder.end() ? ofBfloat16 : found - inOrder.begin() + 1;
}

Array converted(const Array& value, DType type)
{
    if (value.dtype() == type)
        return value;
    if (!Array::canHold(type) || elementKind(type) > ElementKind::Real || value.kind() > ElementKind::Real)
        throw Unwritable(cat("works on ", dtypeName(type), " in a way that ONNX does not"));
    Array result(type, value.dims());
    for (std::int64_t index = 0; index < value.size(); ++index) {
        if (result.kind() == ElementKind::Real)
            result.set(index, value.at<double>(index));
        else
            result.set(index, value.at<std::int64_t>(index));
    }
    return result;
}

Array integerArray(const Dims& numbers)
{
    Array array(tf::DT_INT64, {std::ssize(numbers)});
    for (std::int64_t index = 0; index < array.size(); ++index)
        array.set(index, numbers[index]);
    return array;
}

Wire Net::newWire(Wire like, Source source)
{
    like.id = wireCount();
    m_sources.push_back(std::move(source));
    return like;
}

Wires Net::addAsItIs(Node node, const Wires& results)
{
    node.outputs = results;
    const std::string key = keyOf(node);
    for (const Body* each = body; each && !key.empty(); each = each->outer)
        if (const auto found = each->known.find(key); found != each->known.end())
            return found->second->outputs;
    if (node.name.empty())
        node.name = cat(stem, '/', node.type);
    Node& added = body->nodes.emplace_back(std::move(node));
    for (Wire& output : added.outputs)
        output = newWire(output, {added.name, &added});
    if (!key.empty())
        body->known.emplace(key, &added);
    return added.outputs;
}

Wires Net::addMany(const std::string& type, Wires inputs, NodeAttrs attrs, int results)
{
    const Kernel& kernel = kernelOf(type, opset);
    DType own = tf::DT_INVALID;
    for (std::size_t slot = 0; slot < inputs.size(); ++slot)
        if (inputs[slot] && kernel.isShared(slot) && own != tf::DT_INT64)
            own = inputs[slot].type;
    const std::vector<DType> holding = dtypesHolding(own);
    const auto used = std::ranges::find_if(
        holding, [&](DType each) { return std::ranges::count(kernel.dtypes, dtypeName(each)) > 0; });
    if (used == holding.end())
        throw Unwritable(cat("needs ", type, " in ", dtypeName(own), ", which ONNX Runtime lacks"));
    for (std::size_t slot = 0; slot < inputs.size(); ++slot)
        if (inputs[slot] && kernel.isShared(slot))
            inputs[slot] = cast(inputs[slot], *used);
    const auto wordAt = [&](int port) {
        return kernel.results[std::min<std::size_t>(port, kernel.results.size() - 1)];
    };
    Wires outputs(results);
    for (int port = 0; port < results; ++port)
        outputs[port].type = wordAt(port) == "T" || wordAt(port) == "?" ? *used : parseDType(wordAt(port));
    outputs = addAsItIs({type, {}, std::move(inputs), {}, std::move(attrs)}, outputs);
    for (int port = 0; port < results; ++port)
        if (wordAt(port) == "T")
            outputs[port] = cast(outputs[port], own);
    return outputs;
}

Wire Net::cast(Wire wire, DType type)
{
    if (wire.type == type || !wire)
        return wire;
    if (type == tf::DT_STRING || wire.type == tf::DT_STRING)
        throw Unwritable("casts text, which ONNX does in another way");
    std::ignore = dtypeNumber(wire.type);
    const bool areIntegers = std::max(elementKind(type), elementKind(wire.type)) <= ElementKind::Unsigned;
    if (const std::function<Array()>& make = source(wire).constant; make && areIntegers && type != tf::DT_BOOL)
        return constant(converted(make(), type));
    return addAsItIs({"Cast", {}, {wire}, {}, {{"to", dtypeNumber(type)}}}, {{.type = type}})[0];
}

Wire Net::filled(Wire shape, const Array& number)
{
    if (number.kind() > ElementKind::Real)
        return add("Expand", {constant(number.reshaped({})), shape});
    std::ignore = dtypeNumber(number.dtype());
    return addAsItIs({"ConstantOfShape", {}, {shape}, {}, {{"value", number.reshaped({1})}}},
                     {{.type = number.dtype()}})[0];
}

Wire Net::constant(DType type, std::function<Array()> make)
{
    std::ignore = dtypeNumber(type);
    return newWire({.type = type}, {stem + "/constant", nullptr, std::move(make)});
}

Wire Net::constant(const Array& value)
{
    constexpr std::int64_t mostCompared = 64;
    const auto make = [value] { return value; };
    if (value.size() > mostCompared || value.kind() == ElementKind::String)
        return constant(value.dtype(), make);
    Wire& known = m_smallConstants[cat(dtypeName(value.dtype()), shapeText(value.dims()), value.bytes())];
    return known ? known : known = constant(value.dtype(), make);
}

Wire Net::integers(const Dims& numbers)
{
    return constant(integerArray(numbers));
}

Wire Net::input(const Wire& like, std::string name)
{
    std::ignore = dtypeNumber(like.type);
    return body->inputs.emplace_back(newWire(like, {std::move(name)}));
}

const Node* Net::producer(Wire wire, std::string_view type) const
{
    const Node* node = wire ? source(wire).node : nullptr;
    return node && node->type == type && !node->failure ? node : nullptr;
}
} // namespace graft::onnx
