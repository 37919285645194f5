#include "model/shapes/rules/elementwise.h"

// Ops that work element by element, with or without broadcasting.
#include "model/shapes/pattern_rule.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace graft {
namespace {
/// The number as the dtype holds it. Unknown if it does not fit, or a double may have lost some of it.
Number heldAs(DType type, double number)
{
    const auto within = [number](double limit, double held) {
        return std::abs(number) < limit ? Number(held) : Number();
    };
    switch (type) {
    case tf::DT_BOOL: return number != 0 ? 1 : 0;
    case tf::DT_INT32: return within(INT32_MAX + 1.0, std::trunc(number));
    case tf::DT_INT64: return within(maxDim, std::trunc(number));
    case tf::DT_FLOAT: return std::abs(number) < FLT_MAX ? Number(static_cast<float>(number)) : Number();
    case tf::DT_DOUBLE: return within(DBL_MAX, number);
    default: return std::nullopt;
    }
}

ShapeRule unaryRule(double (*compute)(double), std::string_view typeKey = "T")
{
    return [compute, typeKey](ShapeContext& context) {
        Numbers values = context.fact(0).values;
        for (Number& value : values)
            value = value ? heldAs(context.op().attr(typeKey).type(), compute(*value)) : value;
        context.set(0, context.in(0), std::move(values));
    };
}

ShapeRule binaryRule(double (*compute)(double, double))
{
    return [compute](ShapeContext& context) {
        const tf::AttrValue* strict = context.op().attrs.find("incompatible_shape_error");
        if (strict && !strict->b() && !(context.in(0) == context.in(1) && elementCount(context.in(0))))
            return; // It gives a scalar if they do not broadcast.
        Shape shape = broadcastShapes(context.in(0), context.in(1));
        const Numbers& a = context.fact(0).values;
        const Numbers& b = context.fact(1).values;
        const bool pairsUp =
            !a.empty() && !b.empty() && (a.size() == 1 || b.size() == 1 || context.in(0) == context.in(1));
        Numbers values(compute && pairsUp ? std::max(a.size(), b.size()) : 0);
        for (std::size_t at = 0; at < values.size(); ++at) {
            const Number& x = a[at % a.size()];
            const Number& y = b[at % b.size()];
            if (x && y && std::max(std::abs(*x), std::abs(*y)) < maxDim)
                values[at] = heldAs(context.op().attr("T").type(), compute(*x, *y));
        }
        context.set(0, std::move(shape), std::move(values));
    };
}

void addArithmeticRules(RuleTable& table)
{
    table.add("Cast", unaryRule([](double x) { return x; }, "DstT"));
    table.add("Neg", unaryRule([](double x) { return -x; }));
    table.add("Abs", unaryRule([](double x) { return std::abs(x); }));
    table.add("Floor", unaryRule([](double x) { return std::floor(x); }));
    table.add("Ceil", unaryRule([](double x) { return std::ceil(x); }));
    table.add("Round Rint", unaryRule([](double x) { return std::nearbyint(x); }));
    table.add("Add AddV2", binaryRule([](double x, double y) { return x + y; }));
    table.add("Sub", binaryRule([](double x, double y) { return x - y; }));
    table.add("Mul", binaryRule([](double x, double y) { return x * y; }));
    table.add("Div RealDiv", binaryRule([](double x, double y) { return x / y; }));
    // In float32, a quotient of fractions may round up to the next whole number first.
    table.add("FloorDiv", binaryRule([](double x, double y) { return y == std::trunc(y) ? std::floor(x / y) : NAN; }));
    table.add("FloorMod", binaryRule([](double x, double y) {
                  const double rest = std::fmod(x, y);
                  return rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest;
              }));
    table.add("Maximum", binaryRule([](double x, double y) { return std::max(x, y); }));
    table.add("Minimum", binaryRule([](double x, double y) { return std::min(x, y); }));
    table.add("Equal", binaryRule([](double x, double y) { return x == y ? 1.0 : 0.0; }));
    table.add("NotEqual", binaryRule([](double x, double y) { return x != y ? 1.0 : 0.0; }));
    table.add("Less", binaryRule([](double x, double y) { return x < y ? 1.0 : 0.0; }));
    table.add("LessEqual", binaryRule([](double x, double y) { return x <= y ? 1.0 : 0.0; }));
    table.add("Greater", binaryRule([](double x, double y) { return x > y ? 1.0 : 0.0; }));
    table.add("GreaterEqual", binaryRule([](double x, double y) { return x >= y ? 1.0 : 0.0; }));
    table.add("Atan2 BitwiseAnd BitwiseOr BitwiseXor Complex DivNoNan Igamma IgammaGradA Igammac LeftShift LogicalAnd "
              "LogicalOr Mod MulNoNan NextAfter Polygamma Pow RandomGammaGrad RightShift SquaredDifference TruncateDiv "
              "TruncateMod Xdivy Xlog1py Xlogy Zeta",
              binaryRule(nullptr));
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
    addArithmeticRules(table);
    table.add(
        "Acos Acosh Angle Asin Asinh Atan Atanh BesselI0 BesselI0e BesselI1 BesselI1e BesselJ0 BesselJ1 BesselK0 "
        "BesselK0e BesselK1 BesselK1e BesselY0 BesselY1 Bucketize CheckNumerics CheckNumericsV2 ClipByValue "
        "ComplexAbs Conj Cos Cosh Cumprod Cumsum CumulativeLogsumexp Dawsn Digamma Elu Erf Erfc Erfinv Exp Expint "
        "Expm1 FresnelCos FresnelSin Imag Inv InvGrad Invert IsFinite IsInf IsNan LRN LeakyRelu Lgamma Log "
        "Log1p "
        "LogicalNot Ndtri PopulationCount RandomShuffle Real Reciprocal ReciprocalGrad Relu Relu6 "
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
