#include "model/shapes/rules/joining.h"

// Ops that join several tensors into one, or split one into several.
#include "model/base/text.h"

#include <algorithm>

namespace graft {
namespace {
/// The values of inputs that are laid side by side along `axis` of the result.
Numbers joinedValues(const ShapeContext& context, int first, int count, const Dims& result, int axis)
{
    const std::int64_t total = productOf(result);
    if (total <= 0 || total > maxFollowedElements)
        return {};
    const std::int64_t rows = productOf(std::span(result).first(axis));
    Numbers values;
    for (std::int64_t row = 0; row < rows; ++row) {
        for (int slot = first; slot < first + count; ++slot) {
            const Numbers& given = context.fact(slot).values;
            const std::int64_t size =
                context.op().type == "Pack" ? total / count : elementCount(context.in(slot)).value_or(0);
            for (std::int64_t at = row * size / rows; at < (row + 1) * size / rows; ++at)
                values.push_back(at < std::ssize(given) ? given[at] : Number());
        }
    }
    return std::ranges::count(values, Number()) == std::ssize(values) ? Numbers() : values;
}

void concatRule(ShapeContext& context)
{
    const bool axisIsLast = context.op().type == "ConcatV2";
    const int first = axisIsLast ? 0 : 1;
    const int count =
        context.op().type == "QuantizedConcat" ? (context.inputCount() - 1) / 3 : context.inputCount() - 1;
    context.set(1, Dims());
    context.set(2, Dims());
    int model = first;
    while (model < first + count && !context.in(model))
        ++model;
    if (model >= first + count)
        return;
    const std::size_t rank = context.in(model)->size();
    const std::optional<std::int64_t> givenAxis = context.integer(axisIsLast ? count : 0);
    Dims dims(rank, unknownDim);
    if (!givenAxis) {
        for (int slot = first; slot < first + count; ++slot)
            context.ranked(slot, rank);
        context.set(0, dims);
        return;
    }
    const int axis = axisWithin(*givenAxis, rank);
    dims[axis] = 0;
    for (int slot = first; slot < first + count; ++slot) {
        Dims part = context.in(slot).value_or(Dims(rank, unknownDim));
        const std::int64_t length = part.size() == rank ? std::exchange(part[axis], unknownDim) : 0;
        if (!compatible(part, dims))
            throw Mismatch(cat(shapeText(context.in(model)), " and ", shapeText(context.in(slot)),
                               " may differ only in axis ", axis));
        dims = *sameShape(dims, part);
        dims[axis] = addDims(dims[axis], length);
    }
    context.set(0, dims, joinedValues(context, first, count, dims, axis));
}

void packRule(ShapeContext& context)
{
    Shape shape;
    for (int slot = 0; slot < context.inputCount(); ++slot)
        shape = sameShape(shape, context.in(slot));
    if (!shape)
        return;
    const int axis = axisWithin(context.intAttr("axis"), shape->size() + 1);
    shape->insert(shape->begin() + axis, context.inputCount());
    context.set(0, shape, joinedValues(context, 0, context.inputCount(), *shape, axis));
}

/// Gives each output its length along the axis, in turn.
void setPieces(ShapeContext& context, const Fact& whole, int axis, const Dims& lengths, bool dropsAxis)
{
    std::vector<AxisRange> ranges = wholeRanges(*whole.shape);
    for (int port = 0; port < context.outputCount(); ++port) {
        Dims dims = *whole.shape;
        dims[axis] = ranges[axis].count = lengths[port];
        if (dropsAxis)
            dims.erase(dims.begin() + axis);
        context.set(port, std::move(dims), slicedValues(whole, ranges));
        ranges[axis].start = addDims(ranges[axis].start, lengths[port]);
    }
}

void unpackRule(ShapeContext& context)
{
    if (!context.in(0))
        return;
    const int axis = axisWithin(context.intAttr("axis"), context.in(0)->size());
    sameDim((*context.in(0))[axis], context.outputCount());
    setPieces(context, context.fact(0), axis, Dims(context.outputCount(), 1), true);
}

/// One of the sizes may be -1, for the rest.
Dims unevenLengths(const ShapeContext& context, std::int64_t whole)
{
    Dims lengths(context.outputCount());
    std::int64_t sum = 0;
    for (int port = 0; port < context.outputCount(); ++port) {
        lengths[port] = context.dimAt(1, port);
        sum = addDims(sum, std::max<std::int64_t>(lengths[port], 0));
    }
    const std::optional<Dims> given = context.integers(1);
    if (!given)
        return lengths;
    if (given->size() != lengths.size())
        context.refuseInput(
            1, cat("holds ", counted(std::ssize(*given), "size"), " for ", counted(context.outputCount(), "output")));
    context.requireValuesFrom(1, unknownDim);
    const std::int64_t open = std::ranges::count(lengths, unknownDim);
    if (open > 1)
        context.refuseInput(1, "may hold -1 only once");
    if (whole < 0 || sum < 0)
        return lengths;
    if (open == 0 ? sum != whole : sum > whole)
        throw Mismatch(cat("the sizes add up to ", sum, ", and the axis has ", whole));
    std::ranges::replace(lengths, unknownDim, whole - sum);
    return lengths;
}

void splitRule(ShapeContext& context)
{
    const bool isEven = context.op().type == "Split";
    const Fact& whole = context.fact(isEven ? 1 : 0);
    const std::optional<std::int64_t> givenAxis = context.scalar(isEven ? 0 : 2);
    if (!whole.shape)
        return;
    if (!givenAxis) {
        for (int port = 0; port < context.outputCount(); ++port)
            context.set(port, unknownOfRank(std::ssize(*whole.shape)));
        return;
    }
    const int axis = axisWithin(*givenAxis, whole.shape->size());
    const std::int64_t length = (*whole.shape)[axis];
    setPieces(context, whole, axis,
              isEven ? Dims(context.outputCount(), divideEvenly(length, context.outputCount()))
                     : unevenLengths(context, length),
              false);
}

void concatOffsetRule(ShapeContext& context)
{
    const std::optional<std::int64_t> givenAxis = context.integer(0);
    const std::int64_t rank = context.length(1);
    const bool isKnown =
        !context.isImport() && givenAxis && rank <= maxRank && *givenAxis >= -rank && *givenAxis < rank;
    const int axis = isKnown ? axisWithin(*givenAxis, rank) : 0;
    Dims offset(isKnown ? rank : 0);
    for (int port = 0; port < context.outputCount(); ++port) {
        context.set(port, context.in(port + 1), dimsAsValues(offset));
        if (isKnown)
            offset[axis] = addDims(offset[axis], context.dimAt(port + 1, axis));
    }
}

/// The rest of an input's shape, which must begin with `prefix`.
Shape shapeAfter(const ShapeContext& context, int slot, const Shape& prefix)
{
    if (!prefix)
        return std::nullopt;
    sameShape(subShape(context.atLeast(slot, prefix->size()), 0, std::ssize(*prefix)), prefix);
    return subShape(context.in(slot), std::ssize(*prefix));
}

void stitchRule(ShapeContext& context)
{
    const int count = context.inputCount() / 2;
    Shape row;
    std::int64_t rows = 0;
    std::vector<std::pair<std::int64_t, Number>> placed;
    for (int slot = 0; slot < count; ++slot) {
        row = sameShape(row, shapeAfter(context, count + slot, context.in(slot)));
        const std::optional<Dims> indices = context.integers(slot);
        const Numbers& data = context.fact(count + slot).values;
        rows = indices ? rows : unknownDim;
        for (std::size_t at = 0; rows >= 0 && at < indices->size(); ++at) {
            rows = (*indices)[at] < 0 ? unknownDim : std::max(rows, (*indices)[at] + 1);
            placed.emplace_back((*indices)[at], at < data.size() ? data[at] : Number());
        }
    }
    Numbers values(row == Dims() && rows > 0 && rows <= maxFollowedElements ? rows : 0);
    for (const auto& [index, value] : placed)
        if (!values.empty())
            values[index] = value;
    context.set(0, concatShapes(Dims{rows}, row), std::move(values));
}
} // namespace

void addJoiningRules(RuleTable& table)
{
    table.add("Concat ConcatV2 QuantizedConcat", concatRule);
    table.add("ConcatOffset", concatOffsetRule);
    table.add("Pack", packRule);
    table.add("Unpack", unpackRule);
    table.add("Split SplitV", splitRule);
    table.add("DynamicStitch ParallelDynamicStitch", stitchRule);
    table.add("DynamicPartition", [](ShapeContext& context) {
        const Shape shape = concatShapes(Dims{unknownDim}, shapeAfter(context, 0, context.in(1)));
        for (int port = 0; port < context.outputCount(); ++port)
            context.set(port, shape);
    });
}
} // namespace graft
