#include "model/targets/opencv_rules.h"

#include "model/base/text.h"
#include "model/eval/evaluate.h"
#include "model/eval/packed_weights.h"
#include "model/graph/calls.h"
#include "model/graph/data_path.h"
#include "model/pattern/forms.h"
#include "model/pattern/terms.h"
#include "model/targets/equivalents.h"

#include <ranges>

// OpenCV holds pictures channels first, and translates each op's axes as it reads the graph. It learns that a tensor is
// a picture from the attr `data_format` of an op before or after it, or from a convolution before it. It also joins
// some ops with their neighbours without asking who else reads them. Each rule here was found by comparing its results
// with TensorFlow's.

namespace graft {
namespace {
Term expressionOfX(std::string_view text)
{
    return readExpression(text, {"x"}).root;
}

/// An op that changes no value, and that OpenCV neither drops nor joins wrongly.
Term barrierTerm()
{
    return expressionOfX("LeakyRelu(x, alpha=1)");
}

bool isWrittenOut(const tf::TensorProto& value)
try {
    const Elements elements(value);
    return elements.storedSize() == elements.size();
} catch (const Refusal&) {
    return true; // The plain check reports a damaged constant.
}

/// OpenCV multiplies such a scale into the kernel, after which any constant may be added.
bool scalesConvolution(const Graph& graph, const Op& scale)
{
    Tensor source = scale.inputs[0];
    if (graph.op(source.op).type == "BiasAdd" && !graph.op(source.op).inputs.empty() && graph.uses(source).size() == 1)
        source = graph.op(source.op).inputs[0];
    return graph.op(source.op).type == "Conv2D" && graph.uses(source).size() == 1;
}

/// Whether the op's first input comes from a Transpose, through ops that keep the shape.
bool followsTranspose(const Graph& graph, const Op& op)
{
    constexpr int longestChain = 32;
    const Op* before = &graph.op(op.inputs[0].op);
    for (int step = 0; step < longestChain && !before->dataInputs().empty() &&
                       (before->has(Trait::Elementwise) || isIdentity(*before));
         ++step)
        before = &graph.op(before->inputs[0].op);
    return before->type == "Transpose";
}

/// The rows and columns, if these are the numbers of a picture's elements with each pixel repeated down and across.
std::optional<Dims> upsampledSize(const Dims& small, const Array& numbered)
{
    const std::int64_t channels = small[3];
    const std::int64_t copies = numbered.size() / elementCount(small).value_or(1);
    std::int64_t across = 1;
    while (across < copies && numbered.at<std::int64_t>(across * channels) == 0)
        ++across;
    if (copies % across != 0)
        return std::nullopt;
    const std::int64_t down = copies / across;
    const std::int64_t width = small[2] * across;
    for (std::int64_t index = 0; index < numbered.size(); ++index) {
        const std::int64_t pixel = index / channels;
        const std::int64_t origin = pixel / width / down * small[2] + pixel % width / across;
        if (numbered.at<std::int64_t>(index) != origin * channels + index % channels)
            return std::nullopt;
    }
    return Dims{small[1] * down, width};
}
} // namespace

OpenCvRules::OpenCvRules(TargetView& view) : m_view(view), m_graph(view.graph)
{
    const std::vector<OpId> order = topologicalOrder(m_graph);
    for (const OpId id : std::views::reverse(order))
        if (m_graph.op(id).attrs.contains("data_format") ||
            std::ranges::any_of(m_graph.uses(id), [this](const Use& use) { return m_laidOut.contains(use.op); }))
            m_laidOut.insert(id);
    // A pixel that is made of a vector counts as channels first. Where it meets a picture, OpenCV knows neither.
    OpSet pixels;
    for (const OpId id : order) {
        const Op& op = m_graph.op(id);
        std::vector<Tensor> inputs = op.dataInputs();
        std::erase_if(inputs, [this](Tensor input) { return !isData(input); });
        const auto fromPixels = std::ranges::count_if(inputs, [&](Tensor input) { return pixels.contains(input.op); });
        const bool mixes = fromPixels > 0 && !op.attrs.contains("data_format");
        if (reshapesPicture(id))
            m_laidOut.erase(id);
        if (makesPixel(id) || reshapesPicture(id) || (mixes && fromPixels == std::ssize(inputs)))
            pixels.insert(id);
        else if (mixes)
            m_laidOut.erase(id);
        const bool follows = std::ranges::any_of(inputs, [this](Tensor input) { return m_laidOut.contains(input.op); });
        if (op.is({"Conv2D", "DepthwiseConv2dNative"}) ||
            (follows && !reshapesPicture(id) && (!mixes || pixels.contains(id))))
            m_laidOut.insert(id);
    }
    // To multiply two computed tensors it works out their shapes, from the input's, if that is fixed.
    const auto isMistaken = [this](OpId id) {
        return isPlaceholder(m_graph.op(id)) && !m_laidOut.contains(id) && m_view.rankOf({id, 0}) == 4 &&
               elementCount(m_view.shapeOf({id, 0}));
    };
    const auto multipliesData = [this](OpId id) {
        const Op& op = m_graph.op(id);
        return op.is({"Mul", "RealDiv"}) &&
               std::ranges::all_of(op.dataInputs(), [this](Tensor input) { return isData(input); });
    };
    m_needsDataFormat = std::ranges::any_of(order, isMistaken) && std::ranges::any_of(order, multipliesData);
}

bool OpenCvRules::reshapesPicture(OpId id)
{
    const Op& op = m_graph.op(id);
    const Dims after = op.type == "Reshape" && !op.inputs.empty() && m_view.rankOf(op.inputs[0]) == 4
                           ? m_view.shapeOf({id, 0}).value_or(Dims())
                           : Dims();
    return after.size() == 4 && (after[1] != 1 || after[2] != 1);
}

bool OpenCvRules::makesPixel(OpId id)
{
    const Op& op = m_graph.op(id);
    return op.type == "Reshape" && !op.inputs.empty() && m_view.rankOf(op.inputs[0]) == 2 &&
           m_view.rankOf({id, 0}) == 4;
}

bool OpenCvRules::takes(OpId id)
{
    return m_graph.op(id).attr("mode").s() == "MIN_FIRST" && packedBytesAt(m_graph, id);
}

bool OpenCvRules::takesWhole(const Match& match)
{
    const auto isComputed = [&](Tensor input) {
        const OpId source = behindIdentities(m_graph, input).op;
        return !std::ranges::binary_search(match.ops, source) && !isData(input) && !isConst(m_graph.op(source)) &&
               !takes(source);
    };
    const auto sumsOtherAxes = [&](const Op& op) {
        const Dims axes = op.type == "Sum" ? m_view.integersOf(op.inputs[1]) : Dims{-1};
        return axes != Dims{-1} && axes != Dims{m_view.rankOf(op.inputs[0]) - 1};
    };
    return std::ranges::none_of(match.ops, [&](OpId part) {
        return std::ranges::any_of(m_graph.op(part).dataInputs(), isComputed) || sumsOtherAxes(m_graph.op(part));
    });
}

std::optional<Obstacle> OpenCvRules::obstacleAtAnyType(OpId id)
{
    const Op& op = m_graph.op(id);
    if (std::ranges::count(m_view.outputs(), id, &Tensor::op) > 0 && !isData({id, 0}))
        return Obstacle{id, "is an output that depends on no input, which OpenCV cannot give"};
    if (std::optional<Cure> resize = upsamplingAsResize(id))
        return Obstacle{id, "ends an upsampling by Tile, which OpenCV refuses", std::move(resize)};
    if (const std::optional<PackedBytes> packed = packedBytesAt(m_graph, id)) {
        const double first = packed->least / packed->step;
        if (std::abs(first - std::round(first)) < 0.01)
            return Obstacle{id, "unpacks weights in a mode that OpenCV refuses",
                            Cure{.kind = Cure::Kind::RoundRangeFirst, .achievement = "kept the weights in 8 bits"}};
    }
    if (op.type == "Cast" && op.attr("SrcT").type() == tf::DT_HALF && !isData({id, 0}) &&
        elementCount(m_view.shapeOf({id, 0})) >= fewestCompressed)
        return Obstacle{
            .op = id,
            .reason = "restores weights from float16, which OpenCV refuses",
            .remedy =
                Remedy{"start from float32, and keep the file small with", {"compress", "uint8"}, Remedy::Kind::Step}};
    return std::nullopt;
}

std::optional<Obstacle> OpenCvRules::obstacleAt(OpId id)
{
    const Op& op = m_graph.op(id);
    if (op.type == "LeakyRelu" && !op.attrs.contains("alpha"))
        return Obstacle{id, "lacks the attr alpha, whose default OpenCV does not know", Cure()};
    if (isIdentity(op) || isNoOp(op) || isPlaceholder(op) || (op.dataInputs().empty() && !isConst(op)))
        return std::nullopt;
    if (!isData({id, 0}))
        return ofConstant(id, op);
    for (const auto rule : {&OpenCvRules::ofProduct, &OpenCvRules::ofFusion, &OpenCvRules::ofBroadcast,
                            &OpenCvRules::ofReduction, &OpenCvRules::ofReshaping, &OpenCvRules::ofLayout})
        if (Finding found = (this->*rule)(id, op))
            return found;
    return std::nullopt;
}

OpenCvRules::Finding OpenCvRules::ofConstant(OpId id, const Op& op)
{
    if (!isConst(op))
        return Obstacle{id, "works on constants alone, and OpenCV folds nothing", Cure{Cure::Kind::Fold}};
    if (isWrittenOut(op.attr("value").tensor()))
        return std::nullopt;
    // It does expand the operand of an op that it does not join with a layer.
    for (std::vector<OpId> waiting{id}; !waiting.empty();) {
        const OpId holder = waiting.back();
        waiting.pop_back();
        for (const Use& use : m_graph.uses(holder)) {
            const Op& reader = m_graph.op(use.op);
            if (isIdentity(reader) && !use.isControl())
                waiting.push_back(use.op);
            else if (!use.isControl() && (!reader.is({"Mul", "Add", "AddV2", "Sub", "RealDiv", "BiasAdd"}) ||
                                          isProduct(m_graph.op(behindIdentities(m_graph, reader.inputs[0]).op))))
                return Obstacle{id, "is stored as one repeated value, which OpenCV refuses", Cure{Cure::Kind::Fold}};
        }
    }
    return std::nullopt;
}

OpenCvRules::Finding OpenCvRules::ofProduct(OpId id, const Op& op)
{
    if (!isProduct(op) || op.dataInputs().size() < 2)
        return std::nullopt;
    if (isData(op.inputs[1]))
        return Obstacle{id, "has computed weights, as attention does, which OpenCV refuses"};
    if (groupsOf(m_view, id) > 1)
        return Obstacle{id, "works in groups of channels, which OpenCV's importer does not", groupsApart(m_view, id)};
    if (std::ranges::all_of(op.attr("dilations").list().i(), [](std::int64_t step) { return step == 1; }))
        return std::nullopt;
    return Obstacle{id, "has dilations, which OpenCV silently gets wrong", equivalentOf(m_view, id)};
}

bool OpenCvRules::scalesChannels(const Op& op)
{
    return op.is({"Mul", "RealDiv"}) && std::ranges::any_of(op.dataInputs(), [this](Tensor input) {
               return !isData(input) && elementCount(m_view.shapeOf(input)) != 1;
           });
}

bool OpenCvRules::hasLostItsLayout(Tensor vector)
{
    // A constant is taken for a picture if one follows, and OpenCV settles the doubt only for the op that reads it.
    constexpr int longestChain = 32;
    bool isLast = true;
    for (int step = 0; step < longestChain && m_view.rankOf(vector) == 2; ++step) {
        vector = behindIdentities(m_graph, vector);
        const Op& op = m_graph.op(vector.op);
        const std::vector<Tensor> inputs = op.dataInputs();
        const auto data = std::ranges::find_if(inputs, [this](Tensor input) { return isData(input); });
        if (!op.has(Trait::Elementwise) || data == inputs.end())
            break;
        const Op& before = m_graph.op(behindIdentities(m_graph, *data).op);
        const bool isJoined = op.is({"Add", "AddV2", "BiasAdd"}) && (before.type == "MatMul" || scalesChannels(before));
        if (!isJoined && !isLast && !std::ranges::all_of(inputs, [this](Tensor input) { return isData(input); }))
            return true;
        isLast = isLast && isJoined;
        vector = *data;
    }
    return false;
}

OpenCvRules::Finding OpenCvRules::ofFusion(OpId id, const Op& op)
{
    const std::vector<Tensor> inputs = op.dataInputs();
    const auto isInput = [&](Tensor input) { return isPlaceholder(m_graph.op(behindIdentities(m_graph, input).op)); };
    if (inputs.size() == 2 && inputs[0] == inputs[1] && isInput(inputs[0]))
        return Obstacle{id, "reads the model's input twice, which OpenCV refuses",
                        Cure::atInput(m_graph, id, 1, barrierTerm())};
    if (isInput(inputs[0]) && (op.type == "ExpandDims" || (op.is({"Mul", "RealDiv"}) && isInput(inputs.back()))))
        return Obstacle{id, "needs the shape of the model's input before OpenCV knows it",
                        Cure::atInput(m_graph, id, 0, barrierTerm())};
    for (int slot = 0; slot < std::ssize(inputs) && inputs.size() == 2; ++slot) {
        const Tensor source = behindIdentities(m_graph, inputs[slot]);
        const Op& before = m_graph.op(source.op);
        const Tensor other = inputs[1 - slot];
        const bool isShared = m_graph.uses(source).size() > 1 || m_graph.uses(inputs[slot]).size() > 1;
        const bool adds = op.has(Trait::Addition);
        bool isJoined = before.type == "Pad" && op.type == "Conv2D" && (isShared || op.attr("padding").s() != "VALID");
        if (adds && (before.type == "MatMul" || scalesChannels(before))) {
            const Dims sizes = m_view.shapeOf(source).value_or(Dims());
            const bool isPerChannel = !sizes.empty() && elementCount(m_view.shapeOf(other)) == sizes.back();
            isJoined = isData(other) || isShared ||
                       !(isPerChannel || (scalesChannels(before) && scalesConvolution(m_graph, before)));
        } else if (isProduct(before) && op.type == "BiasAdd") {
            isJoined = isShared && !isData(other);
        }
        if (isJoined)
            return Obstacle{
                id, cat("follows the ", before.type, ' ', before.name, ", with which OpenCV would wrongly join it"),
                Cure::atInput(m_graph, id, slot, barrierTerm())};
    }
    return std::nullopt;
}

OpenCvRules::Finding OpenCvRules::ofBroadcast(OpId id, const Op& op)
{
    const Shape& whole = m_view.shapeOf({id, 0});
    if (!op.is({"Add", "AddV2", "BiasAdd", "Sub", "Mul", "RealDiv"}) || op.dataInputs().size() != 2 || !whole ||
        whole->empty())
        return std::nullopt;
    for (const int slot : {0, 1}) {
        const Shape& part = m_view.shapeOf(op.inputs[slot]);
        if (!part)
            continue;
        const bool isPerChannel = !part->empty() && part->back() == whole->back() &&
                                  std::all_of(part->begin() + (isData(op.inputs[slot]) && part->size() > 1 ? 1 : 0),
                                              part->end() - 1, [](std::int64_t size) { return size == 1; });
        if (!isData(op.inputs[slot])) {
            if (elementCount(part) != 1 && (!isPerChannel || (whole->size() != 2 && whole->size() != 4)))
                return Obstacle{id, "has a constant that is neither one number nor one for each channel of a picture, "
                                    "which OpenCV gets wrong"};
            const Op& before = m_graph.op(behindIdentities(m_graph, op.inputs[1 - slot]).op);
            // Only an Add is joined with the scale before it, and that goes by channels.
            if (elementCount(part) != 1 && (*whole)[0] > 1 && !op.is({"Mul", "RealDiv"}) && !isProduct(before) &&
                (op.type != "Add" || !scalesChannels(before)))
                return Obstacle{
                    id, "adds to the channels of a batch, which OpenCV silently does along the batch",
                    Cure::rewriting(m_graph, id,
                                    cat("Add(Mul(", slot == 1 ? "a" : "b", ", Fill([", whole->back(), "], 1)), ",
                                        slot == 0          ? "a"
                                        : op.type == "Sub" ? "Neg(b)"
                                                           : "b",
                                        ')'))};
        } else if (!compatible(part, whole) && (!isPerChannel || part->size() != 4)) {
            Obstacle obstacle{id, "broadcasts along the channels or in one direction, which OpenCV refuses"};
            if (part->size() == 4 && part->back() == 1 && whole->back() > 1) {
                Term copies = expressionOfX(R"(Conv2D(x, strides=[1,1,1,1], padding="VALID", data_format="NHWC"))");
                copies.inputs.push_back(opTerm("Fill", {listTerm({1, 1, 1, whole->back()}), numberTerm(1)}));
                obstacle.cure = Cure::atInput(m_graph, id, slot, std::move(copies));
            }
            return obstacle;
        }
    }
    return std::nullopt;
}

OpenCvRules::Finding OpenCvRules::ofReduction(OpId id, const Op& op)
{
    const int rank = m_view.rankOf(op.inputs[0]);
    if (op.type == "Softmax" && rank == 4)
        return Obstacle{
            id, "is the Softmax of a picture, which OpenCV silently takes along the wrong axis",
            Cure::rewriting(
                m_graph, id,
                expressionOfX("RealDiv(e@Exp(Sub(x, Max(x, 3, keep_dims=true))), Sum(e, 3, keep_dims=true))"))};
    if (!op.is({"Mean", "Sum", "Max"}) || op.dataInputs().size() != 2 || rank < 0)
        return std::nullopt;
    const Dims axes = m_view.integersOf(op.inputs[1]);
    Dims plain = axes;
    for (std::int64_t& axis : plain)
        axis += axis < 0 ? rank : 0;
    std::ranges::sort(plain);
    if (rank != 4 || (plain != Dims{1, 2} && (plain.size() != 1 || plain[0] == 0)))
        return Obstacle{id, "reduces other axes than a picture's rows, columns or channels, which OpenCV refuses"};
    if (axes == plain || axes == Dims{-1})
        return std::nullopt;
    return Obstacle{id, "has its axes in a spelling that OpenCV refuses",
                    Cure::atInput(m_graph, id, 1, listTerm(plain))};
}

OpenCvRules::Finding OpenCvRules::ofReshaping(OpId id, const Op& op)
{
    const int rank = m_view.rankOf(op.inputs[0]);
    const Shape& after = m_view.shapeOf({id, 0});
    const bool makesPicture =
        after && after->size() == 4 && rank >= 0 && rank != 4 && ((*after)[1] != 1 || (*after)[2] != 1);
    if (op.is({"Reshape", "ExpandDims"}) && makesPicture)
        return Obstacle{id, "makes a picture of something else, as for a 1-D convolution, which OpenCV gets wrong"};
    if (const Dims given = reshapesPicture(id) ? m_view.integersOf(op.inputs[1]) : Dims();
        given.size() == 4 && std::abs(given[0]) == 1 && std::abs(given[1]) == 1) {
        Obstacle obstacle{id, "seems to make a picture of one row, which OpenCV silently scrambles"};
        if ((*after)[1] > 1)
            obstacle.cure = Cure::atInput(m_graph, id, 1, listTerm({given[0], (*after)[1], given[2], given[3]}));
        return obstacle;
    }
    if (op.type == "Reshape" && after && after->size() == 4 && m_laidOut.contains(id) && hasLostItsLayout(op.inputs[0]))
        return Obstacle{id, "makes a pixel of a vector that OpenCV already takes for one",
                        Cure::rewriting(m_graph, id, expressionOfX("ExpandDims(ExpandDims(x, 1), 1)"))};
    if (op.type == "Squeeze" && (rank != 4 || op.attr("squeeze_dims").list().i().empty())) {
        Obstacle obstacle{id, "squeezes in a way that OpenCV refuses"};
        if (after && !after->empty() && std::ranges::count(*after, unknownDim) <= 1)
            obstacle.cure = Cure::rewriting(m_graph, id, opTerm("Reshape", {boundTerm(0), listTerm(*after)}));
        return obstacle;
    }
    if (op.type == "Transpose" && rank == 4 && op.dataInputs().size() == 2)
        if (const Dims order = m_view.integersOf(op.inputs[1]);
            order != Dims{0, 3, 1, 2} && (order != Dims{0, 2, 3, 1} || !followsTranspose(m_graph, op)))
            return Obstacle{id, "does more than move the channels first and back, which OpenCV refuses"};
    if (op.type != "StridedSlice" || op.dataInputs().size() != 4)
        return std::nullopt;
    const Dims strides = m_view.integersOf(op.inputs[3]);
    if (op.attr("ellipsis_mask").i() != 0 || op.attr("new_axis_mask").i() != 0 || std::ssize(strides) != rank ||
        rank == 0 || std::ranges::min(strides) < 0)
        return Obstacle{id, "leaves out an axis or runs backwards, which OpenCV gets wrong"};
    const Dims given = m_view.integersOf(op.inputs[1]);
    Dims meant = given;
    for (std::size_t axis = 0; axis < meant.size(); ++axis)
        meant[axis] = (op.attr("begin_mask").i() >> axis & 1) != 0 ? 0 : meant[axis];
    if (meant != given)
        return Obstacle{id, "masks a beginning, which OpenCV silently ignores",
                        Cure::atInput(m_graph, id, 1, listTerm(meant))};
    return std::nullopt;
}

OpenCvRules::Finding OpenCvRules::ofLayout(OpId id, const Op& op)
{
    if (m_needsDataFormat && op.definition && findAttrDef(*op.definition, "data_format") &&
        !op.attrs.contains("data_format"))
        return Obstacle{id, "lacks the attr data_format, from which OpenCV learns where the channels are", Cure()};
    const auto untoldAt = [&](int slot) {
        const char* pool = R"(MaxPool(x, ksize=[1,1,1,1], strides=[1,1,1,1], padding="VALID", data_format="NHWC"))";
        return Obstacle{id, "depends on where the channels are, which no op near it tells OpenCV",
                        Cure::atInput(m_graph, id, slot, expressionOfX(pool))};
    };
    // After such a Reshape it holds the channels first, and takes the next op's axes to be meant so too.
    for (int slot = 0; slot < std::ssize(op.dataInputs()) && !op.attrs.contains("data_format"); ++slot)
        if (reshapesPicture(behindIdentities(m_graph, op.inputs[slot]).op))
            return untoldAt(slot);
    const int slot = op.type == "Split" ? 1 : 0;
    if (!op.is({"Reshape", "Squeeze", "Transpose", "StridedSlice", "Slice", "Split", "ConcatV2"}) ||
        slot >= std::ssize(op.inputs) || m_laidOut.contains(op.inputs[slot].op) || m_view.rankOf(op.inputs[slot]) != 4)
        return std::nullopt;
    const Dims& picture = *m_view.shapeOf(op.inputs[slot]);
    const bool isPixel = picture[1] == 1 && picture[2] == 1;
    if ((op.type == "Reshape" && isPixel) ||
        (op.type == "ConcatV2" && m_view.integersOf(op.dataInputs().back()) != Dims{3}))
        return std::nullopt;
    return untoldAt(slot);
}

std::optional<Cure> OpenCvRules::upsamplingAsResize(OpId id)
{
    constexpr std::size_t longestChain = 24;
    constexpr std::int64_t mostElements = 1 << 26;
    if (m_graph.op(id).type != "Reshape" || (m_view.rankOf({id, 0}) != 4 && m_view.rankOf({id, 0}) != 2))
        return std::nullopt;
    std::vector<OpId> chain;
    Tensor source{id, 0};
    do {
        const Op& op = m_graph.op(source.op);
        if (!op.is({"Reshape", "ExpandDims", "Tile"}) || op.dataInputs().size() != 2 || chain.size() == longestChain)
            return std::nullopt;
        chain.push_back(source.op);
        source = op.inputs[0];
    } while (m_view.rankOf(source) != 4);
    Dims small = *m_view.shapeOf(source);
    Dims result = *m_view.shapeOf({id, 0});
    small[0] = result[0] = std::max<std::int64_t>(small[0], 1);
    const std::int64_t before = elementCount(small).value_or(0);
    const std::int64_t after = elementCount(result).value_or(INT64_MAX);
    if (before == 0 || after > mostElements || after <= before || after % before != 0)
        return std::nullopt;
    // The chain is run on numbered elements, to see where each ends up.
    Array numbered(tf::DT_INT32, small);
    for (std::int64_t index = 0; index < numbered.size(); ++index)
        numbered.set(index, index);
    for (const OpId step : std::views::reverse(chain)) {
        Op op = m_graph.op(step);
        op.attrs.set("T", typeAttr(tf::DT_INT32));
        const Array* operand = m_view.subject.constant(op.inputs[1]);
        const std::optional<Arrays> values =
            operand ? evaluate(op, std::array{numbered, *operand}, mostElements) : std::nullopt;
        if (!values)
            return std::nullopt;
        numbered = values->front();
    }
    const std::optional<Dims> size = numbered.size() == after ? upsampledSize(small, numbered) : std::nullopt;
    if (!size || (result.size() == 4 && result != Dims{small[0], (*size)[0], (*size)[1], small[3]}))
        return std::nullopt;
    std::ranges::sort(chain);
    const Term resized = opTerm("ResizeNearestNeighbor", {boundTerm(0), listTerm(*size)});
    return Cure{.kind = Cure::Kind::Rewrite,
                .expression = result.size() == 4 ? resized : opTerm("Reshape", {resized, listTerm({-1, result[1]})}),
                .match = {{id, 0}, chain, {source}}};
}
} // namespace graft
