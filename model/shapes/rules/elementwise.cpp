#include "model/shapes/rules/elementwise.h"

// Ops that work element by element, with or without broadcasting.
#include "model/shapes/pattern_rule.h"

#include <algorithm>

namespace graft {
namespace {
void broadcastingRule(ShapeContext& context)
{
    const tf::AttrValue* strict = context.op().attrs.find("incompatible_shape_error");
    // Such an op gives a scalar if they do not broadcast.
    if (!strict || strict->b() || (context.in(0) == context.in(1) && elementCount(context.in(0))))
        context.set(0, broadcastShapes(context.in(0), context.in(1)));
}

void sumOfManyRule(ShapeContext& context)
{
    Shape shape;
    for (int slot = 0; slot < context.inputCount(); ++slot)
        shape = sameShape(shape, context.in(slot));
    context.set(0, std::move(shape));
}

/// For inputs that are scalars or vectors.
Numbers selectedValues(const ShapeContext& context)
{
    std::size_t count = 0;
    for (const int slot : {0, 1, 2}) {
        if (context.fact(slot).values.empty() || context.in(slot)->size() > 1)
            return {};
        count = std::max(count, context.fact(slot).values.size());
    }
    const auto element = [&](int slot, std::size_t at) {
        return context.fact(slot).values[at % context.fact(slot).values.size()];
    };
    Numbers values(count);
    for (std::size_t at = 0; at < count; ++at)
        if (const Number condition = element(0, at))
            values[at] = element(*condition != 0 ? 1 : 2, at);
    return values;
}

void selectRule(ShapeContext& context)
{
    const Shape shape = sameShape(context.in(1), context.in(2));
    const Shape& condition = context.in(0);
    if (condition && !condition->empty() && shape == Dims())
        context.ranked(0, 0);
    // The condition is a scalar, chooses whole rows, or has the same shape.
    Shape refined = shape;
    if (condition && condition->size() == 1 && shape && !shape->empty())
        refined = concatShapes(sameShape(condition, subShape(shape, 0, 1)), subShape(shape, 1));
    else if (condition && condition->size() > 1)
        refined = sameShape(condition, shape);
    context.set(0, context.isImport() ? shape : refined, selectedValues(context));
}

void bitcastRule(ShapeContext& context)
{
    const int from = elementSize(context.op().attr("T").type());
    const int to = elementSize(context.op().attr("type").type());
    const Shape& shape = context.in(0);
    if (from == 0 || to == 0 || !shape)
        return;
    if (from < to)
        sameDim(context.atLeast(0, 1)->back(), to / from);
    context.set(0, from == to  ? shape
                   : from > to ? concatShapes(shape, Dims{from / to})
                               : subShape(shape, 0, std::ssize(*shape) - 1));
}

void broadcastGradientRule(ShapeContext& context)
{
    const std::optional<Dims> a = context.integers(0);
    const std::optional<Dims> b = context.integers(1);
    for (int port = 0; port < 2; ++port) {
        if (!a || !b || context.isImport()) {
            context.set(port, Dims{unknownDim});
            continue;
        }
        const Dims& own = port == 0 ? *a : *b;
        const std::int64_t rank = std::max(std::ssize(*a), std::ssize(*b));
        const std::int64_t added = rank - std::ssize(own);
        Dims axes;
        for (std::int64_t axis = 0; axis < rank && a != b; ++axis)
            if (axis < added || own[axis - added] == 1)
                axes.push_back(axis);
        context.set(port, Dims{std::ssize(axes)}, dimsAsValues(axes));
    }
}
} // namespace

void addElementwiseRules(RuleTable& table)
{
    table.add(
        "Add AddV2 Atan2 BitwiseAnd BitwiseOr BitwiseXor Complex Div DivNoNan Equal FloorDiv FloorMod Greater "
        "GreaterEqual Igamma IgammaGradA Igammac LeftShift Less LessEqual LogicalAnd LogicalOr Maximum Minimum Mod Mul "
        "MulNoNan NextAfter NotEqual Polygamma Pow RandomGammaGrad RealDiv RightShift SquaredDifference Sub "
        "TruncateDiv TruncateMod Xdivy Xlog1py Xlogy Zeta",
        broadcastingRule);
    table.add(
        "Abs Cast Ceil Floor Neg Rint Round "
        "Acos Acosh Angle Asin Asinh Atan Atanh BesselI0 BesselI0e BesselI1 BesselI1e BesselJ0 BesselJ1 BesselK0 "
        "BesselK0e BesselK1 BesselK1e BesselY0 BesselY1 Bucketize CheckNumerics CheckNumericsV2 ClipByValue "
        "ComplexAbs Conj Cos Cosh Cumprod Cumsum CumulativeLogsumexp Dawsn Digamma Elu Erf Erfc Erfinv Exp Expint "
        "Expm1 FresnelCos FresnelSin Imag Inv InvGrad Invert IsFinite IsInf IsNan LRN LeakyRelu Lgamma Log "
        "Log1p "
        "LogicalNot Ndtri PopulationCount Prelu RandomShuffle Real Reciprocal ReciprocalGrad Relu Relu6 "
        "Rsqrt RsqrtGrad Selu Sigmoid SigmoidGrad Sign Sin Sinh Softplus Softsign "
        "Spence Sqrt SqrtGrad Square Tan Tanh TanhGrad BatchNormWithGlobalNormalization "
        "FakeQuantWithMinMaxArgs FakeQuantWithMinMaxArgsGradient FakeQuantWithMinMaxVars QuantizeAndDequantize "
        "CrossReplicaSum NcclAllReduce CollectiveReduce CollectiveReduceV2",
        [](ShapeContext& context) { context.set(0, context.in(0)); });
    table.add("AddN EluGrad LRNGrad LeakyReluGrad Relu6Grad ReluGrad SeluGrad SoftplusGrad SoftsignGrad",
              sumOfManyRule);
    table.add("AccumulateNV2", [](ShapeContext& context) {
        if (context.isImport())
            context.set(0, context.shapeAttr("shape"));
        else
            sumOfManyRule(context);
    });
    table.add("ApproximateEqual Cross", "[X] -> [X]");
    table.prepend("ApproximateEqual", patternRule("[X] [X] ->"));
    table.prepend("Cross", patternRule("[X,3] [X,3] ->"));
    table.add("Select", selectRule);
    table.add("SelectV2", [](ShapeContext& context) {
        context.set(0, broadcastShapes(context.in(0), broadcastShapes(context.in(1), context.in(2))),
                    selectedValues(context));
    });
    table.add("BroadcastGradientArgs", broadcastGradientRule);
    table.add("BroadcastArgs", [](ShapeContext& context) {
        if (context.isImport()) {
            const auto [least, most] = std::minmax({context.length(0), context.length(1)});
            context.set(0, Dims{least < 0 ? unknownDim : most});
            return;
        }
        const Shape shape = broadcastShapes(context.asShape(0), context.asShape(1));
        context.set(0, Dims{shape ? std::ssize(*shape) : unknownDim}, dimsAsValues(shape.value_or(Dims())));
    });
    table.add("DataFormatDimMap DataFormatVecPermute StatelessShuffle Copy CopyHost", "[X] -> [X]");
    table.add("Bitcast", bitcastRule);
}
} // namespace graft
