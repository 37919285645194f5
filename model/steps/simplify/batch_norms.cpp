#include "model/steps/simplify/batch_norms.h"

#include "model/base/text.h"
#include "model/steps/simplify/affine.h"

#include <cmath>
#include <cstring>

// With stored statistics, a batch norm is `x * factor + shift` for each channel. A convolution or a product is linear
// in its weights, so the factor can go into those, as long as nothing else reads what lies between.

namespace graft {
namespace {
/// A factor for all elements, or one for each index along an axis.
struct ChannelFactor {
    Array factors;
    /// From the end: -1 is the last. It is 0 for a single factor.
    int axis = 0;
};

std::optional<ChannelFactor> byChannel(const Array& amount)
{
    const auto longAxes = std::ranges::count_if(amount.dims(), [](std::int64_t size) { return size != 1; });
    if (longAxes > 1)
        return std::nullopt;
    const auto found = std::ranges::find(amount.dims(), amount.size());
    return ChannelFactor{amount.reshaped({amount.size()}),
                         longAxes == 0 ? 0 : static_cast<int>(found - amount.dims().end())};
}

/// In the form that broadcasts.
Array spreadOut(const ChannelFactor& factor)
{
    Dims dims(-factor.axis, 1);
    if (!dims.empty())
        dims[0] = factor.factors.size();
    return factor.factors.reshaped(dims);
}

/// Where a product takes its weights, and which of their axes make which axis of its result.
struct WeightAxes {
    int slot = 1;
    /// From the end. The result's axis runs through `count` neighbouring axes of the weights, the last of which is
    /// `last`.
    int last = -1;
    int count = 1;
};

std::optional<WeightAxes> einsumWeightAxes(const Op& op, int slot, int axis)
{
    const std::string& equation = op.attr("equation").s();
    const std::size_t arrow = equation.find("->");
    const std::vector<std::string> operands = split(equation.substr(0, arrow), ',');
    if (arrow == std::string::npos || operands.size() != 2)
        return std::nullopt;
    const std::string_view result = std::string_view(equation).substr(equation.find_last_of(">.") + 1);
    const std::string_view weights = std::string_view(operands[slot]).substr(operands[slot].rfind('.') + 1);
    const char letter = -axis <= std::ssize(result) ? result[result.size() + axis] : '.';
    if (std::ranges::count(weights, letter) != 1)
        return std::nullopt;
    return WeightAxes{slot, static_cast<int>(weights.find(letter) - weights.size())};
}

std::optional<WeightAxes> weightAxesOf(WorkGraph& graph, OpId id, int axis)
{
    const Op& op = graph.op(id);
    const bool isMatrix = op.is({"MatMul", "BatchMatMul", "BatchMatMulV2", "BatchMatMulV3"});
    const bool isConvolution =
        op.is({"Conv", "Conv2D", "Conv3D", "DepthwiseConv2dNative"}) || op.has(Trait::ConvolutionInputGradient);
    if (!isMatrix && !isConvolution && (op.type != "Einsum" || graph.inputs(id).size() != 2))
        return std::nullopt;
    const int slot = isConvolution || graph.constant(graph.inputs(id)[1]) ? 1 : 0;
    const Array* weights = graph.constant(graph.inputs(id)[slot]);
    if (!weights || axis == 0)
        return weights ? std::optional(WeightAxes{slot, -1, 0}) : std::nullopt;
    if (isMatrix) {
        const bool isTransposed =
            op.attr(slot == 1 ? "transpose_b" : "transpose_a").b() || op.attr(slot == 1 ? "adj_y" : "adj_x").b();
        return axis == slot - 2 ? std::optional(WeightAxes{slot, isTransposed ? -3 - axis : axis}) : std::nullopt;
    }
    if (!isConvolution)
        return einsumWeightAxes(op, slot, axis);
    const std::string& format = op.attr("data_format").s();
    if (axis != (format.starts_with("NC") || format == "CHANNELS_FIRST" ? 1 - weights->rank() : -1) ||
        format == "NCHW_VECT_C")
        return std::nullopt;
    return op.has(Trait::ConvolutionInputGradient) ? WeightAxes{1, -2}
                                                   : WeightAxes{1, -1, op.has(Trait::Depthwise) ? 2 : 1};
}

template <typename Real>
Array scaledAlong(const Array& weights, const Array& factors, std::int64_t run)
{
    // All of a model's weights pass through here, so it works on their own type.
    std::vector<Real> pattern(factors.size() * run);
    for (std::int64_t index = 0; index < std::ssize(pattern); ++index)
        pattern[index] = factors.at<double>(index / run);
    Array result(weights.dtype(), weights.dims());
    std::vector<Real> row(pattern.size());
    for (std::size_t offset = 0; offset < weights.bytes().size(); offset += row.size() * sizeof(Real)) {
        std::memcpy(row.data(), weights.bytes().data() + offset, row.size() * sizeof(Real));
        std::ranges::transform(row, pattern, row.begin(), std::multiplies());
        std::memcpy(result.writableBytes() + offset, row.data(), row.size() * sizeof(Real));
    }
    return result;
}

std::optional<Array> scaledWeights(const Array& weights, WeightAxes axes, const Array& factors)
{
    const int end = weights.rank() + axes.last + 1;
    if (weights.dtype() != factors.dtype() || end - axes.count < 0 || weights.size() == 0 ||
        sizeOfAxes(weights.dims(), end - axes.count, end) != factors.size())
        return std::nullopt;
    const std::int64_t run = axes.count == 0 ? weights.dims().empty() ? 1 : weights.dims().back()
                                             : sizeOfAxes(weights.dims(), end, weights.rank());
    Array result = weights.dtype() == tf::DT_FLOAT ? scaledAlong<float>(weights, factors, run)
                                                   : scaledAlong<double>(weights, factors, run);
    return result.isFinite() ? std::optional(std::move(result)) : std::nullopt;
}

/// Whether the op only moves elements about, each staying in its channel.
bool keepsChannels(const WorkGraph& graph, OpId id, const ChannelFactor& factor)
{
    if (!graph.op(id).is({"Reshape", "Squeeze", "ExpandDims", "BatchToSpaceND"}))
        return false;
    const Shape& before = graph.shape(graph.inputs(id)[0]);
    const Shape& after = graph.shape({id, 0});
    const auto endsInChannels = [&](const Shape& shape) {
        return shape && !shape->empty() && shape->back() == factor.factors.size();
    };
    const Shape& block = graph.op(id).type == "BatchToSpaceND" ? graph.shape(graph.inputs(id)[1]) : Shape(Dims{0});
    return factor.axis == 0 || (factor.axis == -1 && endsInChannels(before) && endsInChannels(after) &&
                                elementCount(block).value_or(INT32_MAX) + 1 < std::ssize(*before));
}

/// Whether multiplying by it first, or later, makes no difference to what overflows.
bool isModerate(const Array& factors)
{
    constexpr double largest = 1e12;
    for (std::int64_t index = 0; index < factors.size(); ++index)
        if (const double size = std::abs(factors.at<double>(index));
            size > largest || (size != 0 && size < 1 / largest))
            return false;
    return true;
}

/// Whether broadcasting with the amount adds no axis.
bool hasRankFor(const WorkGraph& graph, Tensor tensor, const Array& amount)
{
    const Shape& shape = graph.shape(tensor);
    return amount.rank() == 0 ||
           (shape ? amount.rank() <= std::ssize(*shape) : amount.rank() == 1 && amount.size() > 1);
}

/// Multiplies the tensor by changing the constants that make it. It does all of that, or nothing.
bool scaleInto(WorkGraph& graph, Tensor tensor, const ChannelFactor& factor, bool intoWeightsOnly)
{
    constexpr int mostOpsBetween = 8;
    constexpr std::int64_t fewWeights = 4096;
    std::vector<std::pair<AffineOp, Array>> shifts;
    const auto scaleShifts = [&] {
        for (const auto& [shift, amount] : shifts)
            setShift(graph, shift, amount);
        return true;
    };
    for (int step = 0; step < mostOpsBetween && graph.isPrivate(tensor.op); ++step) {
        const OpId id = tensor.op;
        if (const std::optional<WeightAxes> axes = weightAxesOf(graph, id, factor.axis)) {
            const Tensor source = graph.inputs(id)[axes->slot];
            const Array& weights = *graph.constant(source);
            // One op less is not worth a second copy of the weights. A whole batch norm is.
            if (factor.axis == 0 && !intoWeightsOnly && !graph.isPrivate(source.op) && weights.size() > fewWeights)
                return false;
            const std::optional<Array> scaled = scaledWeights(weights, *axes, factor.factors);
            if (scaled)
                graph.setConstant(id, axes->slot, *scaled);
            return scaled && scaleShifts();
        }
        if (const std::optional<AffineOp> scale = intoWeightsOnly ? std::nullopt : scaleAt(graph, id)) {
            const std::optional<Array> amount = combineAmounts("Mul", scale->amount, spreadOut(factor));
            if (!amount || !isModerate(scale->amount) || !isModerate(factor.factors))
                return false;
            setScale(graph, *scale, *amount);
            return scaleShifts();
        }
        if (const std::optional<AffineOp> shift = shiftAt(graph, id)) {
            const std::optional<Array> amount = scaledShift(shift->amount, spreadOut(factor));
            if (!amount)
                return false;
            shifts.emplace_back(*shift, *amount);
            tensor = shift->input;
        } else if (keepsChannels(graph, id, factor)) {
            // An earlier multiplication could broadcast otherwise than behind this op.
            intoWeightsOnly = intoWeightsOnly || factor.axis != 0;
            tensor = graph.inputs(id)[0];
        } else {
            return false;
        }
    }
    return false;
}

/// The factor and the shift for each channel.
std::optional<std::pair<Array, Array>> affineFormOf(WorkGraph& graph, OpId id)
{
    Arrays values;
    for (const Tensor input : std::span(graph.inputs(id)).subspan(1)) {
        const Array* value = graph.constant(input);
        if (!value || value->rank() != 1 || value->size() == 0 || value->dtype() != graph.dtype({id, 0}) ||
            value->kind() != ElementKind::Real || elementSize(value->dtype()) < 4 ||
            (!values.empty() && value->size() != values[0].size()))
            return std::nullopt;
        values.push_back(*value);
    }
    const Op& op = graph.op(id);
    const bool isFused = op.has(Trait::FusedBatchNorm);
    const auto& [gamma, beta, mean, variance] = isFused ? std::tie(values[0], values[1], values[2], values[3])
                                                        : std::tie(values[3], values[2], values[0], values[1]);
    const double epsilon = op.attr(isFused ? "epsilon" : "variance_epsilon").f();
    const bool usesGamma = isFused || op.attr("scale_after_normalization").b();
    Array factors(gamma.dtype(), gamma.dims());
    Array shifts(gamma.dtype(), gamma.dims());
    for (std::int64_t index = 0; index < gamma.size(); ++index) {
        const double factor =
            (usesGamma ? gamma.at<double>(index) : 1) / std::sqrt(variance.at<double>(index) + epsilon);
        factors.set(index, factor);
        shifts.set(index, beta.at<double>(index) - mean.at<double>(index) * factor);
    }
    return factors.isFinite() && shifts.isFinite() ? std::optional(std::pair(factors, shifts)) : std::nullopt;
}

bool foldFusedNorm(WorkGraph& graph, OpId id)
{
    const Op& op = graph.op(id);
    const auto readsStatistics = [](const Use& use) { return use.port > 0; };
    if (op.attr("is_training").b() || graph.inputs(id).size() != 5 || graph.protection().keptWithPorts.contains(id) ||
        std::ranges::any_of(graph.readers(id), readsStatistics))
        return false;
    const auto form = affineFormOf(graph, id);
    const Tensor input = graph.inputs(id)[0];
    const std::string format = op.attr("data_format").s();
    const bool isFirst = format.starts_with("NC");
    if (!form || !scaleInto(graph, input, {form->first, isFirst ? 1 - static_cast<int>(format.size()) : -1}, true))
        return false;
    Op bias = makeOp({}, "BiasAdd", {input, graph.addConstant(id, "bias", form->second)});
    bias.attrs.set("T", typeAttr(form->second.dtype()));
    bias.attrs.set("data_format", stringAttr(isFirst ? "NCHW" : "NHWC"));
    for (const Tensor parameter : std::span(graph.inputs(id)).subspan(1))
        graph.dependOn(bias.inputs[1].op, parameter);
    graph.judge(bias.inputs[1].op);
    graph.replace(id, std::move(bias));
    return true;
}
} // namespace

bool foldScale(WorkGraph& graph, OpId id)
{
    const Op& op = graph.op(id);
    if ((op.has(Trait::FusedBatchNorm) && !op.type.starts_with('_')) || op.type == "BatchNormWithGlobalNormalization")
        return foldFusedNorm(graph, id);
    const std::optional<AffineOp> scale = scaleAt(graph, id);
    const std::optional<ChannelFactor> factor = scale ? byChannel(scale->amount) : std::nullopt;
    if (!factor || !hasRankFor(graph, scale->input, scale->amount) || !scaleInto(graph, scale->input, *factor, false))
        return false;
    graph.becomeIdentity(id, scale->input);
    return true;
}
} // namespace graft
