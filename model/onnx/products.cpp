#include "model/onnx/products.h"

#include "model/base/text.h"
#include "model/graph/calls.h"
#include "model/onnx/reshaping.h"

namespace graft::onnx {
namespace {
Value withLastTwoSwapped(Net& net, const Value& matrix)
{
    Dims axes = plainLayout(matrix.rank());
    std::swap(axes.at(axes.size() - 2), axes.back());
    if (!matrix.constant)
        return withAxes(matrix, axes);
    Value result = arranged(net, matrix, axes);
    result.shape = matrix.shape;
    std::swap(result.shape->at(axes.size() - 2), result.shape->back());
    return result;
}

/// The first operand keeps its layout where the second allows that.
Value product(Net& net, const Value& left, const Value& right)
{
    if (!left.shape || !right.shape)
        return net.add("MatMul", {plain(net, left), plain(net, right)});
    const int rank = left.rank();
    if (right.rank() == 2 && rank > 2 && left.layout && std::ssize(*left.layout) >= 2 &&
        left.layout->back() == rank - 1) {
        Value result(net.add("MatMul", {left.wire, plain(net, right)}), left.layout);
        result.shape = left.shape;
        result.shape->back() = right.shape->back();
        return result;
    }
    Layout swapped = plainLayout(rank);
    std::swap(swapped.at(rank - 2), swapped.back());
    if (left.layout == swapped && right.rank() == rank && !right.constant)
        return {net.add("MatMul", {arranged(net, right, swapped), left.wire}), swapped};
    return net.add("MatMul", {plain(net, left), plain(net, right)});
}

/// The tensor behind a Reshape to a matrix, if that is what the op's first input is.
std::optional<Tensor> flattenedBy(const Graph& graph, const Op& op)
{
    const Op& before = graph.op(op.inputs[0].op);
    return before.type == "Reshape" && !op.attr("transpose_a").b() ? std::optional(before.inputs[0]) : std::nullopt;
}

/// A picture that is held channels first is flattened as it is, and the weights' rows are moved instead.
std::optional<Value> productOfPicture(Site& site)
{
    const std::optional<Tensor> source =
        site.op.type == "MatMul" ? flattenedBy(site.place.graph, site.op) : std::nullopt;
    if (!source || !site[1].constant || site[1].rank() != 2 || site.op.attr("transpose_b").b())
        return std::nullopt;
    const Value& picture = site.scope.valueOf(*source);
    if (!picture.layout || picture.rank() < 3 || *picture.layout != channelsFirst(picture.rank()))
        return std::nullopt;
    Dims sizes(picture.shape->begin() + 1, picture.shape->end());
    const std::int64_t rows = site[1].shape->front();
    if (elementCount(sizes) != rows)
        return std::nullopt;
    Value weights = site[1];
    weights.shape = Dims{rows / sizes.back(), sizes.back(), site[1].shape->back()};
    weights.constant = weights.constant->reshaped(*weights.shape);
    Net& net = site.net;
    const Wire moved = arranged(net, weights, {1, 0, 2});
    const std::function<Array()> make = net.source(moved).constant;
    const Wire matrix = make ? net.constant(moved.type, [make, dims = *site[1].shape] { return make().reshaped(dims); })
                             : net.add("Reshape", {moved, net.integers(*site[1].shape)});
    return net.add("MatMul", {net.add("Flatten", {picture.wire}), matrix});
}

Values matrixProduct(Site& site)
{
    if (site[0].type() != site.resultType() && elementKind(site.resultType()) == ElementKind::Real)
        throw Unwritable("multiplies matrices of another dtype than its result's");
    if (std::optional<Value> value = productOfPicture(site))
        return std::move(*value);
    constexpr std::array<std::array<const char*, 2>, 2> flags{{{"transpose_a", "adj_x"}, {"transpose_b", "adj_y"}}};
    for (const int slot : {0, 1}) {
        Value& operand = site.inputs[slot];
        if (site.op.type == "MatMul" && !operand.shape)
            operand.shape = Dims(2, unknownDim);
        if (operand.shape && operand.rank() < 2)
            throw Unwritable("multiplies what is no matrix");
        if (site.op.attr(flags[slot][0]).b() || site.op.attr(flags[slot][1]).b())
            operand = withLastTwoSwapped(site.net, operand);
    }
    return product(site.net, site[0], site[1]);
}

/// ONNX takes only small letters.
Values einsum(Site& site)
{
    std::string equation = site.op.attr("equation").s();
    std::string letters;
    for (char& sign : equation) {
        if (std::string_view(",.-> ").find(sign) != std::string_view::npos)
            continue;
        if (letters.find(sign) == std::string::npos)
            letters += sign;
        sign = static_cast<char>('a' + letters.find(sign));
    }
    Wires operands;
    for (const Value& input : site.inputs)
        operands.push_back(plain(site.net, input));
    return site.net.add("Einsum", operands, {{"equation", equation}});
}
} // namespace

std::optional<Value> unflattenedProduct(Site& site)
{
    const Graph& graph = site.place.graph;
    const Op& matMul = graph.op(site.op.inputs[0].op);
    const std::optional<Tensor> source = matMul.type == "MatMul" ? flattenedBy(graph, matMul) : std::nullopt;
    if (!source || matMul.attr("transpose_b").b())
        return std::nullopt;
    const Value& weights = site.scope.valueOf(matMul.inputs[1]);
    Shape before = site.place.sampleShapeOf(*source);
    if (!before || before->size() < 2 || !elementCount(weights.shape) || weights.rank() != 2 ||
        before->back() != weights.shape->front())
        return std::nullopt;
    before->back() = weights.shape->back();
    if (before != site.place.sampleShapeOf({site.id, 0}))
        return std::nullopt;
    return product(site.net, site.scope.valueOf(*source), weights);
}

std::optional<Value> productWithBias(Site& site)
{
    const int slot = site[0].constant ? 1 : 0;
    const Value& data = site[slot];
    const Value& bias = site[1 - slot];
    if (!bias.constant || !data.shape || bias.rank() > data.rank() || data.rank() < 2 ||
        site.place.graph.uses(site.op.inputs[slot]).size() != 1)
        return std::nullopt;
    const std::int64_t channels = site.op.attr("data_format").s() == "NCHW" ? 1 : data.rank() - 1;
    const Layout layout = data.storedAxes();
    if (layout.size() < 2 || layout[1] != channels || bias.constant->size() != (*data.shape)[channels] ||
        (bias.rank() > 0 && bias.shape->back() != bias.constant->size()))
        return std::nullopt;
    for (const std::string_view type : {"Conv", "ConvTranspose", "MatMul"}) {
        const Node* before = site.net.producer(data.wire, type);
        if (!before || before->inputs.size() != 2 || data.wire.type != tf::DT_FLOAT ||
            (type == "MatMul" && layout.size() != 2))
            continue;
        Node node = *before;
        node.type = type == "MatMul" ? "Gemm" : node.type;
        node.inputs.push_back(site.net.constant(bias.constant->reshaped({bias.constant->size()})));
        Value result(site.net.addAsItIs(std::move(node), {data.wire})[0], data.layout);
        result.shape = data.shape;
        return result;
    }
    return std::nullopt;
}

void addProducts(LoweringTable& table)
{
    table.add("MatMul BatchMatMul BatchMatMulV2 BatchMatMulV3", matrixProduct);
    table.add("Einsum", einsum);
    table.add("MatrixDeterminant", "Det(a)");
}
} // namespace graft::onnx
