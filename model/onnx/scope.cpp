#include "model/onnx/scope.h"

#include "model/base/text.h"
#include "model/graph/ports.h"
#include "model/onnx/layers.h"
#include "model/onnx/lowerings.h"
#include "model/onnx/spelling.h"

#include <ranges>

namespace graft::onnx {
namespace {
/// Each result takes memory, and one attr can ask for a million.
constexpr int mostResults = 10'000;

/// These ask for their inputs themselves, in the scope that each belongs to.
bool crossesScopes(const Op& op)
{
    return isMerge(op) || isSwitch(op) || isEnter(op) || isExit(op);
}

/// What follows from constants alone. Weights that were packed stay so, if they are only rearranged.
std::optional<Values> folded(const Site& site)
{
    constexpr std::int64_t mostGrown = 4096;
    constexpr std::int64_t mostInConstant = std::int64_t{1} << 30;
    const Op& op = site.op;
    if (isConst(op)) {
        if (std::optional<Array> value = constantValue(op, mostInConstant))
            return Value::of(std::move(*value));
        throw Unwritable("is a constant that ONNX cannot hold");
    }
    Arrays arrays;
    for (const Value& input : site.inputs)
        if (input.constant && !input.isList())
            arrays.push_back(*input.constant);
    const std::optional<Arrays> results = !arrays.empty() && arrays.size() == site.inputs.size() && !isIdentity(op)
                                              ? evaluate(op, arrays, mostGrown)
                                              : std::nullopt;
    if (!results)
        return std::nullopt;
    Values values;
    for (const Array& result : *results)
        values.push_back(Value::of(result));
    const bool isMoved = op.is({"Reshape", "Transpose", "Squeeze", "ExpandDims"});
    values[0].packedBytes = isMoved ? site[0].packedBytes : packedBytesAt(site.place.graph, site.id);
    values[0].isPackedAsHalf = isMoved ? site[0].isPackedAsHalf
                                       : op.type == "Cast" && site[0].type() == tf::DT_HALF &&
                                             values[0].type() == tf::DT_FLOAT && arrays[0].size() >= fewestCompressed;
    return values;
}

Values lowered(Site& site)
{
    if (site.place.hasConflict(site.id))
        throw Unwritable("has inputs or attrs that do not fit, so TensorFlow would fail there too");
    if (std::optional<Values> values = folded(site))
        return std::move(*values);
    if (std::optional<Value> layer = layerEndingAt(site))
        return std::move(*layer);
    const auto found = allLowerings().find(site.op.type);
    if (found == allLowerings().end())
        throw Unwritable(cat("is ", withArticle(site.op.type), ", which ONNX lacks"));
    return found->second(site);
}
} // namespace

const Value* Scope::find(Tensor tensor) const
{
    const auto found = m_values.find(tensor);
    return found != m_values.end() ? &found->second : outer ? outer->find(tensor) : nullptr;
}

void Scope::bind(Tensor tensor, Value value)
{
    const Shape& inferred = place.shapeOf(tensor);
    if (!value.shape && !value.isList())
        value.shape = inferred;
    for (std::size_t axis = 0;
         !value.isList() && inferred && inferred->size() == value.shape->size() && axis < inferred->size(); ++axis)
        if ((*value.shape)[axis] == unknownDim)
            (*value.shape)[axis] = (*inferred)[axis];
    // A layout tells the rank, where inference could not.
    if (!value.shape && value.layout)
        value.shape = Dims(value.layout->empty() ? 0 : std::ranges::max(*value.layout) + 1, unknownDim);
    m_values.insert_or_assign(tensor, std::move(value));
}

Values Scope::failed(OpId id, const Values& inputs, std::string reason)
{
    Node node{.type = place.graph.op(id).type, .failure = Failure{place.function, id, std::move(reason)}};
    for (const Value& input : inputs)
        node.inputs.push_back(input.wire);
    Wires results;
    for (int port = 0; port < std::max(1, place.graph.portCount(id)); ++port)
        results.push_back({.type = baseType(place.graph.dtype({id, port}))});
    return net.addAsItIs(std::move(node), results);
}

void Scope::lower(OpId id)
{
    progress.throwIfCancelled();
    const Op& op = place.graph.op(id);
    if (place.graph.portCount(id) > mostResults)
        throw Refusal(cat(op.name, " has more than ", mostResults, " results, the most that Graft writes as ONNX"));
    Site site{*this, net, place, id, op, {}};
    for (const Tensor input : crossesScopes(op) ? std::vector<Tensor>() : op.dataInputs())
        site.inputs.push_back(*find(input));
    Body* const bodyBefore = std::exchange(net.body, m_body);
    std::string stemBefore = std::exchange(net.stem, prefix + op.name);
    const int firstNew = net.wireCount();
    Values results;
    try {
        results = lowered(site);
    } catch (const Unwritable& cause) {
        net.body = m_body;
        results = failed(id, site.inputs, cause.what());
    }
    if (const int ports = place.graph.portCount(id); std::ssize(results) < ports) {
        const Values lacking = failed(id, {}, "has a result that ONNX's operator lacks");
        results.insert(results.end(), lacking.begin() + std::ssize(results), lacking.end());
    }
    for (int port = 0; port < std::ssize(results); ++port) {
        const Value& result = results[port];
        if (result.wire.id >= firstNew && !crossesScopes(op)) {
            Net::Source& source = net.source(result.wire);
            source.name = cat(prefix, op.name, ':', port, result.layout ? '@' + join(*result.layout, ",") : "");
            if (source.node && source.node->name.starts_with(prefix + op.name + '/'))
                source.node->name = prefix + op.name;
        }
        bind({id, port}, result);
    }
    net.body = bodyBefore;
    net.stem = std::move(stemBefore);
}

const Value& Scope::valueOf(Tensor tensor)
{
    // The flag says that the op's inputs have been put above it.
    std::vector<std::pair<Tensor, bool>> waiting{{tensor, false}};
    std::set<OpId> open;
    while (!waiting.empty()) {
        const auto [next, isReady] = waiting.back();
        waiting.pop_back();
        if (find(next))
            continue;
        const Op& op = place.graph.op(next.op);
        if (isReady || crossesScopes(op)) {
            lower(next.op);
            if (!find(next))
                throw Refusal(cat("an op reads port ", next.port, " of ", op.name, ", which has none such"));
            continue;
        }
        if (!open.insert(next.op).second)
            throw Refusal(op.name + " depends on itself");
        waiting.emplace_back(next, true);
        const std::vector<Tensor> inputs = op.dataInputs();
        for (const Tensor input : std::views::reverse(inputs))
            waiting.emplace_back(input, false);
    }
    return *find(tensor);
}

int countedFromStart(std::int64_t axis, int rank)
{
    if (axis < -rank || axis >= rank)
        throw Unwritable("names an axis that its input lacks");
    return static_cast<int>(axis < 0 ? axis + rank : axis);
}

Wire Site::sizes(int slot) const
{
    const Value& value = inputs.at(slot);
    const Wire wire = !value.shape        ? spell(cat("Reshape(", static_cast<char>('a' + slot), ", [-1])"))
                      : value.rank() == 0 ? arranged(net, value, {spareAxis})
                                          : plain(slot);
    return net.cast(wire, tf::DT_INT64);
}

Dims Site::integers(int slot) const
{
    const std::optional<Array>& value = inputs.at(slot).constant;
    if (!value || value->kind() > ElementKind::Unsigned)
        throw Unwritable(cat("has a computed ", inputName(op, slot), ", where ONNX needs a constant"));
    Dims numbers;
    for (std::int64_t index = 0; index < value->size(); ++index)
        numbers.push_back(value->at<std::int64_t>(index));
    return numbers;
}

int Site::axis(int slot, int rank) const
{
    const Dims numbers = integers(slot);
    return countedFromStart(numbers.size() == 1 ? numbers[0] : rank, rank);
}

Dims Site::integersOfAttr(std::string_view key) const
{
    return {op.attr(key).list().i().begin(), op.attr(key).list().i().end()};
}

Wire Site::spell(std::string_view text) const
{
    return onnx::spell(net, text, [this](int slot) { return plain(slot); });
}
} // namespace graft::onnx
