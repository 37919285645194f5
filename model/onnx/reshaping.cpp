#include "model/onnx/reshaping.h"

#include "model/base/text.h"
#include "model/onnx/convolutions.h"
#include "model/onnx/images.h"
#include "model/onnx/products.h"
#include "model/onnx/spelling.h"

namespace graft::onnx {
namespace {
/// For a Reshape that only adds and drops sizes of 1: each new axis's old one.
std::optional<Dims> axesKeptBy(const Site& site)
{
    const Shape& before = site[0].shape;
    const Shape& after = site.resultShape();
    if (!before || !after)
        return std::nullopt;
    // One open size on each side is the same size.
    const bool hasOneOpen = std::ranges::count(*before, unknownDim) <= 1;
    const Shape from = hasOneOpen ? before : site.place.sampleShapeOf(site.op.inputs[0]);
    const Shape to = hasOneOpen ? after : site.place.sampleShapeOf({site.id, 0});
    if (!from || !to || from->size() != before->size() || to->size() != after->size())
        return std::nullopt;
    Dims axes;
    std::size_t next = 0;
    const auto skipUnits = [&] {
        while (next < before->size() && (*before)[next] == 1)
            ++next;
    };
    for (std::size_t axis = 0; axis < after->size(); ++axis) {
        if ((*after)[axis] == 1) {
            axes.push_back(next < before->size() && (*before)[next] == 1 ? static_cast<std::int64_t>(next++)
                                                                         : spareAxis);
            continue;
        }
        skipUnits();
        if (next == before->size() || (*from)[next] != (*to)[axis])
            return std::nullopt;
        axes.push_back(static_cast<std::int64_t>(next++));
    }
    skipUnits();
    return next == before->size() ? std::optional(axes) : std::nullopt;
}

/// The new shape with 0 for a size that stays, and -1 for one other that is open.
std::optional<Dims> constantShapeFor(const Site& site)
{
    Shape sizes = site.resultShape();
    if (!sizes || std::ranges::count(*sizes, 0) > 0)
        return std::nullopt;
    const Dims from = site.place.sampleShapeOf(site.op.inputs[0]).value_or(Dims());
    const Dims to = site.place.sampleShapeOf({site.id, 0}).value_or(Dims());
    for (std::size_t axis = 0; axis < std::min({from.size(), to.size(), sizes->size()}); ++axis)
        if ((*sizes)[axis] == unknownDim && from[axis] == to[axis])
            (*sizes)[axis] = 0;
    return std::ranges::count(*sizes, unknownDim) <= 1 ? sizes : std::nullopt;
}

Values reshape(Site& site)
{
    if (const std::optional<Dims> axes = axesKeptBy(site))
        return withAxes(site[0], *axes);
    for (const auto whole : {upsampling, unflattenedProduct})
        if (std::optional<Value> value = whole(site))
            return std::move(*value);
    if (const std::optional<Dims> sizes = constantShapeFor(site)) {
        const Value& source = site[0];
        Dims stored = source.layout.value_or(Dims());
        std::erase_if(stored, [&](std::int64_t axis) { return source.isUnit(axis); });
        const bool isInOrder = source.layout && std::ranges::is_sorted(stored) && std::ranges::count(*sizes, 0) == 0;
        return site.net.add("Reshape", {isInOrder ? source.wire : site.plain(0), site.net.integers(*sizes)});
    }
    constexpr int firstWithZeros = 14;
    return site.net.add("Reshape", {site.plain(0), site.sizes(1)},
                        site.net.opset >= firstWithZeros ? NodeAttrs{{"allowzero", 1}} : NodeAttrs());
}

Values squeeze(Site& site)
{
    Dims axes = site.integersOfAttr("squeeze_dims");
    if (!site[0].shape || (axes.empty() && !elementCount(site[0].shape)))
        return site.net.add("Squeeze",
                            axes.empty() ? Wires{site.plain(0)} : Wires{site.plain(0), site.net.integers(axes)});
    Value value = site[0];
    for (std::int64_t& axis : axes)
        axis = countedFromStart(axis, value.rank());
    for (int axis = value.rank() - 1; axis >= 0; --axis)
        if (axes.empty() ? value.isUnit(axis) : std::ranges::count(axes, axis) > 0)
            value = squeezed(value, axis);
    return value;
}

Values transpose(Site& site)
{
    Dims order = site.integers(1);
    Value value = site[0];
    value.shape = value.shape.value_or(Dims(order.size(), unknownDim));
    for (std::int64_t& axis : order)
        axis = countedFromStart(axis, value.rank());
    if (!std::ranges::is_permutation(order, plainLayout(value.rank())))
        throw Unwritable("does not name each axis once");
    return withAxes(value, order);
}

Values filling(Site& site, Wire shape, const Value& number)
{
    Value value = number.constant ? site.net.filled(shape, *number.constant)
                                  : site.net.add("Expand", {plain(site.net, number), shape});
    value.isZeros = number.isZeros;
    return value;
}

Lowering filledLike(double number)
{
    return [number](Site& site) {
        const Array one = converted(scalarArray(tf::DT_DOUBLE, number), site.resultType());
        if (!site[0].layout)
            return filling(site, shapeOf(site.net, site[0]), Value::of(one));
        Values filled = filling(site, site.net.add("Shape", {site[0].wire}), Value::of(one));
        filled[0].layout = site[0].layout;
        filled[0].shape = site[0].shape;
        return filled;
    };
}

Lowering randomLike(const char* type)
{
    return [type](Site& site) {
        const Wire like = site.net.filled(site.sizes(0), scalarArray(tf::DT_FLOAT, 0));
        return site.net.cast(site.net.add(type, {like}), site.resultType());
    };
}

/// Between the batch and blocks of the axes after it, by way of an axis for each part.
Values moveBlocks(Site& site)
{
    const bool toBatch = site.op.type == "SpaceToBatchND";
    if (std::optional<Value> convolution = toBatch ? std::nullopt : dilatedConvolution(site))
        return std::move(*convolution);
    Net& net = site.net;
    const Dims blocks = site.integers(1);
    const auto count = std::ssize(blocks);
    const std::int64_t rest = site[0].rank() - 1 - count;
    const Wire margins = spell(net, cat("Reshape(Transpose(Pad(a, [1,0,", rest, ",0])), [-1])"), {site.indices(2)});
    const Wire whole = toBatch ? net.add("Pad", {site.plain(0), margins}) : site.plain(0);
    const auto sizes = [&](std::int64_t first, std::int64_t end) {
        return spell(net, cat("Slice(Shape(a), [", first, "], [", end, "])"), {whole});
    };
    Wires apart{toBatch ? sizes(0, 1) : net.integers(blocks)};
    Wires joined{net.integers({-1})};
    Dims order;
    if (!toBatch) {
        apart.insert(apart.end(), {net.integers({-1}), sizes(1, 1 + count)});
        order.push_back(count);
    }
    for (std::int64_t axis = 0; axis < count; ++axis) {
        const Wire block = net.integers({blocks[axis]});
        joined.push_back(net.add(toBatch ? "Div" : "Mul", {sizes(axis + 1, axis + 2), block}));
        if (toBatch)
            apart.insert(apart.end(), {joined.back(), block});
        const Dims places = toBatch ? Dims{2 * axis + 2} : Dims{count + 1 + axis, axis};
        order.insert(order.end(), places.begin(), places.end());
    }
    for (std::int64_t axis = -1; toBatch && axis < count; ++axis)
        order.push_back(std::max<std::int64_t>(2 * axis + 1, 0));
    for (std::int64_t axis = 0; axis < rest; ++axis)
        order.push_back(2 * count + 1 + axis);
    for (Wires* parts : {&apart, &joined})
        parts->push_back(sizes(1 + count, 1 + count + rest));
    const Wire moved =
        spell(net, cat("Reshape(Transpose(Reshape(a, b), perm=[", join(order, ","), "]), c)"),
              {whole, net.add("Concat", apart, {{"axis", 0}}), net.add("Concat", joined, {{"axis", 0}})});
    return toBatch ? moved : spell(net, "Pad(a, Neg(b))", {moved, margins});
}
} // namespace

Wire shapeOf(Net& net, const Value& value)
{
    if (elementCount(value.shape))
        return net.integers(*value.shape);
    const Laid laid(net, value);
    const Wire sizes = net.add("Shape", {laid.wire});
    Dims places;
    for (int axis = 0; laid.layout && axis < laid.rank; ++axis)
        places.push_back(laid.at(axis));
    return laid.layout ? net.add("Gather", {sizes, net.integers(places)}) : sizes;
}

Value expanded(const Value& value, int axis)
{
    Dims axes = plainLayout(value.rank());
    axes.insert(axes.begin() + axis, spareAxis);
    return withAxes(value, axes);
}

Value squeezed(Value value, int axis)
{
    Dims axes = plainLayout(value.rank());
    axes.erase(axes.begin() + axis);
    (*value.shape)[axis] = 1;
    return withAxes(value, axes);
}

void addReshaping(LoweringTable& table)
{
    table.add("Reshape", reshape);
    table.add("Squeeze", squeeze);
    table.add("Transpose", transpose);
    table.add("ExpandDims", [](Site& site) -> Values {
        if (!site[0].shape || !site[1].constant)
            return site.net.add("Unsqueeze", {site.plain(0), site.sizes(1)});
        return expanded(site[0], site.axis(1, site[0].rank() + 1));
    });
    table.add("Shape ShapeN", [](Site& site) {
        Values shapes;
        for (const Value& input : site.inputs)
            shapes.push_back(elementCount(input.shape)
                                 ? Value::of(converted(integerArray(*input.shape), site.resultType()))
                                 : shapeOf(site.net, input));
        return shapes;
    });
    table.add("Size", [](Site& site) { return site.net.add("Size", {Laid(site.net, site[0]).wire}); });
    table.add("Rank", [](Site& site) -> Values {
        return site[0].shape ? Value::of(scalarArray(tf::DT_INT32, site[0].rank())) : site.spell("Size(Shape(a))");
    });
    table.add("Fill", [](Site& site) { return filling(site, site.sizes(0), site[1]); });
    table.add("ZerosLike", filledLike(0));
    table.add("OnesLike", filledLike(1));
    table.add("BroadcastTo", "Expand(a, Cast(b, to=int64))");
    table.add("BroadcastArgs", "Shape(Expand(Expand(0L, Cast(a, to=int64)), Cast(b, to=int64)))");
    table.add("Range", "Range(a, b, c)");
    table.add("LinSpace", "Add(a, Mul(Cast(Range(0L, n@Cast(c, to=int64), 1L), to=a), "
                          "Div(Sub(b, a), Cast(Max(Sub(n, 1L), 1L), to=a))))");
    table.add("RandomUniform", randomLike("RandomUniformLike"));
    table.add("RandomStandardNormal", randomLike("RandomNormalLike"));
    table.add("SpaceToBatchND BatchToSpaceND", moveBlocks);
}
} // namespace graft::onnx
