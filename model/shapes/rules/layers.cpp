// Bias, normalisation, losses and quantisation.
#include "model/shapes/rule_table.h"

namespace graft {
namespace {
bool hasChannelsFirst(const Site& site)
{
    return site.op().attr("data_format").s().starts_with("NC");
}

void biasAddRule(Site& site)
{
    Shape shape = site.atLeast(0, 2);
    const std::int64_t channels = site.ranked(1, 1)[0];
    if (shape) {
        std::int64_t& dim = hasChannelsFirst(site) ? (*shape)[1] : shape->back();
        dim = sameDim(dim, channels);
    }
    site.set(0, std::move(shape));
}

void biasGradientRule(Site& site)
{
    const Shape& shape = site.atLeast(0, 2);
    site.set(0, Dims{!shape ? unknownDim : hasChannelsFirst(site) ? (*shape)[1] : shape->back()});
}

void batchNormRule(Site& site)
{
    const bool isGradient = site.op().type.find("Grad") != std::string::npos;
    Dims dims = site.ranked(0, site.op().attr("data_format").s().size() == 5 ? 5 : 4);
    std::int64_t& channels = hasChannelsFirst(site) ? dims[1] : dims.back();
    // While training, the mean and variance that it is given may be empty.
    for (int slot = isGradient ? 2 : 1; slot < (site.flag("is_training") ? 3 : 5); ++slot)
        channels = sameDim(channels, site.ranked(slot, 1)[0]);
    for (int port = 1; port < 5; ++port)
        site.set(port, Dims{isGradient && port > 2 ? 0 : channels});
    site.set(0, std::move(dims));
}
} // namespace

void addLayerRules(RuleTable& table)
{
    table.add("BiasAdd BiasAddV1 QuantizedBiasAdd", [](Site& site) {
        biasAddRule(site);
        site.set(1, Dims());
        site.set(2, Dims());
    });
    table.add("BiasAddGrad", biasGradientRule);
    table.add("FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3 FusedBatchNormGrad FusedBatchNormGradV2 "
              "FusedBatchNormGradV3",
              batchNormRule);
    table.add("Softmax LogSoftmax", "[B,c] -> [B,c]");
    table.add("SparseSoftmaxCrossEntropyWithLogits", "[b,c] [b] -> [b] [b,c]");
    table.add("SoftmaxCrossEntropyWithLogits", [](Site& site) {
        const auto matrix = [&](int slot) { return site.in(slot) ? site.in(slot) : unknownOfRank(2); };
        const Shape shape = sameShape(broadcastShapes(matrix(0), matrix(1)), unknownOfRank(2));
        site.set(0, subShape(shape, 0, 1));
        site.set(1, shape);
    });
    table.add("QuantizedRelu QuantizedRelu6 QuantizedReluX QuantizeDownAndShrinkRange Requantize QuantizedInstanceNorm "
              "QuantizedBatchNormWithGlobalNormalization",
              "[X] -> [X] []");
    table.add("QuantizeV2", [](Site& site) {
        site.set(0, site.in(0));
        for (const int port : {1, 2})
            site.set(port, site.intAttr("axis") == -1 ? Dims() : Dims{site.length(1)});
    });
    table.add("QuantizedAdd QuantizedMul", [](Site& site) {
        site.set(0, broadcastShapes(site.in(0), site.in(1)));
        site.set(1, Dims());
        site.set(2, Dims());
    });
    table.add("RequantizationRange", "-> []");
    table.add("FakeQuantWithMinMaxVarsGradient FakeQuantWithMinMaxVarsPerChannelGradient", "[X] [X] [M] -> [X] [M]");
}
} // namespace graft
