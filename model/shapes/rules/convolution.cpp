#include "model/shapes/rules/convolution.h"

// Ops that slide a window: convolution, pooling, and their gradients.
#include "model/base/text.h"

namespace graft {
namespace {
/// Where batch, space and channels lie, and how the window moves.
class SlidingWindow {
public:
    SlidingWindow(const ShapeContext& context, int spatialRank, std::string_view dilationsKey = "dilations")
        : m_site(context)
        , m_rank(spatialRank + 2)
        , m_channelsFirst(context.op().attr("data_format").s().starts_with("NC"))
        , m_strides(context.intsAttr("strides"))
        , m_dilations(context.intsAttr(dilationsKey))
    {
    }

    [[nodiscard]] int channelAxis() const { return m_channelsFirst ? 1 : m_rank - 1; }

    void setStrides(Dims strides) { m_strides = std::move(strides); }

    /// The spatial entries of a list that has one for each axis; unknown if it does not.
    [[nodiscard]] Dims spatialPart(const Dims& all) const
    {
        return std::ssize(all) == m_rank ? *subShape(all, firstSpatialAxis(), firstSpatialAxis() + m_rank - 2)
                                         : Dims(m_rank - 2, unknownDim);
    }

    /// `image` with its spatial dimensions as they are after a window of this size, which begins with the spatial ones.
    [[nodiscard]] Dims slideOver(Dims image, const Dims& size) const
    {
        for (int at = 0; at < m_rank - 2; ++at)
            image[firstSpatialAxis() + at] =
                positions(firstSpatialAxis() + at, image[firstSpatialAxis() + at], size[at]);
        return image;
    }

private:
    [[nodiscard]] int firstSpatialAxis() const { return m_channelsFirst ? 2 : 1; }

    [[nodiscard]] std::int64_t positions(int axis, std::int64_t length, std::int64_t size) const
    {
        const std::int64_t stride = std::ssize(m_strides) == m_rank ? m_strides[axis] : 0;
        const std::int64_t dilation = std::ssize(m_dilations) == m_rank ? m_dilations[axis] : 1;
        const std::string& padding = m_site.op().attr("padding").s();
        if (length < 0 || stride <= 0 || dilation <= 0)
            return unknownDim;
        if (padding == "SAME")
            return (length + stride - 1) / stride;
        if (const Dims pads = m_site.intsAttr("explicit_paddings");
            padding == "EXPLICIT" && std::ssize(pads) == 2 * m_rank)
            length = addDims(length, addDims(pads[2 * axis], pads[2 * axis + 1]));
        else if (padding != "VALID")
            return unknownDim;
        const std::int64_t reach = addDims(multiplyDims(size - 1, dilation), 1);
        if (length < 0 || reach < 0)
            return unknownDim;
        if (reach > length)
            throw Mismatch(cat("a window of ", reach, " does not fit in a dimension of ", length));
        return (length - reach) / stride + 1;
    }

