#include "model/shapes/rules/layers.h"

// Bias, normalisation, losses and quantisation.
#include "model/shapes/pattern_rule.h"

namespace graft {
namespace {
bool hasChannelsFirst(const ShapeContext& context)
{
    return context.op().attr("data_format").s().starts_with("NC");
}

void biasAddRule(ShapeContext& context)
{
    Shape shape = context.atLeast(0, hasChannelsFirst(context) && context.isImport() ? 3 : 2);
    const std::int64_t channels = context.ranked(1, 1)[0];
    if (shape) {
        std::int64_t& dim = hasChannelsFirst(context) ? (*shape)[1] : shape->back();
        dim = sameDim(dim, channels);
    }
    context.set(0, std::move(shape));
}

void biasGradientRule(ShapeContext& context)
{
    const Shape& shape = context.atLeast(0, hasChannelsFirst(context) && context.isImport() ? 3 : 2);
    context.set(0, Dims{!shape ? unknownDim : hasChannelsFirst(context) ? (*shape)[1] : shape->back()});
}

void batchNormRule(ShapeContext& context)
{
    const bool isGradient = context.op().type.find("Grad") != std::string::npos;
    Dims dims = context.ranked(0, context.op().attr("data_format").s().size() == 5 ? 5 : 4);
    std::int64_t& channels = hasChannelsFirst(context) ? dims[1] : dims.back();
    if (isGradient)
        channels = sameDim(channels, context.ranked(1, dims.size())[hasChannelsFirst(context) ? 1 : dims.size() - 1]);
    // While training without a running average, the mean and variance that it is given may be empty.
    const bool ignoresMoments =
        !isGradient && context.flag("is_training") && context.op().attr("exponential_avg_factor").f() == 1;
    for (int slot = isGradient ? 2 : 1; slot < (ignoresMoments ? 3 : 5); ++slot)
        channels = sameDim(channels, context.ranked(slot, 1)[0]);
    for (int port = 1; port < 5; ++port)
        context.set(port, Dims{isGradient && port > 2 ? 0 : channels});
    context.set(0, std::move(dims));
}

/// The range is a pair of scalars, or of vectors along the attr `axis`. Gives the shape of either.
Shape quantisationRange(const ShapeContext& context)
{
    const std::int64_t axis = context.intAttrFrom("axis", -1);
    const Dims least = context.ranked(1, axis < 0 ? 0 : 1);
    const bool comparesBounds = !context.isImport() || context.op().type.starts_with("QuantizeAndDequantize");
    const Shape range = comparesBounds ? context.shaped(2, least) : context.ranked(2, least.size());
    const Shape& shape = context.atLeast(0, axis + 1);
    return axis < 0 ? range : sameShape(range, subShape(shape, axis, axis + 1));
}
} // namespace

void addLayerRules(RuleTable& table)
{
    table.add("BiasAdd BiasAddV1 QuantizedBiasAdd", [](ShapeContext& context) {
        biasAddRule(context);
        context.set(1, Dims());
        context.set(2, Dims());
    });
    table.add("BiasAddGrad", biasGradientRule);
    table.add("FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3 FusedBatchNormGrad FusedBatchNormGradV2 "
              "FusedBatchNormGradV3",
              batchNormRule);
    table.add("Softmax LogSoftmax", "[B,c] -> [B,c]");
    table.add("SparseSoftmaxCrossEntropyWithLogits", "[b,c] [b] -> [b] [b,c]");
    table.add("SoftmaxCrossEntropyWithLogits", [](ShapeContext& context) {
        const auto matrix = [&](int slot) { return context.in(slot) ? context.in(slot) : unknownOfRank(2); };
        const Shape shape = sameShape(broadcastShapes(matrix(0), matrix(1)), unknownOfRank(2));
        context.set(0, subShape(shape, 0, 1));
        context.set(1, shape);
    });
    table.add("QuantizedRelu QuantizedRelu6 QuantizedReluX QuantizeDownAndShrinkRange Requantize QuantizedInstanceNorm "
              "QuantizedBatchNormWithGlobalNormalization",
              "[X] -> [X] []");
    table.add("QuantizeV2 Dequantize QuantizeAndDequantizeV2 QuantizeAndDequantizeV3 QuantizeAndDequantizeV4",
              [](ShapeContext& context) {
                  const Shape range = quantisationRange(context);
                  context.set(0, context.in(0));
                  context.set(1, range);
                  context.set(2, range);
              });
    table.add("FakeQuantWithMinMaxVarsPerChannel", "[X] -> [X]");
    table.prepend("FakeQuantWithMinMaxVarsPerChannel", patternRule("[X,c] [c] [c] ->"));
    table.add("QuantizedAdd QuantizedMul", [](ShapeContext& context) {
        context.set(0, broadcastShapes(context.in(0), context.in(1)));
        context.set(1, Dims());
        context.set(2, Dims());
    });
    table.add("RequantizationRange", "-> []");
    table.add("FakeQuantWithMinMaxVarsGradient FakeQuantWithMinMaxVarsPerChannelGradient", "[X] [X] [M] -> [X] [M]");
}
} // namespace graft
