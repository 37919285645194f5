#include "model/onnx/value.h"

#include "model/eval/evaluate.h"
#include "model/onnx/spelling.h"

#include <cmath>
#include <numeric>

namespace graft::onnx {
namespace {
Dims withoutUnits(const Value& value, Layout layout)
{
    std::erase_if(layout, [&](std::int64_t axis) { return value.isUnit(axis); });
    return layout;
}

/// Shape inference does not know the ranks that every op needs, so a wrong one may come this far.
void requireFit(const Value& value, const Layout& layout)
{
    if (std::ranges::any_of(layout, [&](std::int64_t axis) { return axis >= value.rank(); }) ||
        withoutUnits(value, layout).size() != withoutUnits(value, plainLayout(value.rank())).size())
        throw Unwritable("reads a tensor of another rank than it needs");
}

Dims sizesIn(const Value& value, const Layout& layout)
{
    Dims sizes;
    for (const std::int64_t axis : layout)
        sizes.push_back(axis == spareAxis ? 1 : (*value.shape)[axis]);
    return sizes;
}

Wire packedConstant(Net& net, const Value& value, const std::function<Array()>& make)
{
    constexpr double lastCode = 255;
    if (value.isPackedAsHalf)
        return net.cast(net.constant(tf::DT_HALF, [make] { return converted(make(), tf::DT_HALF); }), tf::DT_FLOAT);
    if (!value.packedBytes || !(value.packedBytes->step > 0))
        return net.constant(value.type(), make);
    const double least = value.packedBytes->least;
    const double step = value.packedBytes->step;
    const Wire codes = net.constant(tf::DT_UINT8, [=] {
        const Array numbers = make();
        Array result(tf::DT_UINT8, numbers.dims());
        for (std::int64_t index = 0; index < result.size(); ++index)
            result.set(index, std::int64_t{
                                  std::lround(std::clamp((numbers.at<double>(index) - least) / step, 0.0, lastCode))});
        return result;
    });
    // DequantizeLinear would invite ONNX Runtime to quantise what is computed with them too.
    return spell(
        net, "Add(Mul(Cast(a, to=float32), b), c)",
        {codes, net.constant(scalarArray(tf::DT_FLOAT, step)), net.constant(scalarArray(tf::DT_FLOAT, least))});
}

Wire arrangedConstant(Net& net, const Value& value, const Layout& wanted)
{
    constexpr std::int64_t mostMadeAtOnce = 64;
    const Dims kept = withoutUnits(value, plainLayout(value.rank()));
    Dims order;
    for (const std::int64_t axis : withoutUnits(value, wanted))
        order.push_back(std::ranges::find(kept, axis) - kept.begin());
    const auto make = [array = value.constant->reshaped(sizesIn(value, kept)), order, sizes = sizesIn(value, wanted)] {
        if (std::ranges::is_sorted(order) || array.size() == 0)
            return array.reshaped(sizes);
        const std::optional<Array> moved = evaluate("Transpose", {array, converted(integerArray(order), tf::DT_INT32)});
        if (!moved)
            throw Refusal("a constant could not be transposed");
        return moved->reshaped(sizes);
    };
    return value.constant->size() <= mostMadeAtOnce ? net.constant(make()) : packedConstant(net, value, make);
}

/// For two layouts that differ only in their axes of size 1.
Wire withOtherUnits(Net& net, const Value& value, Wire wire, const Layout& stored, const Layout& wanted)
{
    Dims dropped;
    Dims added;
    for (std::size_t from = 0, to = 0; from < stored.size() || to < wanted.size();) {
        const bool isStoredUnit = from < stored.size() && value.isUnit(stored[from]);
        const bool isWantedUnit = to < wanted.size() && value.isUnit(wanted[to]);
        if (isStoredUnit && !isWantedUnit)
            dropped.push_back(static_cast<std::int64_t>(from));
        if (isWantedUnit && !isStoredUnit)
            added.push_back(static_cast<std::int64_t>(to));
        from += isStoredUnit || !isWantedUnit ? 1 : 0;
        to += isWantedUnit || !isStoredUnit ? 1 : 0;
    }
    const Dims sizes = sizesIn(value, wanted);
    if (!dropped.empty() && !added.empty() && std::ranges::count(sizes, unknownDim) <= 1 &&
        std::ranges::count(sizes, 0) == 0)
        return net.add("Reshape", {wire, net.integers(sizes)});
    if (!dropped.empty())
        wire = net.add("Squeeze", {wire, net.integers(dropped)});
    return added.empty() ? wire : net.add("Unsqueeze", {wire, net.integers(added)});
}
} // namespace

Value Value::of(Array constant)
{
    Value value;
    value.shape = constant.dims();
    value.isZeros = constant.isAll(0);
    value.constant = std::move(constant);
    return value;
}

int Value::rank() const
{
    if (!shape)
        throw Unwritable("reads a tensor whose rank is not known");
    return static_cast<int>(shape->size());
}

Layout Value::storedAxes() const
{
    return layout ? *layout : plainLayout(rank());
}

Layout plainLayout(int rank)
{
    Layout layout(rank);
    std::iota(layout.begin(), layout.end(), 0);
    return layout;
}

Layout channelsFirst(int rank)
{
    Layout layout = plainLayout(rank);
    if (rank > 2)
        std::rotate(layout.begin() + 1, layout.end() - 1, layout.end());
    return layout;
}

Wire arranged(Net& net, const Value& value, const Layout& wanted, bool broadcasts)
{
    requireFit(value, wanted);
    const Layout stored = value.storedAxes();
    const auto isUnit = [&](std::int64_t axis) { return value.isUnit(axis); };
    const auto leading = [&](const Layout& layout) {
        return std::ranges::find_if_not(layout, isUnit) - layout.begin();
    };
    const auto spared = !broadcasts      ? 0
                        : value.constant ? leading(wanted)
                                         : std::max<std::ptrdiff_t>(0, leading(wanted) - leading(stored));
    const Layout needed(wanted.begin() + spared, wanted.end());
    if (value.constant)
        return arrangedConstant(net, value, needed);
    if (!value.wire || value.wire.isList)
        throw Unwritable("reads a list or a handle as a tensor");
    if (withoutUnits(value, stored) == withoutUnits(value, needed))
        return withOtherUnits(net, value, value.wire, stored, needed);
    Layout asLong = stored;
    while (asLong.size() > needed.size())
        asLong.erase(std::ranges::find_if(asLong, isUnit));
    asLong.insert(asLong.begin(), needed.size() - asLong.size(), spareAxis);
    const Wire wire = withOtherUnits(net, value, value.wire, stored, asLong);
    Dims order;
    for (const std::int64_t axis : needed) {
        std::int64_t place = 0;
        while (std::ranges::count(order, place) > 0 || (isUnit(axis) ? !isUnit(asLong[place]) : asLong[place] != axis))
            ++place;
        order.push_back(place);
    }
    return net.add("Transpose", {wire}, {{"perm", order}});
}

Wire plain(Net& net, const Value& value)
{
    if (value.layout || value.constant)
        return arranged(net, value, plainLayout(value.rank()));
    if (!value.wire || value.wire.isList)
        throw Unwritable("reads a list or a handle as a tensor");
    return value.wire;
}

Value withAxes(const Value& value, const Dims& axes)
{
    Value result = value;
    result.shape = sizesIn(value, axes);
    if (value.constant && std::ranges::is_sorted(withoutUnits(value, axes))) {
        result.constant = value.constant->reshaped(*result.shape);
        return result;
    }
    if (value.constant)
        throw Unwritable("transposes a constant that cannot be folded");
    Layout layout = value.storedAxes();
    for (std::int64_t& axis : layout) {
        const auto found = axis == spareAxis ? axes.end() : std::ranges::find(axes, axis);
        axis = found == axes.end() ? spareAxis : found - axes.begin();
    }
    result.layout = layout == plainLayout(result.rank()) ? std::nullopt : std::optional(layout);
    return result;
}

Laid::Laid(Net& net, const Value& value) : rank(value.shape ? value.rank() : -1)
{
    if (!value.layout) {
        wire = plain(net, value);
        return;
    }
    layout = *value.layout;
    for (int axis = 0; axis < rank; ++axis) {
        if (std::ranges::count(*layout, axis) > 0)
            continue;
        const auto spare = std::ranges::find(*layout, spareAxis);
        const auto next = std::ranges::find_if(*layout, [axis](std::int64_t other) { return other > axis; });
        *(spare != layout->end() ? spare : layout->insert(next, spareAxis)) = axis;
    }
    wire = arranged(net, value, *layout);
}

std::int64_t Laid::at(std::int64_t axis) const
{
    if (rank >= 0 && (axis < -rank || axis >= rank))
        throw Unwritable("names an axis that its input lacks");
    const std::int64_t counted = axis < 0 && rank >= 0 ? axis + rank : axis;
    return layout ? std::ranges::find(*layout, counted) - layout->begin() : counted;
}

Dims Laid::stored(const Dims& numbers, std::int64_t ofSpare) const
{
    if (rank >= 0 && std::ssize(numbers) != rank)
        throw Unwritable("does not have one number for each axis of its input");
    Dims result;
    for (const std::int64_t axis : layout.value_or(plainLayout(static_cast<int>(numbers.size()))))
        result.push_back(axis == spareAxis ? ofSpare : numbers[axis]);
    return result;
}

Layout commonLayout(const Values& operands, std::int64_t needed)
{
    Layout best = plainLayout(operands[0].rank());
    for (const Value& operand : operands)
        requireFit(operand, best);
    const auto serves = [&](const Layout& layout) {
        return std::ranges::all_of(plainLayout(operands[0].rank()), [&](std::int64_t axis) {
            const auto isUnit = [axis](const Value& each) { return each.isUnit(axis); };
            return std::ranges::count(layout, axis) > 0 || (axis != needed && std::ranges::all_of(operands, isUnit));
        });
    };
    // The largest operand is the costliest to move. Among equals, one that has been moved is likely to be wanted so.
    std::tuple<std::size_t, bool, std::ptrdiff_t> bestScore{0, false, 0};
    for (const Value& operand : operands) {
        const Dims axes = withoutUnits(operand, operand.storedAxes());
        const std::tuple score{axes.size() + 1, !std::ranges::is_sorted(axes),
                               -std::ranges::count(operand.storedAxes(), spareAxis)};
        if (!operand.constant && score > bestScore && serves(operand.storedAxes())) {
            best = operand.storedAxes();
            bestScore = score;
        }
    }
    return best;
}
} // namespace graft::onnx
