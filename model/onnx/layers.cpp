#include "model/onnx/layers.h"

#include "model/graph/calls.h"
#include "model/onnx/elementwise.h"
#include "model/pattern/forms.h"

namespace graft::onnx {
namespace {
constexpr int firstWithHardSwish = 14;
constexpr int firstWithLayerNorm = 17;

/// What a layer norm's ops hold.
struct NormParts {
    std::optional<Array> epsilon;
    std::optional<Array> scale;
    std::optional<Array> shift;
    std::optional<Dims> axes;
};

std::optional<NormParts> normPartsOf(Site& site, const Match& match)
{
    const Graph& graph = site.place.graph;
    NormParts parts;
    for (const OpId id : match.ops) {
        const Op& op = graph.op(id);
        if (op.type.starts_with("FusedBatchNorm"))
            return std::nullopt;
        if (op.type == "Mean") {
            const std::optional<Dims> axes = site.place.sampleIntegersOf(op.inputs[1]);
            if (!op.attr("keep_dims").b() || !axes || parts.axes.value_or(*axes) != *axes)
                return std::nullopt;
            parts.axes = axes;
        }
        const bool isUnderRoot =
            std::ranges::any_of(graph.uses(id), [&](const Use& use) { return graph.op(use.op).is({"Rsqrt", "Sqrt"}); });
        for (const Tensor input :
             op.is({"Mul", "Add", "AddV2", "BiasAdd", "Sub"}) ? op.dataInputs() : std::vector<Tensor>()) {
            if (input == match.bindings[0] || std::ranges::binary_search(match.ops, input.op))
                continue;
            std::optional<Array>& part = op.type == "Mul" ? parts.scale : isUnderRoot ? parts.epsilon : parts.shift;
            if (part || !site.scope.valueOf(input).constant)
                return std::nullopt;
            part = site.scope.valueOf(input).constant;
        }
    }
    return parts.axes && parts.epsilon && parts.epsilon->size() == 1 ? std::optional(parts) : std::nullopt;
}

std::optional<Value> layerNorm(Site& site, const Match& match)
{
    const Value& input = site.scope.valueOf(match.bindings[0]);
    const std::optional<NormParts> parts = input.shape ? normPartsOf(site, match) : std::nullopt;
    if (!parts || parts->axes->size() != 1 || input.rank() == 0 || input.shape->back() < 1 ||
        countedFromStart((*parts->axes)[0], input.rank()) != input.rank() - 1)
        return std::nullopt;
    const std::int64_t size = input.shape->back();
    Layout layout = input.storedAxes();
    if (layout.empty() || layout.back() != input.rank() - 1)
        layout = plainLayout(input.rank());
    Wires inputs{arranged(site.net, input, layout)};
    for (const Array& given :
         {parts->scale.value_or(scalarArray(tf::DT_FLOAT, 1)), parts->shift.value_or(scalarArray(tf::DT_FLOAT, 0))}) {
        if (given.rank() > input.rank() || (given.size() != 1 && (given.size() != size || given.dims().back() != size)))
            return std::nullopt;
        Array each(tf::DT_FLOAT, {size});
        for (std::int64_t index = 0; index < size; ++index)
            each.copy(index, given, index % given.size());
        inputs.push_back(site.net.constant(each));
    }
    Value result(
        site.net.add("LayerNormalization", inputs, {{"epsilon", static_cast<float>(parts->epsilon->at<double>(0))}}),
        layout == plainLayout(input.rank()) ? std::nullopt : std::optional(layout));
    result.shape = input.shape;
    return result;
}
} // namespace

std::optional<Value> layerEndingAt(Site& site)
{
    if (!site.op.is({"Mul", "RealDiv", "Div", "Add", "AddV2", "BiasAdd"}) || site.resultType() != tf::DT_FLOAT)
        return std::nullopt;
    static const Pattern norm = readInnerPattern("layer_norm(x)");
    if (const std::optional<Match> match =
            site.net.opset >= firstWithLayerNorm ? site.place.matchAt(norm, site.id) : std::nullopt)
        if (std::optional<Value> value = layerNorm(site, *match))
            return value;

    struct Activation {
        Pattern pattern;
        const char* expression;
        int firstOpset = 0;
    };

    static const std::array activations{
        Activation{readInnerPattern("hard_swish(x)"), "HardSwish(a)", firstWithHardSwish},
        Activation{readInnerPattern("hard_sigmoid(x)"), "HardSigmoid(a, alpha=0.16666667, beta=0.5)"},
        // Simplifying has moved the 3 into a bias.
        Activation{readInnerPattern("_sixth(_relu6(x))"), "HardSigmoid(a, alpha=0.16666667, beta=0.0)"},
        Activation{readInnerPattern("Mul(_half(x), Erfc(_over_root_two(Neg(x))))"),
                   "Mul(Mul(a, Add(Erf(Div(a, 1.4142135381698608)), 1)), 0.5)"},
        Activation{readInnerPattern("Mul(_half(x), Sub(1, Erf(_over_root_two(Neg(x)))))"),
                   "Mul(Mul(a, Add(Erf(Div(a, 1.4142135381698608)), 1)), 0.5)"},
    };
    for (const auto& [pattern, expression, firstOpset] :
         site.op.has(Trait::Addition) ? std::span<const Activation>() : activations) {
        const std::optional<Match> match =
            site.net.opset >= firstOpset ? site.place.matchAt(pattern, site.id) : std::nullopt;
        // A constant with axes of its own may have made the result larger.
        if (match && site.place.shapeOf(match->bindings[0]) == site.resultShape())
            return elementwise(site.net, expression, site.scope.valueOf(match->bindings[0]));
    }
    return std::nullopt;
}
} // namespace graft::onnx
