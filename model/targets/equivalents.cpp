#include "model/targets/equivalents.h"

#include "model/base/text.h"
#include "model/graph/ports.h"
#include "model/pattern/forms.h"
#include "model/pattern/terms.h"

#include <QByteArray>

#include <cmath>
#include <numeric>

namespace graft {
namespace {
using Equivalent = std::optional<Cure>;

std::string floatText(float number)
{
    return QByteArray::number(number, 'e', 9).toStdString();
}

std::string integersText(const Dims& numbers)
{
    return cat('[', join(numbers, ","), ']');
}

Dims integersOfAttr(const Op& op, std::string_view key)
{
    return {op.attr(key).list().i().begin(), op.attr(key).list().i().end()};
}

Dims axesUpTo(int rank)
{
    Dims axes(rank);
    std::iota(axes.begin(), axes.end(), 0);
    return axes;
}

bool onlyFirstResultIsRead(TargetView& view, OpId id)
{
    return std::ranges::all_of(view.portsThatAreRead(id), [](int port) { return port == 0; });
}

Equivalent withChannelsLast(TargetView& view, OpId id, const Op& op)
{
    const int rank = view.rankOf(op.inputs[0]);
    if (!op.attr("data_format").s().starts_with("NC") || rank < 2 || op.type.find("Backprop") != std::string::npos ||
        op.type.ends_with("Grad") || !onlyFirstResultIsRead(view, id))
        return std::nullopt;
    Dims there = axesUpTo(rank);
    Dims back = there;
    std::rotate(there.begin() + 1, there.begin() + 2, there.end());
    std::rotate(back.begin() + 1, back.end() - 1, back.end());
    std::vector<Term> inputs{opTerm("Transpose", {boundTerm(0), listTerm(there)})};
    while (inputs.size() < op.dataInputs().size())
        inputs.push_back(boundTerm(inputs.size()));
    const bool isVolume = op.attr("data_format").s() == "NCDHW";
    Term moved = withAttr(termLike(op, std::move(inputs)), "data_format", stringAttr(isVolume ? "NDHWC" : "NHWC"));
    for (const char* key : {"strides", "ksize", "dilations", "explicit_paddings"}) {
        tf::AttrValue value = op.attr(key);
        if (const int width = value.list().i_size() / rank; width > 0) {
            auto& numbers = *value.mutable_list()->mutable_i();
            std::rotate(numbers.begin() + width, numbers.begin() + width + width, numbers.end());
            moved = withAttr(std::move(moved), key, std::move(value));
        }
    }
    return Cure::rewriting(view.graph, id, opTerm("Transpose", {std::move(moved), listTerm(back)}));
}

Equivalent batchNormSpeltOut(TargetView& view, OpId id, const Op& op)
{
    const int rank = view.rankOf(op.inputs[0]);
    if (!op.type.starts_with("FusedBatchNorm") || op.type.find("Grad") != std::string::npos || rank < 2 ||
        op.dataInputs().size() != 5 || op.attr("T").type() != tf::DT_FLOAT || !onlyFirstResultIsRead(view, id))
        return std::nullopt;
    const std::string axes = integersText(axesUpTo(rank - 1));
    const std::string epsilon = floatText(op.attr("epsilon").f());
    return Cure::rewriting(view.graph, id,
                           op.attr("is_training").b()
                               ? cat("AddV2(Mul(s@Sub(a, Mean(a, ", axes, ")), Mul(Rsqrt(AddV2(Mean(Square(s), ", axes,
                                     "), ", epsilon, ")), b)), c)")
                               : cat("AddV2(Mul(Sub(a, d), Mul(Rsqrt(AddV2(e, ", epsilon, ")), b)), c)"));
}

/// A window with explicit padding, as a Pad and a window without any.
Equivalent paddingAsPad(TargetView& view, OpId id, const Op& op)
{
    const auto& pads = op.attr("explicit_paddings").list().i();
    if (op.attr("padding").s() != "EXPLICIT" || pads.size() != 8 ||
        !op.is({"Conv2D", "DepthwiseConv2dNative", "MaxPool"}))
        return std::nullopt;
    const Term sides = pairsTerm({pads.begin(), pads.end()});
    const Term lowest{.kind = Term::Kind::Literal, .text = "-inf"};
    std::vector<Term> inputs = op.type == "MaxPool" ? std::vector{opTerm("PadV2", {boundTerm(0), sides, lowest})}
                                                    : std::vector{opTerm("Pad", {boundTerm(0), sides}), boundTerm(1)};
    return Cure::rewriting(
        view.graph, id, withAttr(termLike(op, std::move(inputs), "explicit_paddings"), "padding", stringAttr("VALID")));
}

/// The kernel with zeros between its rows and between its columns.
Term spreadKernel(const Dims& kernel, std::int64_t down, std::int64_t across)
{
    const Term apart = opTerm("Reshape", {boundTerm(1), listTerm({kernel[0], 1, kernel[1], 1, -1})});
    const Term padded = opTerm("Pad", {apart, pairsTerm({0, 0, 0, down - 1, 0, 0, 0, across - 1, 0, 0})});
    const Term joined =
        opTerm("Reshape", {padded, listTerm({kernel[0] * down, kernel[1] * across, kernel[2], kernel[3]})});
    return opTerm("Slice", {joined, listTerm({0, 0, 0, 0}),
                            listTerm({(kernel[0] - 1) * down + 1, (kernel[1] - 1) * across + 1, -1, -1})});
}

Equivalent withoutDilations(TargetView& view, OpId id, const Op& op)
{
    const Dims dilations = integersOfAttr(op, "dilations");
    if (!op.is({"Conv2D", "DepthwiseConv2dNative", "Conv2DBackpropInput"}) || dilations.size() != 4 ||
        dilations == Dims(4, 1) || op.dataInputs().size() < 2 || view.rankOf(op.inputs[1]) != 4 ||
        !elementCount(view.shapeOf(op.inputs[1])))
        return std::nullopt;
    const int first = op.attr("data_format").s() == "NCHW" ? 2 : 1;
    std::vector inputs{boundTerm(0), spreadKernel(*view.shapeOf(op.inputs[1]), dilations[first], dilations[first + 1])};
    if (op.dataInputs().size() == 3)
        inputs.push_back(boundTerm(2));
    return Cure::rewriting(view.graph, id, termLike(op, std::move(inputs), "dilations"));
}

/// The range is moved so that 0 falls on a step.
Equivalent fakeQuantSpeltOut(TargetView& view, OpId id, const Op& op)
{
    std::array ends{op.attr("min").f(), op.attr("max").f()};
    if (op.type == "FakeQuantWithMinMaxVars" && op.dataInputs().size() == 3) {
        for (const int end : {0, 1}) {
            const Array* value = view.subject.constant(op.inputs[end + 1]);
            ends[end] = value && value->size() == 1 ? static_cast<float>(value->at<double>(0)) : NAN;
        }
    } else if (op.type != "FakeQuantWithMinMaxArgs") {
        return std::nullopt;
    }
    if (!std::isfinite(ends[1] - ends[0]) || ends[0] >= ends[1] || op.attr("num_bits").i() > 16)
        return std::nullopt;
    const float first = op.attr("narrow_range").b() ? 1 : 0;
    const float last = std::ldexp(1.0F, static_cast<int>(op.attr("num_bits").i())) - 1;
    const float step = (ends[1] - ends[0]) / (last - first);
    const float zero = std::round(std::clamp(first - ends[0] / step, first, last));
    const std::string least = floatText((first - zero) * step);
    return Cure::rewriting(view.graph, id,
                           cat("Mul(Floor(AddV2(Mul(Sub(Maximum(Minimum(a, ", floatText((last - zero) * step), "), ",
                               least, "), ", least, "), ", floatText((last - first) / (ends[1] - ends[0])), "), ",
                               floatText(first - zero + 0.5F), ")), ", floatText(step), ')'));
}

Equivalent oneHotAtLastAxis(TargetView& view, OpId id, const Op& op)
{
    const int rank = view.rankOf({id, 0});
    const std::int64_t axis = op.attr("axis").i();
    if (op.type != "OneHot" || axis < 0 || axis >= rank || op.dataInputs().size() != 4)
        return std::nullopt;
    Dims order = axesUpTo(rank - 1);
    order.insert(order.begin() + axis, rank - 1);
    return Cure::rewriting(view.graph, id, cat("Transpose(OneHot(a, b, c, d), ", integersText(order), ')'));
}

Equivalent rollAsGather(TargetView& view, OpId id, const Op& op)
{
    if (op.type != "Roll" || op.dataInputs().size() != 3 || view.rankOf(op.inputs[0]) < 1)
        return std::nullopt;
    const int rank = view.rankOf(op.inputs[0]);
    const Dims shifts = view.integersOf(op.inputs[1]);
    const Dims axes = view.integersOf(op.inputs[2]);
    if (axes.empty() || shifts.size() != axes.size())
        return std::nullopt;
    std::string text = "a";
    for (std::size_t at = 0; at < axes.size(); ++at) {
        const std::int64_t axis = (axes[at] + rank) % rank;
        const std::string size = cat("GatherV2(Shape(a), ", axis, ", 0)");
        text = cat("GatherV2(", text, ", FloorMod(Sub(Range(0, ", size, ", 1), ", shifts[at], "), ", size, "), ", axis,
                   ')');
    }
    return Cure::rewriting(view.graph, id, text);
}

/// One result at a time: the op is met again for each other that is read.
Equivalent shapesApart(TargetView& view, OpId id, const Op& op)
{
    const auto read = std::ranges::find_if(view.graph.uses(id), [](const Use& use) { return !use.isControl(); });
    if (op.type != "ShapeN" || read == view.graph.uses(id).end() || view.givesLaterOutput(id))
        return std::nullopt;
    Cure cure = Cure::rewriting(view.graph, id,
                                withAttr(opTerm("Shape", {boundTerm(read->port)}), "out_type", op.attr("out_type")));
    cure.match.result.port = read->port;
    return cure;
}

/// Each row goes to its segment, and those of a negative one to a spare row before them.
Equivalent segmentSumAsScatter(TargetView& view, OpId id, const Op& op)
{
    if (op.type != "UnsortedSegmentSum" || view.rankOf(op.inputs[1]) != 1)
        return std::nullopt;
    return Cure::rewriting(view.graph, id,
                           "StridedSlice(ScatterNd(ExpandDims(Maximum(AddV2(Cast(b, DstT=int32), 1), 0), 1), a, "
                           "ConcatV2(Reshape(AddV2(Cast(c, DstT=int32), 1), [1]), Slice(Shape(a), [1], [-1]), 0)), "
                           "[1], [0], [1], end_mask=1)");
}

Equivalent spaceToDepthAsTranspose(TargetView& view, OpId id, const Op& op)
{
    const Dims result = view.shapeOf({id, 0}).value_or(Dims());
    if (op.type != "SpaceToDepth" || result.size() != 4 || std::ranges::min(std::span(result).subspan(1)) < 1)
        return std::nullopt;
    const std::int64_t block = op.attr("block_size").i();
    return Cure::rewriting(view.graph, id,
                           cat("Reshape(Transpose(Reshape(a, ", integersText({-1, block, result[2], result[3] / block}),
                               "), [0,2,1,3]), ", integersText({-1, result[1], result[2], result[3]}), ')'));
}

/// For what has no attrs, but takes shapes or integers that the test of the rules does not make up.
Equivalent plainSpelling(TargetView& view, OpId id, const Op& op)
{
    static const std::map<std::string_view, std::string_view> spellings{
        {"AdjustContrastv2", "AddV2(Mul(Sub(a, m@Mean(a, [-3,-2], keep_dims=true)), b), m)"},
        {"Invert", "Sub(Sub(ZerosLike(a), a), 1)"},
        {"L2Loss", "Mul(Sum(Square(Reshape(a, [-1])), 0), 0.5)"},
        {"SoftmaxCrossEntropyWithLogits", "Neg(Sum(Mul(b, LogSoftmax(a)), 1))"},
        {"SparseSoftmaxCrossEntropyWithLogits", "Neg(GatherV2(LogSoftmax(a), b, 1, batch_dims=1))"},
        {"MatrixBandPart", "SelectV2(LogicalAnd("
                           "LogicalOr(Less(l@Cast(b, DstT=int32), 0), LessEqual(i@Sub("
                           "ExpandDims(Range(0, GatherV2(s@Shape(a), Sub(r@Rank(a), 2), 0), 1), 1), "
                           "Range(0, GatherV2(s, Sub(r, 1), 0), 1)), l)), "
                           "LogicalOr(Less(u@Cast(c, DstT=int32), 0), GreaterEqual(AddV2(i, u), 0))), "
                           "a, ZerosLike(a))"},
        {"MatrixDiag", "SelectV2(Equal(ExpandDims(i@Range(0, GatherV2(Shape(a), Sub(Rank(a), 1), 0), 1), 1), i), "
                       "d@ExpandDims(a, -1), ZerosLike(d))"},
    };
    const auto found = spellings.find(op.type);
    if (found == spellings.end() || !onlyFirstResultIsRead(view, id))
        return std::nullopt;
    return Cure::rewriting(view.graph, id, found->second);
}

/// One slice for each place in the patch.
Equivalent patchesAsSlices(TargetView& view, OpId id, const Op& op)
{
    constexpr std::int64_t mostSlices = 1024;
    const Dims patch = integersOfAttr(op, "ksizes");
    const Dims strides = integersOfAttr(op, "strides");
    const Dims rates = integersOfAttr(op, "rates");
    const Dims picture = view.shapeOf(op.inputs[0]).value_or(Dims());
    const Dims result = view.shapeOf({id, 0}).value_or(Dims());
    if (op.type != "ExtractImagePatches" || picture.size() != 4 || result.size() != 4 || patch.size() != 4 ||
        strides.size() != 4 || rates.size() != 4 || result[1] < 1 || result[2] < 1 || patch[1] * patch[2] > mostSlices)
        return std::nullopt;
    Dims pads(8, 0);
    Dims reach(3, 0);
    for (const std::size_t axis : {1, 2}) {
        reach[axis] = (result[axis] - 1) * strides[axis] + 1;
        const auto lacking = std::max<std::int64_t>(reach[axis] + (patch[axis] - 1) * rates[axis] - picture[axis], 0);
        pads[2 * axis] = lacking / 2;
        pads[2 * axis + 1] = lacking - lacking / 2;
    }
    Words slices;
    for (std::int64_t down = 0; down < patch[1] * rates[1]; down += rates[1])
        for (std::int64_t across = 0; across < patch[2] * rates[2]; across += rates[2])
            slices.push_back(cat("StridedSlice(", slices.empty() ? cat("p@Pad(a, ", pairsTerm(pads).text, ')') : "p",
                                 ", ", integersText({0, down, across, 0}), ", ",
                                 integersText({0, down + reach[1], across + reach[2], 0}), ", ", integersText(strides),
                                 ", begin_mask=9, end_mask=9)"));
    return Cure::rewriting(view.graph, id,
                           slices.size() == 1 ? slices[0] : cat("ConcatV2(", join(slices, ", "), ", 3)"));
}

/// The slice of numbered elements tells where each gradient goes.
Equivalent sliceGradientAsScatter(TargetView& view, OpId id, const Op& op)
{
    if (op.type != "StridedSliceGrad" || op.dataInputs().size() != 5)
        return std::nullopt;
    std::string masks;
    for (const char* key : {"begin_mask", "end_mask", "ellipsis_mask", "new_axis_mask", "shrink_axis_mask"})
        masks += cat(", ", key, '=', op.attr(key).i());
    return Cure::rewriting(view.graph, id,
                           cat("Reshape(ScatterNd(Reshape(StridedSlice(Reshape(Range(0, n@Prod(a, 0), 1), a), b, c, d",
                               masks, "), [-1,1]), Reshape(e, [-1]), Reshape(n, [1])), a)"));
}
} // namespace

std::optional<Cure> equivalentOf(TargetView& view, OpId id)
{
    const Op& op = view.graph.op(id);
    if (!op.definition || op.dataInputs().empty() || inputCount(op) != std::ssize(op.dataInputs()))
        return std::nullopt;
    for (const auto spelling : {withChannelsLast, batchNormSpeltOut, paddingAsPad, withoutDilations, fakeQuantSpeltOut,
                                oneHotAtLastAxis, plainSpelling, segmentSumAsScatter, spaceToDepthAsTranspose,
                                rollAsGather, shapesApart, patchesAsSlices, sliceGradientAsScatter})
        if (Equivalent found = spelling(view, id, op))
            return found;
    return std::nullopt;
}

std::int64_t groupsOf(TargetView& view, OpId id)
{
    const Op& op = view.graph.op(id);
    if (op.type != "Conv2D" || op.dataInputs().size() != 2 || view.rankOf(op.inputs[0]) != 4 ||
        view.rankOf(op.inputs[1]) != 4)
        return 1;
    const std::int64_t channels = (*view.shapeOf(op.inputs[0]))[op.attr("data_format").s() == "NCHW" ? 1 : 3];
    const std::int64_t inGroup = (*view.shapeOf(op.inputs[1]))[2];
    return channels > 0 && inGroup > 0 ? channels / inGroup : 1;
}

std::optional<Cure> groupsApart(TargetView& view, OpId id)
{
    const Op& op = view.graph.op(id);
    const Dims kernel = *view.shapeOf(op.inputs[1]);
    const std::int64_t groups = groupsOf(view, id);
    if (op.attr("data_format").s() == "NCHW")
        return withChannelsLast(view, id, op);
    if (!elementCount(kernel))
        return std::nullopt;
    if (kernel[2] == 1) {
        const Term spread = opTerm("Reshape", {boundTerm(1), listTerm({kernel[0], kernel[1], groups, -1})});
        Term depthwise = termLike(op, {boundTerm(0), spread}, "use_cudnn_on_gpu");
        depthwise.types = {"DepthwiseConv2dNative"};
        return Cure::rewriting(view.graph, id, std::move(depthwise));
    }
    const auto channels = [](int slot, std::int64_t first, std::int64_t count) {
        return opTerm("Slice", {boundTerm(slot), listTerm({0, 0, 0, first}), listTerm({-1, -1, -1, count})});
    };
    const std::int64_t results = kernel[3] / groups;
    std::vector<Term> parts;
    parts.reserve(groups + 1);
    for (std::int64_t group = 0; group < groups; ++group)
        parts.push_back(
            termLike(op, {channels(0, group * kernel[2], kernel[2]), channels(1, group * results, results)}));
    parts.push_back(numberTerm(3));
    return Cure::rewriting(view.graph, id, opTerm("ConcatV2", std::move(parts)));
}
} // namespace graft
