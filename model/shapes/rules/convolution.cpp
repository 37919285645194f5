#include "model/shapes/rules/convolution.h"

// Ops that slide a window: convolution, pooling, and their gradients.
#include "model/base/text.h"
#include "model/shapes/pattern_rule.h"

#include <algorithm>

namespace graft {
namespace {
bool hasAttrDeclared(const ShapeContext& context, std::string_view key)
{
    return context.op().definition && findAttrDef(*context.op().definition, key);
}

/// Where batch, space and channels lie, and how the window moves. Only the spatial entries of its lists count.
class SlidingWindow {
public:
    /// Throws BadValue for attrs that TensorFlow refuses. An op without the attr `strides` needs setStrides.
    SlidingWindow(const ShapeContext& context, int spatialRank, std::string_view dilationsKey = "dilations")
        : m_context(context)
        , m_rank(spatialRank + 2)
        , m_channelsFirst(context.op().attr("data_format").s().starts_with("NC"))
        , m_strides(stepsAttr("strides", unknownDim))
        , m_dilations(stepsAttr(dilationsKey, 1))
        , m_padding(context.op().attr("padding").s())
        , m_pads(explicitPads())
    {
    }

    [[nodiscard]] int channelAxis() const { return m_channelsFirst ? 1 : m_rank - 1; }

    void setStrides(int slot)
    {
        m_strides = m_context.integers(slot).value_or(m_strides);
        if (m_context.integers(slot) && std::ranges::min(spatialPart(m_strides)) < 1)
            m_context.refuseInput(slot, "must be at least 1 along each spatial axis");
    }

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

    [[nodiscard]] Dims stepsAttr(std::string_view key, std::int64_t otherwise) const
    {
        if (!hasAttrDeclared(m_context, key) && !m_context.op().attrs.find(key))
            return Dims(m_rank, otherwise);
        Dims steps = m_context.intsAttr(key, m_rank);
        if (key == "rates" && m_context.isImport())
            return steps;
        if (const std::int64_t least = std::ranges::min(spatialPart(steps)); least < 1)
            ShapeContext::refuseAttr(key, cat("holds ", least, ", and must be at least 1 along each spatial axis"));
        return steps;
    }

    [[nodiscard]] Dims explicitPads() const
    {
        constexpr std::string_view key = "explicit_paddings";
        if (m_padding != "EXPLICIT") {
            if (hasAttrDeclared(m_context, key) && !m_context.intsAttr(key).empty())
                ShapeContext::refuseAttr(key, "must be empty unless padding is EXPLICIT");
            return {};
        }
        Dims pads = m_context.intsAttr(key, 2 * static_cast<std::size_t>(m_rank));
        if (std::ranges::min(pads) < 0)
            ShapeContext::refuseAttr(key, "holds a negative number");
        for (const std::int64_t axis : {0, channelAxis()})
            if (pads[2 * axis] + pads[2 * axis + 1] > 0)
                ShapeContext::refuseAttr(key, "must be 0 for the batch and the channels");
        return pads;
    }

    [[nodiscard]] std::int64_t positions(std::size_t axis, std::int64_t length, std::int64_t size) const
    {
        const std::int64_t stride = std::ssize(m_strides) == m_rank ? m_strides[axis] : unknownDim;
        if (length < 0 || stride < 0)
            return unknownDim;
        if (m_padding == "SAME")
            return (length + stride - 1) / stride;
        if (!m_pads.empty())
            length = addDims(length, addDims(m_pads[2 * axis], m_pads[2 * axis + 1]));
        else if (m_padding != "VALID")
            return unknownDim;
        const std::int64_t reach = addDims(multiplyDims(size - 1, m_dilations[axis]), 1);
        if (length < 0 || reach < 0)
            return unknownDim;
        // The rules for patches and dilation divide before they look, and so let a window stick out a little.
        const bool roundsFirst = m_context.isImport() && hasAttrDeclared(m_context, "rates");
        if (roundsFirst && (length - reach + stride) / stride == 0)
            return 0;
        if (reach > length)
            throw Mismatch(cat("a window of ", reach, " does not fit in a dimension of ", length));
        return (length - reach) / stride + 1;
    }

