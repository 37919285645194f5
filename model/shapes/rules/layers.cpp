#include "model/shapes/rules/layers.h"

// Bias, normalisation, losses and quantisation.

namespace graft {
namespace {
bool hasChannelsFirst(const ShapeContext& context)
{
    return context.op().attr("data_format").s().starts_with("NC");
}

void biasAddRule(ShapeContext& context)
{
    Shape shape = context.atLeast(0, 2);
    const std::int64_t channels = context.ranked(1, 1)[0];
    if (shape) {
        std::int64_t& dim = hasChannelsFirst(context) ? (*shape)[1] : shape->back();
        dim = sameDim(dim, channels);
    }
    context.set(0, std::move(shape));
}

void biasGradientRule(ShapeContext& context)
{
    const Shape& shape = context.atLeast(0, 2);
    context.set(0, Dims{!shape ? unknownDim : hasChannelsFirst(context) ? (*shape)[1] : shape->back()});
}

void batchNormRule(ShapeContext& context)
{
    const bool isGradient = context.op().type.find("Grad") != std::string::npos;
    Dims dims = context.ranked(0, context.op().attr("data_format").s().size() == 5 ? 5 : 4);
    std::int64_t& channels = hasChannelsFirst(context) ? dims[1] : dims.back();
    // While training, the mean and variance that it is given may be empty.
    for (int slot = isGradient ? 2 : 1; slot < (context.flag("is_training") ? 3 : 5); ++slot)
        channels = sameDim(channels, context.ranked(slot, 1)[0]);
    for (int port = 1; port < 5; ++port)
        context.set(port, Dims{isGradient && port > 2 ? 0 : channels});
    context.set(0, std::move(dims));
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
    table.add("QuantizeV2", [](ShapeContext& context) {
        context.set(0, context.in(0));
        for (const int port : {1, 2})
            context.set(port, context.intAttr("axis") == -1 ? Dims() : Dims{context.length(1)});
    });
    table.add("QuantizedAdd QuantizedMul", [](ShapeContext& context) {
        context.set(0, broadcastShapes(context.in(0), context.in(1)));
        context.set(1, Dims());
        context.set(2, Dims());
    });
    table.add("RequantizationRange", "-> []");
    table.add("FakeQuantWithMinMaxVarsGradient FakeQuantWithMinMaxVarsPerChannelGradient", "[X] [X] [M] -> [X] [M]");
}
} // namespace graft
