#include "model/shapes/rules/reshaping.h"

// Ops that rearrange, repeat or pad one tensor.
#include "model/base/text.h"

#include <algorithm>
#include <set>

namespace graft {
namespace {
void reshapeRule(ShapeContext& context)
{
    context.set(1, Dims());
    context.set(2, Dims());
    Shape target = context.asShape(1);
    if (!target)
        return;
    const auto knownPart = [](Dims dims) {
        const auto open = static_cast<std::int64_t>(std::erase(dims, unknownDim));
        return std::pair(productOf(dims), open);
    };
    const auto [given, givenOpen] = context.in(0) ? knownPart(*context.in(0)) : std::pair(unknownDim, std::int64_t{0});
    const auto [fixed, open] = knownPart(*target);
    if (given >= 0 && fixed >= 0 && givenOpen + open <= 1) {
        const bool fits = open == 1        ? fixed == 0 || given % fixed == 0
                          : givenOpen == 1 ? given == 0 || fixed % given == 0
                                           : given == fixed;
        if (!fits)
            throw Mismatch(cat(shapeText(context.in(0)), givenOpen == 1 ? " has a multiple of " : " has ",
                               counted(given, "element"), ", which do not fill ", shapeText(target)));
        if (open == 1 && fixed > 0)
            *std::ranges::find(*target, unknownDim) = given / fixed;
    }
    context.set(0, std::move(target), context.fact(0).values);
}

void expandDimsRule(ShapeContext& context)
{
    Shape shape = context.in(0);
    const std::optional<std::int64_t> axis = context.integer(1);
    if (context.fact(1).isConstant() && !axis)
        context.refuseInput(1, "must hold a single axis");
    if (!shape || !axis)
        return;
    shape->insert(shape->begin() + axisWithin(*axis, shape->size() + 1), 1);
    context.set(0, std::move(shape), context.fact(0).values);
}

void squeezeRule(ShapeContext& context)
{
    Shape shape = context.in(0);
    const Dims axes = context.intsAttr("squeeze_dims");
    if (!shape || (axes.empty() && std::ranges::count(*shape, unknownDim) > 0))
        return;
    constexpr std::int64_t dropped = -2;
    for (const std::int64_t axis : axes) {
        std::int64_t& dim = (*shape)[axisWithin(axis, shape->size())];
        if (dim >= 0 && dim != 1)
            throw Mismatch(cat("axis ", axis, " has size ", dim, ", and only a size of 1 can be squeezed"));
        dim = dropped;
    }
    std::erase(*shape, axes.empty() ? 1 : dropped);
    context.set(0, std::move(shape), context.fact(0).values);
}

/// Of a matrix: the gradient of Tile builds a shape this way.
Numbers transposedValues(const ShapeContext& context)
{
    const Numbers& given = context.fact(0).values;
    Numbers values;
    if (given.empty() || context.in(0)->size() != 2 || context.integers(1) != Dims{1, 0})
        return values;
    const std::int64_t rows = context.in(0)->front();
    for (std::int64_t at = 0; at < std::ssize(given); ++at)
        values.push_back(given[at % rows * context.in(0)->back() + at / rows]);
    return values;
}

void transposeRule(ShapeContext& context)
{
    const Shape& shape = context.in(0);
    if (shape)
        context.shaped(1, Dims{std::ssize(*shape)});
    else if (context.length(1) < 2)
        return; // A scalar or a vector, perhaps.
    const Dims dims = context.ranked(0, shape ? shape->size() : std::min<std::int64_t>(context.length(1), maxRank + 1));
    Dims result = dims.size() == 1 && !context.isImport() ? dims : Dims(dims.size(), unknownDim);
    if (const std::optional<Dims> order = context.integers(1))
        std::ranges::transform(*order, result.begin(),
                               [&](std::int64_t axis) { return dims[axisWithin(axis, dims.size())]; });
    context.set(0, std::move(result), dims.size() <= 1 ? context.fact(0).values : transposedValues(context));
}

void reverseRule(ShapeContext& context)
{
    const Shape& shape = context.in(0);
    std::set<int> seen;
    for (const std::int64_t axis : shape ? context.integers(1).value_or(Dims()) : Dims())
        if (!seen.insert(axisWithin(axis, shape->size())).second)
            context.refuseInput(1, cat("names axis ", axis, " twice"));
    context.set(0, shape);
}

void reverseSequenceRule(ShapeContext& context)
{
    Shape shape = context.in(0);
    if (!shape)
        return;
    static_cast<void>(axisWithin(std::max<std::int64_t>(context.intAttr("seq_dim"), 0), shape->size()));
    std::int64_t& batch = (*shape)[axisWithin(context.intAttrFrom("batch_dim", 0), shape->size())];
    batch = sameDim(batch, context.length(1));
    context.set(0, std::move(shape));
}

void invertPermutationRule(ShapeContext& context)
{
    const Dims order = context.integers(0).value_or(Dims());
    Numbers inverse(order.size());
    for (double at = 0; const std::int64_t axis : order) {
        if (axis >= 0 && axis < std::ssize(order))
            inverse[axis] = at;
        ++at;
    }
    context.set(0, context.ranked(0, 1), std::move(inverse));
}

void tileRule(ShapeContext& context)
{
    Shape shape = context.asShape(1);
    if (shape && context.in(0))
        std::ranges::transform(*shape, context.ranked(0, shape->size()), shape->begin(), multiplyDims);
    else
        shape = unknownOfRank(context.in(0) ? std::ssize(*context.in(0)) : context.length(1));
    context.set(0, std::move(shape));
}

void padRule(ShapeContext& context)
{
    const Dims paddings = context.ranked(1, 2);
    sameDim(paddings[1], 2);
    context.requireValuesFrom(1, 0);
    Shape shape = context.in(0) ? context.in(0) : unknownOfRank(paddings[0]);
    if (!shape || (context.isImport() && context.op().type == "MirrorPadGrad" && paddings[0] < 0))
        return;
    if (paddings[0] >= 0)
        context.ranked(0, paddings[0]);
    for (std::size_t axis = 0; axis < shape->size(); ++axis) {
        const std::int64_t margin = addDims(context.dimAt(1, 2 * axis), context.dimAt(1, 2 * axis + 1));
        std::int64_t& dim = (*shape)[axis];
        dim = context.op().type != "MirrorPadGrad" ? addDims(dim, margin) : subtractDims(dim, margin);
    }
    context.set(0, std::move(shape));
}

void broadcastToRule(ShapeContext& context)
{
    Shape target = context.asShape(1);
    if (target && context.in(0)) {
        if (context.in(0)->size() > target->size())
            throw Mismatch(cat(shapeText(context.in(0)), " does not broadcast to ", shapeText(target)));
        for (auto dim = target->end() - std::ssize(*context.in(0)); const std::int64_t given : *context.in(0)) {
            *dim = given > 1 ? sameDim(given, *dim) : *dim;
            ++dim;
        }
    }
    context.set(0, std::move(target));
}
} // namespace

void addReshapingRules(RuleTable& table)
{
    table.add("Reshape QuantizedReshape", reshapeRule);
    table.add("ExpandDims", expandDimsRule);
    table.add("Squeeze", squeezeRule);
    table.add("Transpose ConjugateTranspose", transposeRule);
    table.add("Reverse", "[X] -> [X]");
    table.add("ReverseV2", reverseRule);
    table.add("ReverseSequence", reverseSequenceRule);
    table.add("Roll", "[X] [A] [A] -> [X]");
    table.add("InvertPermutation", invertPermutationRule);
    table.add("Tile", tileRule);
    table.add("Pad PadV2 MirrorPad MirrorPadGrad", padRule);
    table.add("BroadcastTo", broadcastToRule);
    table.add("EnsureShape", [](ShapeContext& context) {
        if (context.isImport() && context.in(0) && context.op().attr("shape").shape().unknown_rank())
            ShapeContext::refuseAttr("shape", "must have a known rank, since its input has one");
        context.set(0, sameShape(context.in(0), context.shapeAttr("shape")), context.fact(0).values);
    });
}
} // namespace graft
