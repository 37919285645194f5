#include "layout/view/layer_words.h"

#include "model/base/text.h"
#include "model/graph/op.h"
#include "model/shapes/shapes.h"

namespace graft {
namespace {
std::string usualWord(std::string_view name)
{
    static const std::map<std::string_view, std::string_view> words{{"Relu", "ReLU"},
                                                                    {"Relu6", "ReLU6"},
                                                                    {"LeakyRelu", "Leaky ReLU"},
                                                                    {"Elu", "ELU"},
                                                                    {"Selu", "SELU"},
                                                                    {"Prelu", "PReLU"},
                                                                    {"FusedBatchNorm", "BatchNorm"},
                                                                    {"ResizeBilinear", "Resize"},
                                                                    {"ResizeNearestNeighbor", "Resize"},
                                                                    {"NonMaxSuppression", "NMS"},
                                                                    {"StatelessWhile", "Loop"},
                                                                    {"While", "Loop"},
                                                                    {"LoopCond", "Loop"},
                                                                    {"StatelessIf", "If"},
                                                                    {"PartitionedCall", "Call"},
                                                                    {"StatefulPartitionedCall", "Call"},
                                                                    {"gelu", "GELU"},
                                                                    {"swish", "Swish"},
                                                                    {"hard_swish", "Hard swish"},
                                                                    {"hard_sigmoid", "Hard sigmoid"},
                                                                    {"dropout", "Dropout"},
                                                                    {"layer_norm", "LayerNorm"},
                                                                    {"batch_norm", "BatchNorm"}};
    if (name.size() > 2 && name[name.size() - 2] == 'V')
        name.remove_suffix(2);
    const auto found = words.find(name);
    return std::string(found == words.end() ? name : found->second);
}

/// ` 3×3/2`: the window, with the stride unless that is 1.
std::string windowText(const Op& op, const Dims& window)
{
    const auto& strides = op.attr("strides").list().i();
    const std::int64_t stride = strides.empty() ? 1 : std::ranges::max(strides);
    return cat(' ', shapeLabel(window), stride > 1 ? cat('/', stride) : "");
}

std::string productWord(const Op& op, const Shape& kernel, bool hasWeights)
{
    if (op.has(Trait::MatrixProduct) || op.type == "Einsum") {
        if (!kernel || kernel->size() < 2)
            return hasWeights ? "Dense" : "MatMul";
        if (op.type == "Einsum")
            return "Dense " + shapeLabel(kernel);
        return cat("Dense ", op.attr("transpose_b").b() ? kernel->front() : kernel->back());
    }
    const bool isTransposed = op.has(Trait::ConvolutionInputGradient);
    const bool isDepthwise = op.has(Trait::Depthwise);
    const std::size_t rank = kernel && kernel->size() > 2 ? kernel->size() - 2 : 0;
    std::string word = isDepthwise    ? "Depthwise"
                       : isTransposed ? "ConvTranspose"
                       : rank == 0    ? "Conv"
                                      : cat("Conv", rank, 'D');
    if (rank == 0)
        return word;
    word += windowText(op, Dims(kernel->begin(), kernel->end() - 2));
    return isDepthwise ? word : cat(word, ", ", (*kernel)[isTransposed ? rank : rank + 1]);
}
} // namespace

Shape parameterShape(const Graph& graph, const Captions& captions, OpId id)
{
    const Op& op = graph.op(id);
    if (const Weight* weight = captions.weight(id))
        return weight->shape;
    if (isResourceVariable(op) && op.attr("shape").has_shape())
        return shapeFromProto(op.attr("shape").shape());
    // Without the file's version, an empty shape is taken the old way: as unknown.
    return storedShape(op, 0, 0);
}

OpId kernelOf(const LayerContext& context, const Op& op)
{
    constexpr int mostHops = 8;
    const std::size_t slot = isProduct(op) ? 1 : 0;
    if (op.inputs.size() < 2 || op.inputs[1].isControl() || context.payloads[op.inputs[slot].op] == Payload::Data)
        return noOp;
    OpId id = op.inputs[slot].op;
    for (int hop = 0; hop < mostHops; ++hop) {
        const Op& source = context.graph.op(id);
        if (isConst(source) || isVariable(source) || context.captions.weight(id))
            return id;
        const bool keepsSizes = source.has(Trait::GivesVariableValue) || isEnter(source) || isSwitch(source) ||
                                source.is({"Cast", "Dequantize", "ExpandDims"}) || source.type.starts_with("FakeQuant");
        if (!keepsSizes || source.inputs.empty())
            break;
        id = source.inputs[0].op;
    }
    return noOp;
}

std::string layerWord(const LayerContext& context, const Op& op)
{
    const auto kernel = [&] {
        const OpId id = kernelOf(context, op);
        return id == noOp ? Shape() : parameterShape(context.graph, context.captions, id);
    };
    if (isProduct(op))
        return productWord(op, kernel(), op.inputs.size() > 1 && context.payloads[op.inputs[1].op] != Payload::Data);
    if (op.has(Trait::Gather)) {
        const Shape table = kernel();
        return table && table->size() == 2 ? "Embedding " + shapeLabel(table) : "";
    }
    if (const auto& window = op.attr("ksize").list().i(); window.size() == 4) {
        const int first = op.attr("data_format").s() == "NCHW" ? 2 : 1;
        return usualWord(op.type) + windowText(op, {window[first], window[first + 1]});
    }
    if (op.is({"Add", "AddV2", "AddN", "Mul", "Concat", "ConcatV2"})) {
        std::vector<Tensor> inputs = op.dataInputs();
        std::erase_if(inputs, [&](Tensor input) { return context.payloads[input.op] != Payload::Data; });
        return inputs.size() > 1 ? usualWord(op.type == "AddN" ? "Add" : op.type) : "";
    }
    const Category category = op.info.category;
    const bool tells = category <= Category::Activation || category == Category::Call || op.has(Trait::While) ||
                       op.has(Trait::If) || op.has(Trait::ParsesExamples) || op.type.starts_with("Decode") ||
                       op.is({"DepthToSpace", "Mfcc", "AudioSpectrogram", "RFFT"}) || !op.definition;
    return tells && op.kind == OpKind::Node && !op.is({"Min", "Prod"}) ? usualWord(op.type) : "";
}

std::string layerWord(const Layer& layer)
{
    return cat(layer.isStateful ? "Stateful " : "", layerKindName(layer.kind),
               layer.units > 0 ? cat(' ', layer.units) : "");
}

std::string formWord(std::string_view form)
{
    return usualWord(form);
}
} // namespace graft
