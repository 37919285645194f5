#include "model/onnx/convolutions.h"

#include "model/base/text.h"
#include "model/graph/calls.h"
#include "model/onnx/spelling.h"

namespace graft::onnx {
namespace {
/// How a window moves over a picture. The lists have one number for each of `axes`.
struct Window {
    /// The picture's axes as ONNX wants them: batch, channels, and those that the window moves along.
    Layout layout;
    Dims axes = {};
    Dims sizes = {};
    Dims strides = {};
    Dims dilations = {};
    Dims before = {};
    Dims after = {};

    [[nodiscard]] std::int64_t reach(std::size_t at) const { return (sizes[at] - 1) * dilations[at] + 1; }

    void drop(std::size_t at)
    {
        std::erase(layout, axes[at]);
        for (Dims* numbers : {&axes, &sizes, &strides, &dilations, &before, &after})
            numbers->erase(numbers->begin() + static_cast<std::ptrdiff_t>(at));
    }

    [[nodiscard]] NodeAttrs attrs() const
    {
        Dims pads = before;
        pads.insert(pads.end(), after.begin(), after.end());
        return {{"kernel_shape", sizes}, {"strides", strides}, {"pads", pads}};
    }
};

Dims listOf(const Op& op, std::string_view key)
{
    return {op.attr(key).list().i().begin(), op.attr(key).list().i().end()};
}

Window windowOf(const Op& op, const Dims& sizes)
{
    const int rank = static_cast<int>(sizes.size()) + 2;
    Window window{op.attr("data_format").s().starts_with("NC") ? plainLayout(rank) : channelsFirst(rank)};
    window.axes.assign(window.layout.begin() + 2, window.layout.end());
    window.sizes = sizes;
    const Dims strides = listOf(op, "strides");
    const Dims dilations = listOf(op, "dilations");
    const Dims pads = listOf(op, "explicit_paddings");
    if (std::ssize(strides) != rank || strides[0] != 1 || strides[window.layout[1]] != 1 ||
        std::ranges::min(strides) < 1 || std::ranges::min(sizes) < 1)
        throw Unwritable("has a window that is not known, or that moves along the batch or the channels");
    for (const std::int64_t axis : window.axes) {
        window.strides.push_back(strides[axis]);
        window.dilations.push_back(std::ssize(dilations) == rank ? dilations[axis] : 1);
        window.before.push_back(std::ssize(pads) == 2 * rank ? pads[2 * axis] : 0);
        window.after.push_back(std::ssize(pads) == 2 * rank ? pads[2 * axis + 1] : 0);
    }
    return window;
}

/// Adds what SAME asks for. Returns false if that depends on an open size.
bool padSame(Window& window, const Dims& picture)
{
    for (std::size_t at = 0; at < window.axes.size(); ++at) {
        const std::int64_t size = picture[window.axes[at]];
        const std::int64_t stride = window.strides[at];
        if (size == unknownDim && stride > 1 && window.reach(at) > 1)
            return false;
        const std::int64_t lastStep = size == unknownDim || size % stride == 0 ? stride : size % stride;
        const auto total = std::max<std::int64_t>(window.reach(at) - lastStep, 0);
        window.before[at] = total / 2;
        window.after[at] = total - total / 2;
    }
    return true;
}

/// TensorFlow has no window of one axis, and adds one of size 1 around it. That goes again.
void dropAddedAxes(Window& window, const Value& picture)
{
    for (std::size_t at = window.axes.size(); at-- > 0 && window.axes.size() > 1;)
        if (picture.layout && std::ranges::count(*picture.layout, window.axes[at]) == 0 && window.sizes[at] == 1 &&
            window.before[at] == 0 && window.after[at] == 0 && picture.layout->size() + 1 == window.layout.size())
            window.drop(at);
}

NodeAttrs windowAttrs(const Op& op, Window& window, Value& picture)
{
    picture.shape = picture.shape.value_or(Dims(window.layout.size(), unknownDim));
    if (picture.rank() != std::ssize(window.layout))
        throw Unwritable("reads a tensor of the wrong rank");
    const bool isOpen = op.attr("padding").s() == "SAME" && !padSame(window, *picture.shape);
    dropAddedAxes(window, picture);
    NodeAttrs attrs = window.attrs();
    if (!isOpen)
        return attrs;
    for (std::size_t at = 0; at < window.axes.size(); ++at)
        if (window.dilations[at] > 1 || window.sizes[at] < window.strides[at])
            throw Unwritable(
                "pads an open size for a dilated window, or one smaller than its stride, which ONNX Runtime does not");
    attrs.erase("pads");
    attrs.emplace("auto_pad", "SAME_UPPER");
    return attrs;
}

/// A result with the window's layout, in which dropped axes have size 1.
Value windowResult(Wire wire, const Window& window, int rank)
{
    Value result(wire, window.layout == plainLayout(rank) ? std::nullopt : std::optional(window.layout));
    result.shape = Dims(rank, 1);
    for (const std::int64_t axis : window.layout)
        (*result.shape)[axis] = unknownDim;
    return result;
}

/// Looks through a Pad with zeros before the op, whose margins the window then takes.
Value behindPadding(Site& site, Window& window)
{
    const Graph& graph = site.place.graph;
    const Op& pad = graph.op(site.op.inputs[0].op);
    if (pad.type != "Pad" || site.op.attr("padding").s() != "VALID")
        return site[0];
    const std::optional<Array>& pairs = site.scope.valueOf(pad.inputs[1]).constant;
    if (!pairs || pairs->size() != 2 * std::ssize(window.layout))
        return site[0];
    const auto margin = [&](std::int64_t axis, int side) { return pairs->at<std::int64_t>(2 * axis + side); };
    if (margin(0, 0) + margin(0, 1) + margin(window.layout[1], 0) + margin(window.layout[1], 1) != 0)
        return site[0];
    for (std::size_t at = 0; at < window.axes.size(); ++at) {
        window.before[at] = margin(window.axes[at], 0);
        window.after[at] = margin(window.axes[at], 1);
    }
    return site.scope.valueOf(pad.inputs[0]);
}

Dims spatialSizesOf(const Value& kernel)
{
    if (kernel.rank() < 3 || !elementCount(kernel.shape))
        throw Unwritable("has a kernel whose sizes are not known");
    return {kernel.shape->begin(), kernel.shape->end() - 2};
}

/// The last axis, the one before it, and then those along which the window still moves.
Wire kernelFor(Net& net, const Value& kernel, const Window& whole, const Window& kept)
{
    Layout layout{kernel.rank() - 1, kernel.rank() - 2};
    for (std::size_t at = 0; at < whole.axes.size(); ++at)
        if (std::ranges::count(kept.axes, whole.axes[at]) > 0)
            layout.push_back(static_cast<std::int64_t>(at));
    return arranged(net, kernel, layout);
}

Value convolve(Net& net, const Op& op, Value picture, Value kernel, const Window& whole)
{
    Window window = whole;
    NodeAttrs attrs = windowAttrs(op, window, picture);
    Dims sizes = *kernel.shape;
    std::int64_t& inGroup = sizes[sizes.size() - 2];
    const std::int64_t channels = (*picture.shape)[window.layout[1]];
    std::int64_t groups = channels > 0 && inGroup > 0 ? channels / inGroup : 1;
    if (op.type == "DepthwiseConv2dNative") {
        groups = std::exchange(inGroup, 1);
        sizes.back() *= groups;
        if (kernel.constant)
            kernel.constant = kernel.constant->reshaped(sizes);
        else
            kernel = net.add("Reshape", {plain(net, kernel), net.integers(sizes)});
        kernel.shape = sizes;
    }
    attrs.insert({{"dilations", window.dilations}, {"group", groups}});
    const Wire result =
        net.add("Conv", {arranged(net, picture, window.layout), kernelFor(net, kernel, whole, window)}, attrs);
    return windowResult(result, window, picture.rank());
}

Values convolution(Site& site)
{
    Window window = windowOf(site.op, spatialSizesOf(site[1]));
    Value picture = behindPadding(site, window);
    return convolve(site.net, site.op, std::move(picture), site[1], window);
}

/// Whether the sizes are worked out from constants and from that tensor's shape alone.
bool followFromShapeOf(const Graph& graph, Tensor sizes, Tensor tensor)
{
    const Op& reader = graph.op(tensor.op);
    const Tensor unexpanded = reader.type == "ExpandDims" ? reader.inputs[0] : tensor;
    OpSet seen;
    for (std::vector<OpId> waiting{sizes.op}; !waiting.empty();) {
        const Op& op = graph.op(waiting.back());
        waiting.pop_back();
        if (op.type == "Shape" ? op.inputs[0] != tensor && op.inputs[0] != unexpanded
                               : op.dataInputs().empty() && !isConst(op))
            return false;
        for (const Tensor input : op.type == "Shape" ? std::vector<Tensor>() : op.dataInputs())
            if (seen.insert(input.op))
                waiting.push_back(input.op);
    }
    return true;
}

Values transposedConvolution(Site& site)
{
    Window window = windowOf(site.op, spatialSizesOf(site[1]));
    const int rank = static_cast<int>(window.layout.size());
    const bool usesSamples = followFromShapeOf(site.place.graph, site.op.inputs[0], site.op.inputs[2]);
    Dims large = site.resultShape().value_or(Dims(rank, unknownDim));
    const auto isOpen = [&](std::int64_t axis) { return large.at(axis) == unknownDim; };
    if (usesSamples && std::ranges::any_of(window.axes, isOpen))
        large = site.place.sampleShapeOf({site.id, 0}).value_or(large);
    if (std::ranges::any_of(window.axes, isOpen))
        throw Unwritable("has a size that is not known, where ONNX needs to know its padding");
    if (site.op.attr("padding").s() == "SAME")
        padSame(window, large);
    Dims extra;
    for (std::size_t at = 0; at < window.axes.size(); ++at) {
        // The input has one place for each window that fits the padded result.
        const std::int64_t toEnd = window.before[at] + large[window.axes[at]];
        const std::int64_t steps = (toEnd + window.after[at] - window.reach(at)) / window.strides[at];
        const std::int64_t over = steps * window.strides[at] + window.reach(at) - toEnd;
        window.after[at] = std::max<std::int64_t>(over, 0);
        extra.push_back(std::max<std::int64_t>(-over, 0));
    }
    NodeAttrs attrs = window.attrs();
    attrs.insert({{"dilations", window.dilations}, {"output_padding", extra}});
    site.inputs[2].shape = site[2].shape.value_or(Dims(rank, unknownDim));
    const Wires inputs{arranged(site.net, site[2], window.layout), kernelFor(site.net, site[1], window, window)};
    return windowResult(site.net.add("ConvTranspose", inputs, attrs), window, rank);
}

Window poolingWindow(const Site& site)
{
    Dims sizes = site.integersOfAttr("ksize");
    if (sizes.size() < 3)
        throw Unwritable("has no window");
    const auto channels = site.op.attr("data_format").s().starts_with("NC") ? sizes.begin() + 1 : sizes.end() - 1;
    if (sizes[0] != 1 || *channels != 1)
        throw Unwritable("pools along the batch or the channels, which ONNX does not");
    sizes.erase(channels);
    sizes.erase(sizes.begin());
    return windowOf(site.op, sizes);
}

Values pooling(Site& site)
{
    Window window = poolingWindow(site);
    const NodeAttrs attrs = windowAttrs(site.op, window, site.inputs[0]);
    const Wire picture = arranged(site.net, site[0], window.layout);
    return windowResult(site.net.add(site.op.type.starts_with("Max") ? "MaxPool" : "AveragePool", {picture}, attrs),
                        window, site[0].rank());
}

/// ONNX counts the elements with the channels first, and the batch always.
Values poolingWithPlaces(Site& site)
{
    Window window = poolingWindow(site);
    site.inputs[0].layout = site[0].storedAxes();
    const NodeAttrs attrs = windowAttrs(site.op, window, site.inputs[0]);
    const Wires results = site.net.addMany("MaxPool", {arranged(site.net, site[0], window.layout)}, attrs, 2);
    const Wire places = spell(site.net,
                              cat("Add(Add(Mul(Mod(a, p@ReduceProd(Slice(s@Shape(b), [2], [4]), keepdims=0)), "
                                  "k@Gather(s, 1L)), Mod(Div(a, p), k)), ",
                                  site.op.attr("include_batch_in_index").b() ? "Sub(a, Mod(a, Mul(p, k))))" : "0L)"),
                              {results[1], arranged(site.net, site[0], window.layout)});
    return {windowResult(results[0], window, 4), windowResult(places, window, 4)};
}

Values batchNorm(Site& site)
{
    if (site.op.attr("is_training").b())
        throw Unwritable("is set for training");
    const int rank = site[0].rank();
    const Layout layout = site.op.attr("data_format").s().starts_with("NC") ? plainLayout(rank) : channelsFirst(rank);
    Wires inputs{site.net.cast(arranged(site.net, site[0], layout), site[1].type())};
    for (int slot = 1; slot < 5; ++slot)
        inputs.push_back(site.plain(slot));
    const Wire result = site.net.add("BatchNormalization", inputs, {{"epsilon", site.op.attr("epsilon").f()}});
    return Value(site.net.cast(result, site.resultType()), layout);
}

Values localNorm(Site& site)
{
    const std::int64_t size = 2 * site.op.attr("depth_radius").i() + 1;
    const NodeAttrs attrs{{"size", size},
                          {"alpha", site.op.attr("alpha").f() * static_cast<float>(size)},
                          {"beta", site.op.attr("beta").f()},
                          {"bias", site.op.attr("bias").f()}};
    if (site[0].rank() != 4 || site.op.attr("alpha").f() <= 0 || site.op.attr("beta").f() <= 0)
        throw Unwritable("has an alpha or a beta that ONNX Runtime refuses");
    return Value(site.net.add("LRN", {arranged(site.net, site[0], channelsFirst(4))}, attrs), channelsFirst(4));
}
} // namespace

std::optional<Value> dilatedConvolution(Site& site)
{
    const Graph& graph = site.place.graph;
    const auto behind = [&](Tensor tensor, std::string_view skipped) -> const Op& {
        const Op& op = graph.op(tensor.op);
        return op.type == skipped ? graph.op(op.inputs[0].op) : op;
    };
    const Op& convolution = behind(site.op.inputs[0], "Squeeze");
    if (!convolution.is({"Conv2D", "Conv3D", "DepthwiseConv2dNative"}) || convolution.attr("padding").s() != "VALID" ||
        convolution.attr("data_format").s().starts_with("NC"))
        return std::nullopt;
    const Op& spreading = behind(convolution.inputs[0], "ExpandDims");
    if (spreading.type != "SpaceToBatchND")
        return std::nullopt;
    const Dims blocks = site.integers(1);
    const std::optional<Dims> pads = site.place.sampleIntegersOf(spreading.inputs[2]);
    const std::optional<Dims> crops = site.place.sampleIntegersOf(site.op.inputs[2]);
    const Value& picture = site.scope.valueOf(spreading.inputs[0]);
    const Value& kernel = site.scope.valueOf(convolution.inputs[1]);
    if (!pads || !crops || site.place.sampleIntegersOf(spreading.inputs[1]) != blocks || !picture.shape ||
        picture.rank() != std::ssize(blocks) + 2 || pads->size() != 2 * blocks.size() || crops->size() != pads->size())
        return std::nullopt;
    Window window = windowOf(convolution, spatialSizesOf(kernel));
    if (window.strides != Dims(window.axes.size(), 1) || window.dilations != window.strides)
        return std::nullopt;
    // A convolution along one axis has another of size 1 added.
    Dims axes = plainLayout(picture.rank());
    if (window.axes.size() == blocks.size() + 1) {
        const Dims added = site.place.sampleIntegersOf(graph.op(convolution.inputs[0].op).inputs[1]).value_or(Dims{0});
        const int axis = countedFromStart(added.at(0), picture.rank() + 1);
        if (axis == 0 || axis == picture.rank() || window.sizes[axis - 1] != 1)
            return std::nullopt;
        axes.insert(axes.begin() + axis, spareAxis);
    }
    for (std::size_t at = 0; at < window.axes.size(); ++at) {
        if (const std::int64_t own = axes.at(at + 1) - 1; own >= 0) {
            window.dilations[at] = blocks[own];
            window.before[at] = (*pads)[2 * own] - (*crops)[2 * own];
            window.after[at] = (*pads)[2 * own + 1] - (*crops)[2 * own + 1];
            if (window.before[at] < 0 || window.after[at] < 0)
                return std::nullopt;
        }
    }
    const std::string stem = std::exchange(site.net.stem, site.scope.prefix + convolution.name);
    const Value result = convolve(site.net, convolution, withAxes(picture, axes), kernel, window);
    site.net.stem = stem;
    Dims kept = plainLayout(result.rank());
    std::erase_if(kept, [&](std::int64_t axis) { return axes[axis] == spareAxis; });
    return withAxes(result, kept);
}

void addConvolutions(LoweringTable& table)
{
    table.add("Conv2D Conv3D DepthwiseConv2dNative", convolution);
    table.add("Conv2DBackpropInput Conv3DBackpropInputV2", transposedConvolution);
    table.add("MaxPool AvgPool MaxPool3D AvgPool3D", pooling);
    table.add("MaxPoolWithArgmax", poolingWithPlaces);
    table.add("FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3", batchNorm);
    table.add("LRN", localNorm);
}
} // namespace graft::onnx