    const ShapeContext& m_context;
    int m_rank;
    bool m_channelsFirst;
    Dims m_strides;
    Dims m_dilations;
    std::string_view m_padding;
    Dims m_pads;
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

/// A filter for fewer channels than the input has splits them into groups.
void checkGroups(std::int64_t channels, std::int64_t filterInputs, std::int64_t filterOutputs)
{
    if (channels < 0 || filterInputs < 0)
        return;
    if (filterInputs == 0 || channels == 0 || channels % filterInputs != 0)
        throw Mismatch(cat("the input has ", counted(channels, "channel"), ", and the filter is for ", filterInputs));
    if (const std::int64_t groups = channels / filterInputs; filterOutputs > 0 && filterOutputs % groups != 0)
        throw Mismatch(cat("the filter's ", counted(filterOutputs, "output channel"), " cannot be shared among ",
                           groups, " groups"));
}

ShapeRule convolutionRule(int spatialRank)
{
    return [spatialRank](ShapeContext& context) {
        if (packsChannels(context))
            return;
        const SlidingWindow window(context, spatialRank);
        const Dims filter = context.ranked(1, spatialRank + 2);
        Dims dims = window.slideOver(context.ranked(0, spatialRank + 2), filter);
        checkGroups(dims[window.channelAxis()], filter[spatialRank], filter.back());
        dims[window.channelAxis()] = filter.back();
        setWindowResult(context, std::move(dims));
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
        if (packsChannels(context)) {
            context.ranked(0, 5);
            return;
        }
        SlidingWindow window(context, spatialRank);
        const bool hasOperands = context.op().type == "MaxPoolV2";
        const Dims size =
            hasOperands ? context.integers(1).value_or(Dims()) : context.intsAttr("ksize", spatialRank + 2);
        const Dims strides = hasOperands ? context.integers(2).value_or(Dims()) : context.intsAttr("strides");
        if (hasOperands && context.isImport() && (size.empty() || strides.empty()))
            return;
        if (hasOperands)
            window.setStrides(2);
        Dims dims = window.slideOver(context.ranked(0, spatialRank + 2), window.spatialPart(size));
        for (const int axis : {0, window.channelAxis()})
            if (size.size() != dims.size() || strides.size() != dims.size() || size[axis] != 1 || strides[axis] != 1)
                dims[axis] = unknownDim;
        setWindowResult(context, dims);
        if (context.op().type == "MaxPoolWithArgmax")
            context.set(1, dims);
    };
}

/// Unless it knows all of these sizes, TensorFlow only counts the values of the attrs of patches and dilation.
bool skipsWindow(const ShapeContext& context, std::initializer_list<std::int64_t> sizes)
{
    context.intsAttr("strides", 4);
    context.intsAttr("rates", 4);
    return context.isImport() && std::min(sizes) < 0;
}

void patchesRule(ShapeContext& context)
{
    const Dims size = *subShape(context.intsAttr("ksizes", 4), 1, 3);
    Dims dims = context.ranked(0, 4);
    if (skipsWindow(context, {dims[1], dims[2]}))
        dims[1] = dims[2] = unknownDim;
    else
        dims = SlidingWindow(context, 2, "rates").slideOver(dims, size);
    dims[3] = multiplyDims(dims[3], productOf(size));
    context.set(0, std::move(dims));
}

void dilationRule(ShapeContext& context)
{
    const Dims filter = context.ranked(1, 3);
    const Dims image = context.ranked(0, 4);
    if (skipsWindow(context, {image[1], image[2], filter[0], filter[1]})) {
        context.set(0, Dims{image[0], unknownDim, unknownDim, filter[2]});
        return;
    }
    Dims dims = SlidingWindow(context, 2, "rates").slideOver(image, filter);
    dims[3] = context.isImport() && filter[2] < 0 ? unknownDim : sameDim(dims[3], filter[2]);
    context.set(0, std::move(dims));
}

void fusedPaddingRule(ShapeContext& context)
{
    const bool resizes = context.op().type == "FusedResizeAndPadConv2D";
    const int paddings = resizes ? 2 : 1;
    const Dims filter = context.ranked(paddings + 1, 4);
    Dims dims = context.ranked(0, 4);
    context.shaped(paddings, Dims{4, 2});
    context.requireValuesFrom(paddings, 0);
    if (resizes) {
        context.shaped(1, Dims{2});
        dims[1] = context.dimAt(1, 0);
        dims[2] = context.dimAt(1, 1);
    }
    for (std::size_t axis = 0; axis < 4; ++axis) {
        const std::int64_t margin = addDims(context.dimAt(paddings, 2 * axis), context.dimAt(paddings, 2 * axis + 1));
        // The kernel pads only the height and the width.
        if (margin >= 0 || context.isImport() || axis == 1 || axis == 2)
            dims[axis] = addDims(dims[axis], margin);
    }
    sameDim(dims[3], filter[2]);
    dims[3] = filter[3];
    context.set(0, SlidingWindow(context, 2).slideOver(dims, filter));
}

void transposedConvolutionRule(ShapeContext& context)
{
    const int channelAxis = context.op().attr("data_format").s().starts_with("NC") ? 1 : 3;
    const Dims filter = context.ranked(1, 4);
    const Dims gradient = context.ranked(2, 4);
    Dims dims = context.asShape(0).value_or(Dims(4, unknownDim));
    if (dims.size() == 2) { // Only height and width are given.
        dims.insert(dims.begin(), gradient[0]);
        dims.insert(dims.begin() + channelAxis, filter[2]);
    }
    if (dims.size() != 4)
        context.refuseInput(0, "must hold 2 or 4 sizes");
    dims[0] = sameDim(dims[0], gradient[0]);
    if (context.isImport())
        dims[0] = gradient[0];
    sameDim(gradient[channelAxis], filter[3]);
    // A grouped convolution has a multiple of the filter's channels, but one group is by far the most common.
    if (dims[channelAxis] < 0 && !context.isImport())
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
    table.add("DepthwiseConv2dNative FusedDepthwiseConv2dNative", depthwiseRule);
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
    table.add("MaxPoolGrad MaxPoolGradV2 MaxPoolGradWithArgmax", "[a,b,c,d] -> [a,b,c,d]");
    table.add("FractionalAvgPool FractionalMaxPool", "[b,?,?,c] -> [b,?,?,c] [?]");
    table.add("MaxPool3DGrad", "[a,b,c,d,e] -> [a,b,c,d,e]");
    table.add("MaxPoolGradGrad MaxPoolGradGradV2", runTimeRule("_ [X] -> [X]"));
    table.add("Dilation2DBackpropInput", "[X] -> [X]");
    table.add("Dilation2DBackpropFilter", "_ [X] -> [X]");
}
} // namespace graft
