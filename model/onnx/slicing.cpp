#include "model/onnx/slicing.h"

#include "model/base/text.h"
#include "model/onnx/recurrent.h"
#include "model/onnx/reshaping.h"
#include "model/onnx/spelling.h"

#include <bit>

namespace graft::onnx {
namespace {
constexpr std::int64_t pastTheEnd = INT64_MAX;
constexpr std::int64_t beforeTheStart = INT64_MIN;

/// The same axes, with other sizes along these.
Value resized(const Laid& laid, Wire wire, Shape shape, const Dims& axes)
{
    Value value = laid.with(wire);
    for (const std::int64_t axis : shape ? axes : Dims())
        (*shape)[axis] = unknownDim;
    value.shape = std::move(shape);
    return value;
}

Value concatenated(Net& net, const Values& parts, int axis)
{
    const Layout layout = commonLayout(parts, axis);
    Wires wires;
    for (const Value& part : parts)
        wires.push_back(arranged(net, part, layout));
    const std::int64_t stored = std::ranges::find(layout, axis) - layout.begin();
    Value result = wires.size() == 1 ? wires[0] : net.add("Concat", wires, {{"axis", stored}});
    result.layout = layout == plainLayout(parts[0].rank()) ? std::nullopt : std::optional(layout);
    result.shape = parts[0].shape;
    (*result.shape)[axis] = unknownDim;
    return result;
}

bool haveOneRank(const Values& values)
{
    return std::ranges::all_of(values,
                               [&](const Value& each) { return each.shape && each.rank() == values[0].rank(); });
}

Values concat(Site& site)
{
    const int axisSlot = site.op.type == "Concat" ? 0 : static_cast<int>(site.inputs.size()) - 1;
    Values parts = site.inputs;
    parts.erase(parts.begin() + axisSlot);
    if (!haveOneRank(parts)) {
        Wires wires;
        for (const Value& part : parts)
            wires.push_back(plain(site.net, part));
        return site.net.add("Concat", wires, {{"axis", site.integers(axisSlot).at(0)}});
    }
    const int axis = site.axis(axisSlot, parts[0].rank());
    if (std::optional<Value> both =
            parts.size() == 2 ? bothDirections(site.net, parts[0], parts[1], axis) : std::nullopt)
        return std::move(*both);
    return concatenated(site.net, parts, axis);
}

Values pack(Site& site)
{
    const std::int64_t given = site.op.attr("axis").i();
    if (!haveOneRank(site.inputs)) {
        Wires wires;
        for (const Value& part : site.inputs)
            wires.push_back(site.net.add("Unsqueeze", {plain(site.net, part), site.net.integers({given})}));
        return site.net.add("Concat", wires, {{"axis", given}});
    }
    const int axis = countedFromStart(given, site[0].rank() + 1);
    for (Value& part : site.inputs)
        part = expanded(part, axis);
    return site.inputs.size() == 1 ? site[0] : concatenated(site.net, site.inputs, axis);
}

Values splitting(Net& net, const Value& whole, std::int64_t axis, int count, Wire sizes = {})
{
    if (count == 1)
        return whole;
    const Laid laid(net, whole);
    // Without sizes, ONNX Runtime takes two Split nodes for one, though they have other numbers of results.
    if (const std::int64_t size = whole.shape ? (*whole.shape)[countedFromStart(axis, whole.rank())] : unknownDim;
        !sizes && count > 0)
        sizes =
            size != unknownDim
                ? net.integers(Dims(count, size / count))
                : spell(net, cat("Expand(Div(Gather(Shape(a), ", laid.at(axis), "L), ", count, "L), [", count, "])"),
                        {laid.wire});
    Values parts;
    for (const Wire part : net.addMany("Split", {laid.wire, sizes}, {{"axis", laid.at(axis)}}, count))
        parts.push_back(
            resized(laid, part, whole.shape, whole.shape ? Dims{countedFromStart(axis, whole.rank())} : Dims()));
    return parts;
}

Values splitBySizes(Site& site)
{
    const std::int64_t axis = site.integers(2).at(0);
    const int count = site.place.graph.portCount(site.id);
    Dims known;
    for (int port = 0; port < count; ++port) {
        const Shape& part = site.place.shapeOf({site.id, port});
        known.push_back(part ? (*part)[countedFromStart(axis, static_cast<int>(part->size()))] : unknownDim);
    }
    const Wire sizes =
        std::ranges::count(known, unknownDim) == 0
            ? site.net.integers(known)
            : spell(site.net, cat("Where(Less(a, 0), Sub(Gather(b, ", axis, "L), Add(ReduceSum(a), 1)), a)"),
                    {site.sizes(1), shapeOf(site.net, site[0])});
    return splitting(site.net, site[0], axis, count, sizes);
}

Values unpack(Site& site)
{
    const std::int64_t axis = site.op.attr("axis").i();
    Values parts = splitting(site.net, site[0], axis, site.place.graph.portCount(site.id));
    for (Value& part : parts)
        part = part.shape ? squeezed(part, countedFromStart(axis, part.rank()))
                          : site.net.add("Squeeze", {part.wire, site.net.integers({axis})});
    return parts;
}

Value sliced(Net& net, const Value& whole, Wire begin, Wire end, const Dims& axes, const Dims& steps = {})
{
    if (axes.empty())
        return whole;
    const Laid laid(net, whole);
    Dims stored;
    for (const std::int64_t axis : axes)
        stored.push_back(laid.at(axis));
    Wires inputs{laid.wire, begin, end, net.integers(stored)};
    if (steps != Dims(steps.size(), 1))
        inputs.push_back(net.integers(steps));
    return resized(laid, net.add("Slice", inputs), whole.shape, axes);
}

Values slice(Site& site)
{
    Net& net = site.net;
    if (!site[1].constant || !site[2].constant) {
        const Wire end =
            spell(net, cat("Where(Less(b, 0), ", pastTheEnd, "L, Add(a, b))"), {site.sizes(1), site.sizes(2)});
        return net.add("Slice", {site.plain(0), site.sizes(1), end});
    }
    const Dims sizes = site.integers(2);
    Dims begin;
    Dims end;
    Dims axes;
    for (std::int64_t axis = 0; const std::int64_t first : site.integers(1)) {
        if (const std::int64_t size = sizes.at(axis);
            first != 0 || (size >= 0 && (!site[0].shape || size != site[0].shape->at(axis)))) {
            begin.push_back(first);
            end.push_back(size < 0 ? pastTheEnd : first + size);
            axes.push_back(axis);
        }
        ++axis;
    }
    return sliced(net, site[0], net.integers(begin), net.integers(end), axes);
}

/// The entries of a StridedSlice that cut something.
struct Cuts {
    Dims entries;
    Dims axes;
    Dims steps;
    /// Where a mask decides; else nothing.
    std::vector<std::optional<std::int64_t>> begin;
    std::vector<std::optional<std::int64_t>> end;
    Dims shrinks;
    /// For each axis of the result, the input's.
    Dims resultAxes;
};

Cuts cutsOf(const Site& site, const Value& whole)
{
    const Dims steps = site.integers(3);
    const auto has = [&](const char* mask, std::size_t entry) {
        return entry < 32 && (site.op.attr(mask).i() >> entry & 1) != 0;
    };
    Cuts cuts;
    std::int64_t axis = 0;
    for (std::size_t entry = 0; entry < steps.size(); ++entry) {
        if (has("ellipsis_mask", entry)) {
            std::int64_t later = 0;
            for (std::size_t other = entry + 1; other < steps.size(); ++other)
                later += has("new_axis_mask", other) ? 0 : 1;
            while (axis < whole.rank() - later)
                cuts.resultAxes.push_back(axis++);
            continue;
        }
        if (has("new_axis_mask", entry)) {
            cuts.resultAxes.push_back(spareAxis);
            continue;
        }
        const bool shrinks = has("shrink_axis_mask", entry);
        const bool fromStart = !shrinks && has("begin_mask", entry);
        const bool toEnd = !shrinks && has("end_mask", entry);
        if (!shrinks)
            cuts.resultAxes.push_back(axis);
        if (shrinks ? !whole.isUnit(countedFromStart(axis, whole.rank())) : !fromStart || !toEnd || steps[entry] != 1) {
            cuts.entries.push_back(static_cast<std::int64_t>(entry));
            cuts.axes.push_back(countedFromStart(axis, whole.rank()));
            cuts.steps.push_back(shrinks ? 1 : steps[entry]);
            cuts.begin.push_back(fromStart ? std::optional(steps[entry] > 0 ? 0 : pastTheEnd) : std::nullopt);
            cuts.end.push_back(toEnd ? std::optional(steps[entry] > 0 ? pastTheEnd : beforeTheStart) : std::nullopt);
            cuts.shrinks.push_back(shrinks ? 1 : 0);
        }
        ++axis;
    }
    while (axis < whole.rank())
        cuts.resultAxes.push_back(axis++);
    return cuts;
}

/// One number for each cut: the mask's, or else the input's.
Value boundsOf(const Site& site, int slot, const Cuts& cuts, const std::vector<std::optional<std::int64_t>>& masked)
{
    Dims numbers;
    Dims isMasked;
    const Dims given = site[slot].constant ? site.integers(slot) : Dims();
    for (std::size_t cut = 0; cut < masked.size(); ++cut) {
        numbers.push_back(masked[cut].value_or(given.empty() ? 0 : given.at(cuts.entries[cut])));
        isMasked.push_back(masked[cut] ? 1 : 0);
    }
    if (site[slot].constant || std::ranges::count(isMasked, 0) == 0)
        return Value::of(integerArray(numbers));
    Wire wire = site.sizes(slot);
    if (cuts.entries.size() != site.integers(3).size())
        wire = site.net.add("Gather", {wire, site.net.integers(cuts.entries)});
    if (std::ranges::count(isMasked, 1) == 0)
        return wire;
    return site.net.add(
        "Where", {site.net.constant(converted(integerArray(isMasked), tf::DT_BOOL)), site.net.integers(numbers), wire});
}

Values stridedSlice(Site& site)
{
    Net& net = site.net;
    // Without an ellipsis, the axes after those that it names do not matter.
    const bool knowsRank = site[0].shape || site.op.attr("ellipsis_mask").i() != 0;
    if (!knowsRank)
        site.inputs[0].shape =
            Dims(site.integers(3).size() - std::popcount(static_cast<std::uint32_t>(site.op.attr("new_axis_mask").i())),
                 unknownDim);
    Cuts cuts = cutsOf(site, site[0]);
    const Value begin = boundsOf(site, 1, cuts, cuts.begin);
    for (std::size_t cut = 0; begin.constant && cut < cuts.end.size(); ++cut)
        if (const auto first = begin.constant->at<std::int64_t>(static_cast<std::int64_t>(cut)); cuts.shrinks[cut] != 0)
            cuts.end[cut] = first == -1 ? pastTheEnd : first + 1;
    Wire end = plain(net, boundsOf(site, 2, cuts, cuts.end));
    if (!begin.constant && std::ranges::count(cuts.shrinks, 1) > 0)
        end = spell(net, cat("Where(c, Where(Equal(a, -1), ", pastTheEnd, "L, Add(a, 1)), b)"),
                    {begin.wire, end, net.constant(converted(integerArray(cuts.shrinks), tf::DT_BOOL))});
    Value value = sliced(net, site[0], plain(net, begin), end, cuts.axes, cuts.steps);
    for (std::size_t cut = 0; cut < cuts.axes.size(); ++cut)
        if (cuts.shrinks[cut] != 0)
            (*value.shape)[cuts.axes[cut]] = 1;
    if (knowsRank)
        return withAxes(value, cuts.resultAxes);
    Dims dropped = plainLayout(value.rank());
    std::erase_if(dropped, [&](std::int64_t axis) { return std::ranges::count(cuts.resultAxes, axis) > 0; });
    Dims added = plainLayout(static_cast<int>(cuts.resultAxes.size()));
    std::erase_if(added, [&](std::int64_t axis) { return cuts.resultAxes[axis] != spareAxis; });
    const Wire kept = dropped.empty() ? value.wire : net.add("Squeeze", {value.wire, net.integers(dropped)});
    return added.empty() ? kept : net.add("Unsqueeze", {kept, net.integers(added)});
}

/// Whether a max pool reads the op, directly or through ops that may leave no node.
bool leadsToMaxPool(const Graph& graph, OpId id)
{
    constexpr std::size_t mostVisited = 16;
    std::vector<OpId> reached{id};
    for (std::size_t next = 0; next < std::min(reached.size(), mostVisited); ++next) {
        for (const Use& use : graph.uses(reached[next])) {
            const Op& reader = graph.op(use.op);
            if (reader.type.starts_with("MaxPool"))
                return true;
            if (isIdentity(reader) || reader.is({"ExpandDims", "Reshape", "Transpose", "Cast"}))
                reached.push_back(use.op);
        }
    }
    return false;
}

/// Nothing for the default, which is 0.
Wire fillerOf(Site& site)
{
    const bool isGiven = site.op.type == "PadV2";
    const bool isZero = site.op.type == "Pad" || (isGiven && site[2].constant && site[2].constant->isAll(0));
    if (!isZero || elementKind(site.resultType()) != ElementKind::Real || !leadsToMaxPool(site.place.graph, site.id))
        return isGiven ? site.plain(2) : Wire();
    // ONNX Runtime would merge a padding of 0 into the pool, whose own padding never wins. It leaves one of -0 alone.
    Array zero(site.resultType(), {});
    zero.set(0, -0.0);
    return site.net.constant(zero);
}

Values pad(Site& site)
{
    Net& net = site.net;
    const Wire filler = fillerOf(site);
    const auto padded = [&](Wire wire, Wire margins) {
        return net.add("Pad", filler ? Wires{wire, margins, filler} : Wires{wire, margins},
                       site.op.type == "MirrorPad" ? NodeAttrs{{"mode", "reflect"}} : NodeAttrs());
    };
    const bool isSymmetric = site.op.attr("mode").s() == "SYMMETRIC";
    if (!site[1].constant && !isSymmetric)
        return padded(site.plain(0), spell(net, "Reshape(Transpose(a), [-1])", {site.indices(1)}));
    const Dims pairs = site.integers(1);
    std::array<Dims, 2> sides;
    for (std::size_t at = 0; at < pairs.size(); ++at)
        sides[at % 2].push_back(pairs[at]);
    Laid laid(net, site[0]);
    for (std::int64_t axis = 0; isSymmetric && axis < std::ssize(sides[1]); ++axis) {
        const std::string along = cat("], [", laid.at(axis), "], [-1])");
        const std::string before = cat("Slice(a, [", sides[0][axis] - 1, "], [", beforeTheStart, along, ", ");
        const std::string after = cat(", Slice(a, [-1], [", -1 - sides[1][axis], along);
        if (sides[0][axis] > 0 || sides[1][axis] > 0)
            laid.wire = spell(net,
                              cat("Concat(", sides[0][axis] > 0 ? before : "", 'a', sides[1][axis] > 0 ? after : "",
                                  ", axis=", laid.at(axis), ')'),
                              {laid.wire});
    }
    Dims margins = laid.stored(sides[0], 0);
    std::ranges::copy(laid.stored(sides[1], 0), std::back_inserter(margins));
    return laid.with(isSymmetric || margins.empty() ? laid.wire : padded(laid.wire, net.integers(margins)));
}

Values tile(Site& site)
{
    if (!site[1].constant)
        return site.spell("Tile(a, Cast(b, to=int64))");
    const Laid laid(site.net, site[0]);
    const Dims times = laid.stored(site.integers(1), 1);
    return laid.with(times.empty() ? laid.wire : site.net.add("Tile", {laid.wire, site.net.integers(times)}));
}

Values reverseSequences(Site& site)
{
    const int rank = site[0].rank();
    Layout layout{countedFromStart(site.op.attr("seq_dim").i(), rank),
                  countedFromStart(site.op.attr("batch_dim").i(), rank)};
    for (int axis = 0; axis < rank; ++axis)
        if (axis != layout[0] && axis != layout[1])
            layout.push_back(axis);
    return Value(site.net.add("ReverseSequence", {arranged(site.net, site[0], layout), site.indices(1)}), layout);
}
} // namespace

Value reversed(Net& net, const Value& value, int axis)
{
    if (value.isUnit(axis))
        return value;
    const Layout layout = value.storedAxes();
    const std::int64_t stored = std::ranges::find(layout, axis) - layout.begin();
    Value result(value.unreversed, value.layout);
    result.shape = value.shape;
    result.recurrence = value.recurrence;
    if (value.unreversed && value.reversedAxis == stored)
        return result;
    result.unreversed = arranged(net, value, layout);
    result.reversedAxis = stored;
    result.wire = spell(net, cat("Slice(a, [-1], [", beforeTheStart, "], [", stored, "], [-1])"), {result.unreversed});
    return result;
}

void addSlicing(LoweringTable& table)
{
    table.add("Concat ConcatV2", concat);
    table.add("Pack ParallelConcat", [](Site& site) -> Values {
        return site.op.type == "Pack" ? pack(site)
                                      : concatenated(site.net, site.inputs, countedFromStart(0, site[0].rank()));
    });
    table.add("Unpack", unpack);
    table.add("Split", [](Site& site) {
        return splitting(site.net, site[1], site.integers(0).at(0), site.place.graph.portCount(site.id));
    });
    table.add("SplitV", splitBySizes);
    table.add("Slice", slice);
    table.add("StridedSlice", stridedSlice);
    table.add("Pad PadV2 MirrorPad", pad);
    table.add("Tile", tile);
    table.add("ReverseSequence", reverseSequences);
    table.add("ReverseV2", [](Site& site) {
        Value value = site[0];
        for (const std::int64_t axis : site.integers(1))
            value = reversed(site.net, value, countedFromStart(axis, value.rank()));
        return value;
    });
}
} // namespace graft::onnx
