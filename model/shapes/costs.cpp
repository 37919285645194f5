#include "model/shapes/costs.h"

#include "model/base/text.h"
#include "model/graph/argument_origins.h"
#include "model/graph/calls.h"
#include "model/graph/ends.h"
#include "model/graph/loop_frames.h"
#include "model/graph/roles.h"
#include "model/graph/unshared_name.h"
#include "model/walk/walk.h"

#include <algorithm>
#include <unordered_map>

namespace graft {
namespace {
constexpr Figure unknownFactor{1, true};

Figure operator*(const Figure& a, const Figure& b)
{
    Figure product{0, a.restsOnUnknown || b.restsOnUnknown};
    if (__builtin_mul_overflow(a.value, b.value, &product.value))
        product.value = INT64_MAX;
    return product;
}

/// The product of all dimensions but the last `without`.
Figure volumeFigure(const Shape& shape, int without = 0)
{
    if (!shape)
        return unknownFactor;
    Figure product{1};
    for (int axis = 0; axis < std::ssize(*shape) - without; ++axis)
        product = product * ((*shape)[axis] < 0 ? unknownFactor : Figure{(*shape)[axis]});
    return product;
}

/// `back` is 1 for the last dimension.
Figure lateDimFigure(const Shape& shape, int back)
{
    return shape && std::ssize(*shape) >= back ? volumeFigure(Dims{shape->end()[-back]}) : unknownFactor;
}

/// The elements of the op's first input. A Reshape that merges an open batch size with known sizes loses those, so the
/// tensors that it was rearranged from are asked too.
Figure firstInputElements(const Graph& graph, const Op& op, const Shapes& shapes)
{
    constexpr int mostHops = 8;
    Figure most = unknownFactor;
    const Op* reader = &op;
    for (int hop = 0; hop < mostHops && !reader->inputs.empty(); ++hop) {
        const Figure elements = volumeFigure(shapes.of(reader->inputs[0]));
        if (!elements.restsOnUnknown)
            return elements;
        most.value = std::max(most.value, elements.value);
        reader = &graph.op(reader->inputs[0].op);
        if (!reader->is({"Reshape", "Transpose", "ExpandDims", "Squeeze", "Cast", "Identity"}))
            break;
    }
    return most;
}

/// The product of the sizes of all distinct indices.
Figure einsumMultiplyAdds(const Op& op, const Shapes& shapes)
{
    const std::string& equation = op.attr("equation").s();
    const std::vector<std::string> terms = split(equation.substr(0, equation.find("->")), ',');
    const Shape& second = shapes.of(op.inputs.size() > 1 ? op.inputs[1] : Tensor());
    if (terms.size() != 2)
        return {};
    const Shape& first = shapes.of(op.inputs.empty() ? Tensor() : op.inputs[0]);
    Figure total = volumeFigure(first);
    const std::size_t dots = terms[1].find("...");
    for (std::size_t at = 0; at < terms[1].size(); ++at) {
        const char index = terms[1][at];
        if (index == '.' || terms[0].find(index) != std::string::npos || terms[1].find(index) < at)
            continue;
        const std::size_t back = at > dots || !second ? terms[1].size() - at : second->size() - at;
        total = total * (second && back >= 1 && back <= second->size() ? lateDimFigure(second, static_cast<int>(back))
                                                                       : unknownFactor);
    }
    return total;
}

Figure ownMultiplyAdds(const Graph& graph, OpId id, const Shapes& shapes)
{
    const Op& op = graph.op(id);
    const auto in = [&](std::size_t slot) -> const Shape& {
        return shapes.of(slot < op.inputs.size() ? op.inputs[slot] : Tensor());
    };
    const Shape& out = shapes.of({id, 0});
    if (op.has(Trait::MatrixProduct)) {
        const Figure fromLeft = lateDimFigure(in(0), op.attr("transpose_a").b() || op.attr("adj_x").b() ? 2 : 1);
        const Figure fromRight = lateDimFigure(in(1), op.attr("transpose_b").b() || op.attr("adj_y").b() ? 1 : 2);
        Figure total = volumeFigure(out) * (fromLeft.restsOnUnknown ? fromRight : fromLeft);
        // Each element on the left is multiplied at least once for each column of the result.
        if (total.restsOnUnknown)
            total.value = std::max(total.value, (firstInputElements(graph, op, shapes) * lateDimFigure(out, 1)).value);
        return total;
    }
    if (op.type == "Einsum")
        return einsumMultiplyAdds(op, shapes);

    // Each element of a convolution's result sums over one output channel's share of the filter.
    const int channelAxes = op.has(Trait::Depthwise) ? 2 : 1;
    if (op.has(Trait::Convolution))
        return volumeFigure(out) * volumeFigure(in(1), channelAxes);
    if (op.has(Trait::ConvolutionInputGradient))
        return volumeFigure(in(2)) * volumeFigure(in(1), channelAxes);
    if (op.has(Trait::ConvolutionFilterGradient))
        return volumeFigure(in(2)) * volumeFigure(out, channelAxes);
    return {};
}

using BodyTotals = std::unordered_map<const Shapes*, Figure>;

/// Recurses only as deep as shape inference followed calls, which is bounded.
Figure multiplyAddsOf(const Graph& graph, OpId id, const Shapes& shapes, BodyTotals& totals)
{
    const Op& op = graph.op(id);
    Figure most = ownMultiplyAdds(graph, id, shapes);
    for (const CalledBody& call : shapes.callsOf(id)) {
        if (!totals.contains(call.shapes.get())) {
            Figure total;
            for (const OpId inner : call.function->body.nodes())
                total += multiplyAddsOf(call.function->body, inner, *call.shapes, totals);
            totals[call.shapes.get()] = total;
        }
        // Of the branches of an If or a Case, the dearest counts.
        most = std::max(most, totals[call.shapes.get()], [](Figure a, Figure b) { return a.value < b.value; });
    }
    most.restsOnUnknown = most.restsOnUnknown || (most.value > 0 && isWhile(op));
    return most;
}

Cost storageCost(const Op& op, bool constantsAreParameters)
{
    const DType type = op.attr("dtype").type();
    const Figure elements =
        volumeFigure(isResourceVariable(op) ? shapeFromProto(op.attr("shape").shape()) : storedShape(op, 0, 0));
    const bool isWeight = elementSize(type) > 0 && type != tf::DT_INT32 && type != tf::DT_INT64 && type != tf::DT_BOOL;
    Cost cost{isVariable(op) || (constantsAreParameters && isWeight) ? elements : Figure(),
              elements * Figure{elementSize(type), elementSize(type) == 0 && isVariable(op)}};
    if (type == tf::DT_STRING && !isVariable(op)) {
        const tf::TensorProto& value = op.attr("value").tensor();
        cost.bytes += {std::ssize(value.tensor_content())};
        for (const std::string& text : value.string_val())
            cost.bytes += {std::ssize(text)};
    }
    return cost;
}

/// Training uses it, and the main path does not.
bool servesOptimiser(const Graph& graph, std::span<const Role> roles, OpId variable)
{
    bool isTrained = false;
    for (std::vector<OpId> readers{variable}; !readers.empty();) {
        const OpId reader = readers.back();
        readers.pop_back();
        for (const Use& use : graph.uses(reader)) {
            if (reader == variable && graph.op(use.op).has(Trait::GivesVariableValue))
                readers.push_back(use.op);
            else if (roles[use.op] == Role::Main && !graph.op(use.op).has(Trait::WritesVariable))
                return false;
            isTrained = isTrained || roles[use.op] == Role::Training;
        }
    }
    return isTrained;
}

std::vector<Cost> costsWithin(const Graph& graph, const Shapes& shapes)
{
    const std::vector<OpId> nodes = graph.nodes();
    const std::vector<Figure> parameters = parameterCounts(graph, rolesOf(graph));
    const LoopFrames frames(graph);
    std::vector<Cost> costs(graph.idLimit());
    BodyTotals totals;
    for (const OpId id : nodes) {
        const Op& op = graph.op(id);
        if (isVariable(op) || isConst(op))
            costs[id] = {parameters[id], storageCost(op, false).bytes};
        else
            costs[id].multiplyAdds = multiplyAddsOf(graph, id, shapes, totals);
        if (costs[id].multiplyAdds.value > 0 && frames.inputFrame(id) != LoopFrames::root)
            costs[id].multiplyAdds.restsOnUnknown = true;
    }
    return costs;
}

/// The top-level ops that the default signature runs, without the variables that repeat an earlier one's shared name.
std::vector<OpId> opsToCount(const Model& model)
{
    const Ends ends = endsOf(model);
    WalkLimits limits{.control = true};
    for (const End& input : ends.inputs)
        limits.stops.insert(input.tensor);
    std::vector<OpId> ops;
    for (const End& output : ends.outputs)
        if (!limits.stops.contains(output.tensor))
            ops.push_back(output.tensor.op);
    ops = walkBackward(model.top, ops, limits).ids();
    std::set<std::pair<std::string, std::string>> seen;
    std::erase_if(ops, [&](OpId id) {
        const Op& op = model.top.op(id);
        if (!isVariable(op))
            return false;
        const std::string& shared = op.attr("shared_name").s();
        return shared != unsharedName &&
               !seen.emplace(op.attr("container").s(), shared.empty() ? op.name : shared).second;
    });
    return ops;
}

/// The parameters of frozen ops: their constants, and those of the functions that they run.
Figure constantParameters(const Model& model, const std::vector<OpId>& ops)
{
    Figure total;
    const auto addConstants = [&](const Graph& graph, const std::vector<OpId>& ids) {
        for (const OpId id : ids)
            if (isConst(graph.op(id)))
                total += storageCost(graph.op(id), true).parameters;
    };
    addConstants(model.top, ops);
    std::vector<std::string> called;
    for (const OpId id : ops)
        for (const Callee& callee : calleesOf(model, model.top.op(id)))
            called.push_back(callee.function);
    for (const std::string& function : functionsReachedFrom(model, std::move(called)))
        if (!function.empty())
            addConstants(model.graph(function), model.graph(function).nodes());
    return total;
}
} // namespace

Figure& Figure::operator+=(const Figure& other)
{
    value += std::min(other.value, INT64_MAX - value);
    restsOnUnknown = restsOnUnknown || other.restsOnUnknown;
    return *this;
}

Cost& Cost::operator+=(const Cost& other)
{
    parameters += other.parameters;
    bytes += other.bytes;
    multiplyAdds += other.multiplyAdds;
    return *this;
}

std::vector<Figure> parameterCounts(const Graph& graph, std::span<const Role> roles)
{
    const std::vector<OpId> ops = graph.ops();
    const bool isFrozen = std::ranges::none_of(ops, [&](OpId id) { return standsForVariable(graph.op(id)); });
    std::vector<Figure> counts(graph.idLimit());
    for (const OpId id : ops)
        if (const Op& op = graph.op(id); isFrozen ? isConst(op) : isVariable(op) && !servesOptimiser(graph, roles, id))
            counts[id] = storageCost(op, isFrozen).parameters;
    return counts;
}

std::vector<Cost> costsOf(const Model& model, std::string_view function, const Shapes& shapes)
{
    std::vector<Cost> costs = costsWithin(model.graph(function), shapes);
    const std::map<OpId, OpId> captured = capturedWeights(model, function);
    // As at the top level, constants are no parameters where there are variables.
    const bool isFrozen =
        std::ranges::none_of(captured, [&](const auto& entry) { return isVariable(model.top.op(entry.second)); });
    OpSet counted;
    for (const auto& [argument, weight] : captured)
        if (counted.insert(weight))
            costs[argument] = storageCost(model.top.op(weight), isFrozen);
    return costs;
}

Cost graphCost(const Model& model, std::string_view function, std::span<const Cost> costs)
{
    if (!function.empty() || servingSignatureKey(model).empty())
        return totalCost(costs);
    const std::vector<OpId> ops = opsToCount(model);
    Cost total = totalCost(costs, ops);
    if (std::ranges::none_of(ops, [&](OpId id) { return isVariable(model.top.op(id)); }))
        total.parameters = constantParameters(model, ops);
    return total;
}

Cost totalCost(std::span<const Cost> costs)
{
    Cost total;
    for (const Cost& cost : costs)
        total += cost;
    return total;
}

Cost totalCost(std::span<const Cost> costs, std::span<const OpId> ops)
{
    Cost total;
    for (const OpId id : ops)
        if (id >= 0 && id < std::ssize(costs))
            total += costs[id];
    return total;
}

std::string figureText(const Figure& figure)
{
    return cat(figure.restsOnUnknown ? "at least " : "", withCommas(figure.value));
}
} // namespace graft
