#include "model/onnx/images.h"

#include "model/base/text.h"
#include "model/onnx/spelling.h"

#include <cmath>
#include <ranges>

namespace graft::onnx {
namespace {
Wire scalesOf(Net& net, const Dims& factors)
{
    return net.constant(converted(integerArray(factors), tf::DT_FLOAT));
}

/// The pixels that TensorFlow takes along one axis. Where a place lies halfway between two, ONNX Runtime may round its
/// floats the other way.
Dims nearestPixels(const Op& op, std::int64_t from, std::int64_t to)
{
    const bool aligns = op.attr("align_corners").b();
    const float scale = aligns && to > 1 ? static_cast<float>(from - 1) / static_cast<float>(to - 1)
                                         : static_cast<float>(from) / static_cast<float>(to);
    Dims pixels;
    for (std::int64_t pixel = 0; pixel < to; ++pixel) {
        const float place = (static_cast<float>(pixel) + (op.attr("half_pixel_centers").b() ? 0.5F : 0.0F)) * scale;
        pixels.push_back(std::min(static_cast<std::int64_t>(aligns ? std::round(place) : std::floor(place)), from - 1));
    }
    return pixels;
}

/// The same as the model runs, for an open size.
Wire computedNearestPixels(const Site& site, Wire picture, int axis)
{
    const bool aligns = site.op.attr("align_corners").b();
    const std::string scale = aligns ? "Div(Sub(Cast(f, to=float32), 1), Max(Sub(Cast(t, to=float32), 1), 1))"
                                     : "Div(Cast(f, to=float32), Cast(t, to=float32))";
    const char* offset = site.op.attr("half_pixel_centers").b() ? "0.5" : "0";
    return spell(site.net,
                 cat("Min(Sub(f@Gather(Shape(a), ", axis + 2, "L), 1L), Cast(Add(Mul(Add(Cast(Range(0L, t@Gather(b, ",
                     axis, "L), 1L), to=float32), ", offset, "), ", scale, "), ", aligns ? "0.5" : "0",
                     "), to=int64))"),
                 {picture, site.sizes(1)});
}

Values resize(Site& site)
{
    constexpr std::int64_t mostListedPixels = 1 << 16;
    Net& net = site.net;
    const bool isNearest = site.op.type == "ResizeNearestNeighbor";
    const bool aligns = site.op.attr("align_corners").b();
    site.inputs[0].shape = site[0].shape.value_or(Dims(4, unknownDim));
    const Dims from = *site[0].shape;
    const Dims to = site.resultShape().value_or(Dims(4, unknownDim));
    Wire picture = net.cast(arranged(net, site[0], channelsFirst(4)), site.resultType());
    const auto isKnown = [&](int axis) { return from.at(axis) > 0 && to.at(axis) > 0 && to[axis] < mostListedPixels; };
    const bool isMultiple = isKnown(1) && isKnown(2) && to[1] % from[1] == 0 && to[2] % from[2] == 0;
    if (isNearest && (!isMultiple || aligns)) {
        for (const int axis : {1, 2})
            picture = net.add("Gather",
                              {picture, isKnown(axis) ? net.integers(nearestPixels(site.op, from[axis], to[axis]))
                                                      : computedNearestPixels(site, picture, axis - 1)},
                              {{"axis", axis + 1}});
        return Value(picture, channelsFirst(4));
    }
    const char* coordinates = aligns                                                 ? "align_corners"
                              : site.op.attr("half_pixel_centers").b() && !isNearest ? "half_pixel"
                                                                                     : "asymmetric";
    const NodeAttrs attrs{{"mode", isNearest ? "nearest" : "linear"},
                          {"nearest_mode", "floor"},
                          {"coordinate_transformation_mode", coordinates}};
    Wires inputs{picture, {}};
    if (isMultiple)
        inputs.push_back(scalesOf(net, {1, 1, to[1] / from[1], to[2] / from[2]}));
    else if (elementCount(to))
        inputs.insert(inputs.end(), {{}, net.integers({to[0], to[3], to[1], to[2]})});
    else
        inputs.insert(inputs.end(),
                      {{}, spell(net, "Concat(Slice(Shape(a), [0], [2]), b, axis=0)", {picture, site.sizes(1)})});
    return Value(net.add("Resize", inputs, attrs), channelsFirst(4));
}

Values moveDepth(Site& site)
{
    const Layout layout = site.op.attr("data_format").s() == "NCHW" ? plainLayout(4) : channelsFirst(4);
    site.inputs[0].shape = site[0].shape.value_or(Dims(4, unknownDim));
    return Value(site.net.add(site.op.type, {arranged(site.net, site[0], layout)},
                              {{"blocksize", site.op.attr("block_size").i()}}),
                 layout);
}

Values suppression(Site& site)
{
    Net& net = site.net;
    if (site.op.type.ends_with('5') && !site[5].isZeros)
        throw Unwritable("lowers the scores of overlapping boxes, which ONNX does not");
    const auto floats = [&](int slot, const char* shape) {
        return spell(net, cat("Reshape(Cast(a, to=float32), ", shape, ')'), {site.plain(slot)});
    };
    Wires inputs{spell(net, "Unsqueeze(Cast(a, to=float32), [0])", {site.plain(0)}),
                 spell(net, "Unsqueeze(Cast(a, to=float32), [0,1])", {site.plain(1)}), site.sizes(2)};
    for (int slot = 3; slot < std::min<int>(5, static_cast<int>(site.inputs.size())); ++slot)
        inputs.push_back(site[slot].constant ? net.constant(converted(*site[slot].constant, tf::DT_FLOAT).reshaped({1}))
                                             : floats(slot, "[1]"));
    const Wire chosen = spell(net, "Gather(a, 2L, axis=1)", {net.add("NonMaxSuppression", inputs)});
    const auto padded = [&](Wire wire) {
        return site.op.attr("pad_to_max_output_size").b()
                   ? spell(net, "Pad(a, Concat([0], Sub(b, Shape(a)), axis=0))", {wire, site.sizes(2)})
                   : wire;
    };
    Wires results{padded(chosen)};
    if (site.op.type.ends_with('5'))
        results.push_back(padded(net.add("Gather", {site.plain(1), chosen})));
    if (site.place.graph.portCount(site.id) > 1)
        results.push_back(net.add("Size", {chosen}));
    return results;
}
} // namespace

std::optional<Value> upsampling(Site& site)
{
    constexpr std::size_t longestChain = 24;
    const Graph& graph = site.place.graph;
    const Shape result = site.place.sampleShapeOf({site.id, 0});
    if (!result || result->size() < 3 || site.resultType() != tf::DT_FLOAT)
        return std::nullopt;
    // Each Tile of an axis of size 1 repeats blocks of elements: as many as come after that axis.
    std::vector<std::pair<std::int64_t, std::int64_t>> repeats;
    std::optional<Value> found;
    Tensor source = site.op.inputs[0];
    for (std::size_t length = 0; length < longestChain && graph.op(source.op).is({"Reshape", "ExpandDims", "Tile"});
         ++length) {
        const Op& op = graph.op(source.op);
        source = op.inputs[0];
        Shape sizes = site.place.sampleShapeOf(source);
        if (!sizes)
            break;
        if (op.type == "Tile") {
            const Dims times = site.place.sampleIntegersOf(op.inputs[1]).value_or(Dims());
            const auto axis = std::ranges::find_if(times, [](std::int64_t each) { return each != 1; }) - times.begin();
            if (!site.scope.valueOf(op.inputs[1]).constant || times.size() != sizes->size() ||
                std::ranges::count(times, 1) != std::ssize(times) - 1 || (*sizes)[axis] != 1)
                break;
            repeats.emplace_back(*elementCount(Dims(sizes->begin() + axis + 1, sizes->end())), times[axis]);
        }
        if (repeats.empty() || sizes->size() != result->size())
            continue;
        Dims factors(sizes->size(), 1);
        for (const auto& [block, times] : std::views::reverse(repeats)) {
            auto axis = std::ssize(*sizes) - 2;
            while (axis > 0 && elementCount(Dims(sizes->begin() + axis + 1, sizes->end())) != block)
                --axis;
            (*sizes)[axis] *= times;
            factors[axis] *= times;
        }
        if (const Value& picture = site.scope.valueOf(source); sizes == result && factors[0] == 1 && picture.shape) {
            const Layout layout = channelsFirst(picture.rank());
            std::rotate(factors.begin() + 1, factors.end() - 1, factors.end());
            const NodeAttrs attrs{
                {"mode", "nearest"}, {"nearest_mode", "floor"}, {"coordinate_transformation_mode", "asymmetric"}};
            found = Value(
                site.net.add("Resize", {arranged(site.net, picture, layout), {}, scalesOf(site.net, factors)}, attrs),
                layout);
        }
    }
    return found;
}

void addImages(LoweringTable& table)
{
    table.add("ResizeBilinear ResizeNearestNeighbor", resize);
    table.add("SpaceToDepth DepthToSpace", moveDepth);
    table.add("NonMaxSuppressionV2 NonMaxSuppressionV3 NonMaxSuppressionV4 NonMaxSuppressionV5", suppression);
}
} // namespace graft::onnx