    const ShapeContext& m_site;
    int m_rank;
    bool m_channelsFirst;
    Dims m_strides;
    Dims m_dilations;
};

bool packsChannels(const ShapeContext& context)
{
    return context.op().attr("data_format").s() == "NCHW_VECT_C";
}

/// A quantised op also gives the range of its result.
void setWindowResult(ShapeContext& context, Shape shape)
{
    context.set(0, std::move(shape));
    context.set(1, Dims());
    context.set(2, Dims());
}

ShapeRule convolutionRule(int spatialRank)
{
    return [spatialRank](ShapeContext& context) {
        if (packsChannels(context))
            return;
        const SlidingWindow window(context, spatialRank);
        const std::int64_t rank = spatialRank + 2;
        // Several batch dimensions act as one.
        const Shape& given = context.atLeast(0, rank);
        const std::int64_t outer = given ? std::ssize(*given) - rank : 0;
        const Dims filter = context.ranked(1, rank);
        Dims dims = window.slideOver(given ? *subShape(given, outer) : Dims(rank, unknownDim), filter);
        std::int64_t& channels = dims[window.channelAxis()];
        if (channels >= 0 && filter[spatialRank] > 0 && channels % filter[spatialRank] != 0)
            throw Mismatch(
                cat("the input has ", counted(channels, "channel"), ", and the filter is for ", filter[spatialRank]));
        channels = filter.back();
        setWindowResult(context, concatShapes(subShape(given, 0, outer).value_or(Dims()), dims));
    };
}

void depthwiseRule(ShapeContext& context)
{
    const SlidingWindow window(context, 2);
    const Dims filter = context.ranked(1, 4);
    Dims dims = window.slideOver(context.ranked(0, 4), filter);
    dims[window.channelAxis()] = multiplyDims(sameDim(dims[window.channelAxis()], filter[2]), filter[3]);
    context.set(0, std::move(dims));
}

ShapeRule poolingRule(int spatialRank)
{
    return [spatialRank](ShapeContext& context) {
        if (packsChannels(context))
            return;
        SlidingWindow window(context, spatialRank);
        Dims size = context.intsAttr("ksize");
        Dims strides = context.intsAttr("strides");
        if (context.op().type == "MaxPoolV2") {
            size = context.integers(1).value_or(Dims());
            strides = context.integers(2).value_or(Dims());
            window.setStrides(strides);
        }
        Dims dims = window.slideOver(context.ranked(0, spatialRank + 2), window.spatialPart(size));
        for (const int axis : {0, window.channelAxis()})
            if (size.size() != dims.size() || strides.size() != dims.size() || size[axis] != 1 || strides[axis] != 1)
                dims[axis] = unknownDim;
        setWindowResult(context, dims);
        if (context.op().type == "MaxPoolWithArgmax")
            context.set(1, dims);
    };
}

void patchesRule(ShapeContext& context)
{
    context.goBeyondImport();
    const SlidingWindow window(context, 2, "rates");
    const Dims size = window.spatialPart(context.intsAttr("ksizes"));
    Dims dims = window.slideOver(context.ranked(0, 4), size);
    dims[3] = multiplyDims(dims[3], productOf(size));
    context.set(0, std::move(dims));
}

void dilationRule(ShapeContext& context)
{
    context.goBeyondImport();
    const Dims filter = context.ranked(1, 3);
    Dims dims = SlidingWindow(context, 2, "rates").slideOver(context.ranked(0, 4), filter);
    dims[3] = sameDim(dims[3], filter[2]);
    context.set(0, std::move(dims));
}

void fusedPaddingRule(ShapeContext& context)
{
    const bool resizes = context.op().type == "FusedResizeAndPadConv2D";
    const int paddings = resizes ? 2 : 1;
    const Dims filter = context.ranked(paddings + 1, 4);
    Dims dims = context.ranked(0, 4);
    for (const int axis : {1, 2})
        dims[axis] = addDims(resizes ? context.dimAt(1, axis - 1) : dims[axis],
                             addDims(context.dimAt(paddings, 2 * axis), context.dimAt(paddings, 2 * axis + 1)));
    dims[3] = filter[3];
    context.set(0, SlidingWindow(context, 2).slideOver(dims, filter));
}

void transposedConvolutionRule(ShapeContext& context)
{
    const int channelAxis = SlidingWindow(context, 2).channelAxis();
    const Dims filter = context.ranked(1, 4);
    const Dims gradient = context.ranked(2, 4);
    Dims dims = context.asShape(0).value_or(Dims(4, unknownDim));
    if (dims.size() == 2) { // Only height and width are given.
        dims.insert(dims.begin(), gradient[0]);
        dims.insert(dims.begin() + channelAxis, filter[2]);
    }
    if (dims.size() != 4)
        return;
    context.goBeyondImport();
    dims[0] = sameDim(dims[0], gradient[0]);
    // A grouped convolution has a multiple of the filter's channels, but TensorFlow assumes one group.
    if (dims[channelAxis] < 0)
        dims[channelAxis] = filter[2];
    context.set(0, std::move(dims));
}

ShapeRule shapeFromInputRule(int slot, int rank)
{
    return
        [slot, rank](ShapeContext& context) { context.set(0, sameShape(context.asShape(slot), unknownOfRank(rank))); };
}
} // namespace

void addConvolutionRules(RuleTable& table)
{
    table.add("Conv2D QuantizedConv2D _FusedConv2D", convolutionRule(2));
    table.add("Conv3D", convolutionRule(3));
    table.add("DepthwiseConv2dNative", depthwiseRule);
    table.add("Dilation2D", dilationRule);
    table.add("FusedPadConv2D FusedResizeAndPadConv2D", fusedPaddingRule);
    table.add("AvgPool MaxPool MaxPoolV2 MaxPoolWithArgmax QuantizedAvgPool QuantizedMaxPool", poolingRule(2));
    table.add("AvgPool3D MaxPool3D", poolingRule(3));
    table.add("ExtractImagePatches", patchesRule);
    table.add("Conv2DBackpropInput", transposedConvolutionRule);
    table.add("DepthwiseConv2dNativeBackpropInput AvgPoolGrad", shapeFromInputRule(0, 4));
    table.add("Conv2DBackpropFilter DepthwiseConv2dNativeBackpropFilter", shapeFromInputRule(1, 4));
    table.add("Conv3DBackpropInputV2 AvgPool3DGrad", shapeFromInputRule(0, 5));
    table.add("Conv3DBackpropFilterV2", shapeFromInputRule(1, 5));
    table.add("MaxPoolGrad MaxPoolGradV2 MaxPoolGradWithArgmax Dilation2DBackpropInput", "[a,b,c,d] -> [a,b,c,d]");
    table.add("FractionalAvgPool FractionalMaxPool", "[b,?,?,c] -> [b,?,?,c] [?]");
    table.add("MaxPool3DGrad", "[a,b,c,d,e] -> [a,b,c,d,e]");
    table.add("MaxPoolGradGrad MaxPoolGradGradV2 Dilation2DBackpropFilter", "_ [X] -> [X]");
}
} // namespace graft
