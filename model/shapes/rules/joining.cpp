// Ops that join several tensors into one, or split one into several.
#include "model/base/text.h"
#include "model/shapes/rule_table.h"

#include <algorithm>

namespace graft {
namespace {
/// The values of inputs that are laid side by side along `axis` of the result.
Numbers joinedValues(const Site& site, int first, int count, const Dims& result, int axis)
{
    const std::int64_t total = productOf(result);
    if (total <= 0 || total > maxFollowedElements)
        return {};
    const std::int64_t rows = productOf(std::span(result).first(axis));
    Numbers values;
    for (std::int64_t row = 0; row < rows; ++row) {
        for (int slot = first; slot < first + count; ++slot) {
            const Numbers& given = site.fact(slot).values;
            const std::int64_t size =
                site.op().type == "Pack" ? total / count : elementCount(site.in(slot)).value_or(0);
            for (std::int64_t at = row * size / rows; at < (row + 1) * size / rows; ++at)
                values.push_back(at < std::ssize(given) ? given[at] : Number());
        }
    }
    return std::ranges::count(values, Number()) == std::ssize(values) ? Numbers() : values;
}

void concatRule(Site& site)
{
    const bool axisIsLast = site.op().type == "ConcatV2";
    const int first = axisIsLast ? 0 : 1;
    const int count = site.op().type == "QuantizedConcat" ? (site.inputCount() - 1) / 3 : site.inputCount() - 1;
    site.set(1, Dims());
    site.set(2, Dims());
    int model = first;
    while (model < first + count && !site.in(model))
        ++model;
    if (model >= first + count)
        return;
    const std::size_t rank = site.in(model)->size();
    const std::optional<std::int64_t> givenAxis = site.integer(axisIsLast ? count : 0);
    Dims dims(rank, unknownDim);
    if (!givenAxis) {
        site.set(0, dims);
        return;
    }
    const int axis = axisWithin(*givenAxis, rank);
    dims[axis] = 0;
    for (int slot = first; slot < first + count; ++slot) {
        Dims part = site.in(slot).value_or(Dims(rank, unknownDim));
        const std::int64_t length = part.size() == rank ? std::exchange(part[axis], unknownDim) : 0;
        if (!compatible(part, dims))
            throw Mismatch(
                cat(shapeText(site.in(model)), " and ", shapeText(site.in(slot)), " may differ only in axis ", axis));
        dims = *sameShape(dims, part);
        dims[axis] = addDims(dims[axis], length);
    }
    site.set(0, dims, joinedValues(site, first, count, dims, axis));
}

void packRule(Site& site)
{
    Shape shape;
    for (int slot = 0; slot < site.inputCount(); ++slot)
        shape = sameShape(shape, site.in(slot));
    if (!shape)
        return;
    const int axis = axisWithin(site.intAttr("axis"), shape->size() + 1);
    shape->insert(shape->begin() + axis, site.inputCount());
    site.set(0, shape, joinedValues(site, 0, site.inputCount(), *shape, axis));
}

/// Gives each output its length along the axis, in turn.
void setPieces(Site& site, const Fact& whole, int axis, const Dims& lengths, bool dropsAxis)
{
    std::vector<AxisRange> ranges = wholeRanges(*whole.shape);
    for (int port = 0; port < site.outputCount(); ++port) {
        Dims dims = *whole.shape;
        dims[axis] = ranges[axis].count = lengths[port];
        if (dropsAxis)
            dims.erase(dims.begin() + axis);
        site.set(port, std::move(dims), slicedValues(whole, ranges));
        ranges[axis].start = addDims(ranges[axis].start, lengths[port]);
    }
}

void unpackRule(Site& site)
{
    if (!site.in(0))
        return;
    const int axis = axisWithin(site.intAttr("axis"), site.in(0)->size());
    sameDim((*site.in(0))[axis], site.outputCount());
    setPieces(site, site.fact(0), axis, Dims(site.outputCount(), 1), true);
}

/// One of the sizes may be -1, for the rest.
Dims unevenLengths(const Site& site, std::int64_t whole)
{
    Dims lengths(site.outputCount());
    std::int64_t sum = 0;
    for (int port = 0; port < site.outputCount(); ++port) {
        lengths[port] = site.dimAt(1, port);
        sum = addDims(sum, std::max<std::int64_t>(lengths[port], 0));
    }
    const std::int64_t open = std::ranges::count(lengths, unknownDim);
    if (whole < 0 || sum < 0 || open > 1 || !site.integers(1))
        return lengths;
    if (open == 0 ? sum != whole : sum > whole)
        throw Mismatch(cat("the sizes add up to ", sum, ", and the axis has ", whole));
    std::ranges::replace(lengths, unknownDim, whole - sum);
    return lengths;
}

void splitRule(Site& site)
{
    const bool isEven = site.op().type == "Split";
    const Fact& whole = site.fact(isEven ? 1 : 0);
    const std::optional<std::int64_t> givenAxis = site.integer(isEven ? 0 : 2);
    if (!whole.shape)
        return;
    if (!givenAxis) {
        for (int port = 0; port < site.outputCount(); ++port)
            site.set(port, unknownOfRank(std::ssize(*whole.shape)));
        return;
    }
    const int axis = axisWithin(*givenAxis, whole.shape->size());
    const std::int64_t length = (*whole.shape)[axis];
    setPieces(site, whole, axis,
              isEven ? Dims(site.outputCount(), divideEvenly(length, site.outputCount())) : unevenLengths(site, length),
              false);
}

void concatOffsetRule(Site& site)
{
    const std::optional<std::int64_t> givenAxis = site.integer(0);
    const std::int64_t rank = site.length(1);
    const bool isKnown = givenAxis && rank <= maxRank && *givenAxis >= -rank && *givenAxis < rank;
    const int axis = isKnown ? axisWithin(*givenAxis, rank) : 0;
    Dims offset(isKnown ? rank : 0);
    for (int port = 0; port < site.outputCount(); ++port) {
        site.set(port, site.in(port + 1), dimsAsValues(offset));
        if (isKnown)
            offset[axis] = addDims(offset[axis], site.dimAt(port + 1, axis));
    }
}

void stitchRule(Site& site)
{
    const int count = site.inputCount() / 2;
    Shape row;
    std::int64_t rows = 0;
    std::vector<std::pair<std::int64_t, Number>> placed;
    for (int slot = 0; slot < count; ++slot) {
        if (site.in(slot))
            row = sameShape(row, subShape(site.in(count + slot), std::ssize(*site.in(slot))));
        const std::optional<Dims> indices = site.integers(slot);
        const Numbers& data = site.fact(count + slot).values;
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
    if (std::ranges::count(values, Number()) > 0)
        site.goBeyondImport();
    site.set(0, concatShapes(Dims{rows}, row), std::move(values));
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
    table.add("DynamicPartition", [](Site& site) {
        for (int port = 0; site.in(1) && port < site.outputCount(); ++port)
            site.set(port, concatShapes(Dims{unknownDim}, subShape(site.in(0), std::ssize(*site.in(1)))));
    });
}
} // namespace graft
