#include "model/onnx/reductions.h"

#include "model/base/sort_distinct.h"
#include "model/base/text.h"
#include "model/onnx/reshaping.h"
#include "model/onnx/spelling.h"

namespace graft::onnx {
namespace {
/// ONNX Runtime ignores a negative axis of a tensor without elements, so the axes are counted from the start.
Wire sumOfComputedAxes(Net& net, Wire wire, Wire axes, bool keeps)
{
    return net.add("ReduceSum", {wire, spell(net, "Where(Less(b, 0L), Add(b, Shape(Shape(a))), b)", {wire, axes})},
                   {{"keepdims", keeps}, {"noop_with_empty_axes", 1}});
}

Wire reduced(Net& net, const std::string& type, Wire wire, const Dims& axes, bool keeps)
{
    if (type == "ReduceMean" && elementKind(wire.type) != ElementKind::Real)
        return net.cast(spell(net, "Div(b, Div(Size(a), Max(Size(b), 1L)))",
                              {wire, reduced(net, "ReduceSum", net.cast(wire, tf::DT_INT64), axes, keeps)}),
                        wire.type);
    if (type == "ReduceSum" && std::ranges::any_of(axes, [](std::int64_t axis) { return axis < 0; }))
        return sumOfComputedAxes(net, wire, net.integers(axes), keeps);
    if (type == "ReduceSum")
        return net.add(type, {wire, net.integers(axes)}, {{"keepdims", keeps}});
    return net.add(type, {wire}, {{"axes", axes}, {"keepdims", keeps}});
}

/// `reduce` gets a wire and its stored axes, and keeps those with size 1 if it is told to.
Value alongAxes(Site& site, Dims axes, bool keeps, const std::function<Wire(Wire, const Dims&, bool)>& reduce)
{
    if (!site[0].shape)
        return reduce(site.plain(0), axes, keeps);
    const Laid laid(site.net, site[0]);
    for (std::int64_t& axis : axes)
        axis = countedFromStart(axis, laid.rank);
    sortDistinct(axes);
    Dims stored;
    for (const std::int64_t axis : axes)
        stored.push_back(laid.at(axis));
    std::ranges::sort(stored);
    Layout layout = laid.layout.value_or(plainLayout(laid.rank));
    const Layout all = plainLayout(static_cast<int>(layout.size()));
    const bool pools = site.op.type == "Mean" && elementKind(laid.wire.type) == ElementKind::Real &&
                       laid.wire.type != tf::DT_DOUBLE && all.size() > 3 && stored == Dims(all.begin() + 2, all.end());
    if (!keeps && !pools)
        std::erase_if(layout, [&](std::int64_t axis) { return std::ranges::count(axes, axis) > 0; });
    Value value(pools ? site.net.add("GlobalAveragePool", {laid.wire}) : reduce(laid.wire, stored, keeps), layout);
    value.shape = site[0].shape;
    for (const std::int64_t axis : axes)
        (*value.shape)[axis] = 1;
    Dims left = plainLayout(laid.rank);
    std::erase_if(left, [&](std::int64_t axis) { return !keeps && std::ranges::count(axes, axis) > 0; });
    return withAxes(value, left);
}

Lowering reduction(const char* type)
{
    return [type](Site& site) -> Values {
        const bool keeps = site.op.attr("keep_dims").b();
        if (site.op.type == "Sum" && !site[1].constant)
            return sumOfComputedAxes(site.net, site.plain(0), site.sizes(1), keeps);
        if (site.integers(1).empty())
            return site.op.type == "EuclideanNorm" ? site.spell("Abs(a)") : site[0];
        return alongAxes(site, site.integers(1), keeps, [&](Wire wire, const Dims& axes, bool kept) {
            return reduced(site.net, type, wire, axes, kept);
        });
    };
}

/// By counting, since the least of no elements is not defined.
Lowering logical(const char* counted, const char* verdict)
{
    return [=](Site& site) -> Values {
        if (site.integers(1).empty())
            return site[0];
        return alongAxes(
            site, site.integers(1), site.op.attr("keep_dims").b(), [&](Wire wire, const Dims& axes, bool keeps) {
                const Wire count = reduced(site.net, "ReduceSum", spell(site.net, counted, {wire}), axes, keeps);
                return spell(site.net, verdict, {count});
            });
    };
}

Values extremePlace(Site& site)
{
    return alongAxes(site, site.integers(1), false, [&](Wire wire, const Dims& axes, bool keeps) {
        return site.net.add(site.op.type, {wire}, {{"axis", axes.at(0)}, {"keepdims", keeps}});
    });
}

Values normalised(Site& site)
{
    const Laid laid(site.net, site[0]);
    return laid.with(site.net.add(site.op.type, {laid.wire}, {{"axis", laid.at(-1)}}));
}

Values cumulativeSum(Site& site)
{
    const NodeAttrs attrs{{"exclusive", site.op.attr("exclusive").b()}, {"reverse", site.op.attr("reverse").b()}};
    if (!site[1].constant)
        return site.net.add("CumSum", {site.plain(0), site.plain(1)}, attrs);
    const Laid laid(site.net, site[0]);
    const Wire axis = site.net.constant(integerArray({laid.at(site.integers(1).at(0))}).reshaped({}));
    return laid.with(site.net.add("CumSum", {laid.wire, axis}, attrs));
}

Values largest(Site& site)
{
    const Laid laid(site.net, site[0]);
    const Wires results = site.net.addMany("TopK", {laid.wire, site.sizes(1)}, {{"axis", laid.at(-1)}}, 2);
    return {laid.with(results[0]), laid.with(results[1])};
}

Values nthElement(Site& site)
{
    const Wire count = spell(site.net, "Add(a, 1L)", {site.sizes(1)});
    const Wire first =
        site.net.addMany("TopK", {site.plain(0), count}, {{"largest", site.op.attr("reverse").b()}}, 2)[0];
    return spell(site.net, "Gather(a, -1L, axis=-1)", {first});
}

Values distinct(Site& site)
{
    const Wires results = site.net.addMany("Unique", {site.plain(0)}, {{"sorted", 0}}, 4);
    return site.op.type == "Unique" ? Wires{results[0], results[2]} : Wires{results[0], results[2], results[3]};
}
} // namespace

Wire sumOfLastAxis(const Site& site, Wire terms)
{
    const Shape& shape = site.resultShape();
    return reduced(site.net, "ReduceSum", terms, {shape ? std::ssize(*shape) : -1}, false);
}

void addReductions(LoweringTable& table)
{
    table.add("Sum", reduction("ReduceSum"));
    table.add("Mean", reduction("ReduceMean"));
    table.add("Max", reduction("ReduceMax"));
    table.add("Min", reduction("ReduceMin"));
    table.add("Prod", reduction("ReduceProd"));
    table.add("EuclideanNorm", reduction("ReduceL2"));
    table.add("All", logical("Cast(Not(a), to=int32)", "Equal(a, 0)"));
    table.add("Any", logical("Cast(a, to=int32)", "Greater(a, 0)"));
    table.add("ArgMax ArgMin", extremePlace);
    table.add("Softmax LogSoftmax", normalised);
    table.add("Cumsum", cumulativeSum);
    table.add("TopKV2", largest);
    table.add("NthElement", nthElement);
    table.add("Unique UniqueWithCounts", distinct);
}
} // namespace graft::onnx
