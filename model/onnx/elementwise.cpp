#include "model/onnx/elementwise.h"

#include "model/base/text.h"
#include "model/onnx/products.h"
#include "model/onnx/reductions.h"
#include "model/onnx/reshaping.h"
#include "model/onnx/spelling.h"

namespace graft::onnx {
namespace {
struct Elementwise {
    const char* types;
    const char* expression;
    /// If integers need another.
    const char* ofIntegers = nullptr;
};

constexpr const char* sameUnary = "Abs Acos Acosh Asin Asinh Atan Atanh Ceil Cos Cosh Elu Erf Exp Log Neg Relu Selu "
                                  "Sigmoid Sign Sin Sinh Softplus Softsign Sqrt Tan Tanh Floor";
constexpr const char* sameBinary = "Sub Mul Pow Equal Greater Less";

constexpr std::array elementwiseOps{
    Elementwise{"Round Rint", "Round(a)", "a"},
    Elementwise{"Reciprocal Inv", "Div(1, a)"},
    Elementwise{"Rsqrt", "Div(1, Sqrt(a))"},
    Elementwise{"Square", "Mul(a, a)"},
    Elementwise{"Relu6", "Clip(a, 0, 6)"},
    Elementwise{"LogicalNot", "Not(a)"},
    Elementwise{"IsNan", "IsNaN(a)"},
    Elementwise{"IsInf", "Equal(Abs(a), Div(Cast(1L, to=a), 0))"},
    Elementwise{"IsFinite", "Equal(Sub(a, a), 0)"},
    Elementwise{"Maximum", "Max(a, b)"},
    Elementwise{"Minimum", "Min(a, b)"},
    Elementwise{"RealDiv Div", "Div(a, b)"},
    Elementwise{"TruncateDiv", "Mul(Sign(q@Div(a, b)), Floor(Abs(q)))", "Div(a, b)"},
    Elementwise{"FloorDiv", "Floor(Div(a, b))", "Div(Sub(a, Mod(a, b)), b)"},
    Elementwise{"Mod TruncateMod", "Mod(a, b, fmod=1)", "Sub(a, Mul(Div(a, b), b))"},
    Elementwise{"FloorMod", "Where(Less(Mul(Sign(r@Mod(a, b, fmod=1)), Sign(b)), 0), Add(r, b), r)", "Mod(a, b)"},
    Elementwise{"SquaredDifference", "Mul(d@Sub(a, b), d)"},
    Elementwise{"NotEqual", "Not(Equal(a, b))"},
    Elementwise{"GreaterEqual", "GreaterOrEqual(a, b)"},
    Elementwise{"LessEqual", "LessOrEqual(a, b)"},
    Elementwise{"LogicalAnd", "And(a, b)"},
    Elementwise{"LogicalOr", "Or(a, b)"},
    Elementwise{"SelectV2", "Where(a, b, c)"},
    Elementwise{"ClipByValue", "Max(Min(a, c), b)"},
    Elementwise{"Atan2", "Where(And(Equal(a, 0), Equal(b, 0)), 0, Add(Atan(Div(a, b)), "
                         "Where(Less(b, 0), Where(Less(a, 0), -3.141592653589793, 3.141592653589793), 0)))"},
};

Lowering spelt(std::string expression, const char* ofIntegers = nullptr)
{
    return [expression = std::move(expression), ofIntegers](Site& site) {
        const bool isInteger = ofIntegers && elementKind(site.resultType()) != ElementKind::Real;
        return elementwise(site.net, isInteger ? ofIntegers : expression, site.inputs);
    };
}

/// So that it broadcasts along the first axes of a tensor of that rank.
Value alongFirstAxes(Value value, int rank)
{
    while (value.rank() < rank)
        value = expanded(value, value.rank());
    return value;
}

Values addition(Site& site)
{
    if (std::optional<Value> product = productWithBias(site))
        return std::move(*product);
    if (site.op.attr("data_format").s() == "NCHW")
        site.inputs[1] = alongFirstAxes(site[1], site[0].rank() - 1);
    return elementwise(site.net, "Add(a, b)", site.inputs);
}

Values sumOfAll(Site& site)
{
    Value sum = site[0];
    for (const Value& next : std::span(site.inputs).subspan(1)) {
        const Shape shape = sum.shape;
        sum = elementwise(site.net, "Add(a, b)", {sum, next});
        sum.shape = shape;
    }
    return sum;
}

Values casting(Site& site)
{
    // Sizes stay int64 for as long as they can.
    const bool staysWide = site.op.attr("SrcT").type() == tf::DT_INT32 && site.resultType() == tf::DT_INT64;
    const Laid laid(site.net, site[0]);
    return laid.with(site.net.cast(laid.wire, staysWide ? tf::DT_INT64 : site.resultType()));
}

/// Opset 17 has no operators on bits, so each number is taken apart along a new axis.
Lowering bitwise(const char* ofBits)
{
    return [ofBits](Site& site) {
        const int bits = 8 * elementSize(site.resultType());
        if (bits > 32)
            throw Unwritable("works on the bits of 64-bit integers, which ONNX does not");
        Dims powers;
        for (int bit = 0; bit < bits; ++bit)
            powers.push_back(std::int64_t{1} << bit);
        const Wire weights = site.net.integers(powers);
        const auto bitsOf = [&](int slot) {
            return spell(site.net, cat("Mod(Div(Unsqueeze(Mod(a, ", std::int64_t{1} << bits, "L), [-1]), b), 2L)"),
                         {site.indices(slot), weights});
        };
        const Wire terms = spell(site.net, cat("Mul(", ofBits, ", c)"), {bitsOf(0), bitsOf(1), weights});
        return site.net.cast(sumOfLastAxis(site, terms), site.resultType());
    };
}

/// TensorFlow keeps the shift within the dtype's width.
Lowering shifting(const char* expression)
{
    return [expression](Site& site) {
        const int bits = 8 * elementSize(site.resultType());
        if (bits > 32)
            throw Unwritable("shifts 64-bit integers, which ONNX does only without a sign");
        const Wire factor = spell(site.net, cat("Pow(2L, Clip(a, 0L, ", bits - 1, "L))"), {site.indices(1)});
        return site.net.cast(spell(site.net, expression, {site.indices(0), factor}), site.resultType());
    };
}
} // namespace

Value elementwise(Net& net, std::string_view expression, Values operands)
{
    const auto isOneNumber = [](const Value& operand) { return operand.constant && operand.rank() == 0; };
    if (!std::ranges::all_of(operands, [](const Value& operand) { return operand.shape.has_value(); }))
        return spell(net, expression, [&](int slot) { return plain(net, operands.at(slot)); });
    int rank = 0;
    for (const Value& operand : operands)
        rank = std::max(rank, operand.rank());
    std::vector<bool> isScalar;
    for (Value& operand : operands) {
        isScalar.push_back(isOneNumber(operand));
        while (operand.rank() < rank)
            operand = expanded(operand, 0);
    }
    const Layout layout = commonLayout(operands);
    // One operand has to keep every stored axis.
    const auto leader = std::ranges::find(
        operands, layout, [](const Value& each) { return each.constant ? Layout{-2} : each.storedAxes(); });
    Value result = spell(net, expression, [&](int slot) {
        return arranged(net, operands.at(slot), layout, leader != operands.end() || (isScalar[slot] && slot > 0));
    });
    if (layout != plainLayout(rank))
        result.layout = layout;
    result.shape = Dims(rank, 1);
    for (const Value& operand : operands)
        for (int axis = 0; axis < rank; ++axis)
            if (!operand.isUnit(axis) && ((*result.shape)[axis] == 1 || (*result.shape)[axis] == unknownDim))
                (*result.shape)[axis] = (*operand.shape)[axis];
    return result;
}

void addElementwise(LoweringTable& table)
{
    for (const std::string& type : split(sameUnary, ' '))
        table.add(type, spelt(type + "(a)"));
    for (const std::string& type : split(sameBinary, ' '))
        table.add(type, spelt(type + "(a, b)"));
    for (const auto& [types, expression, ofIntegers] : elementwiseOps)
        table.add(types, spelt(expression, ofIntegers));
    table.add(
        "Identity IdentityN StopGradient PreventGradient Snapshot EnsureShape CheckNumerics PlaceholderWithDefault "
        "NextIteration LoopCond DeepCopy",
        [](Site& site) { return site.inputs; });
    table.add("Print", [](Site& site) { return site[0]; });
    table.add("Add AddV2 BiasAdd BiasAddV1", addition);
    table.add("AddN AccumulateNV2", sumOfAll);
    table.add("Cast", casting);
    table.add("LeakyRelu", [](Site& site) {
        const Laid laid(site.net, site[0]);
        return laid.with(site.net.add("LeakyRelu", {laid.wire}, {{"alpha", site.op.attr("alpha").f()}}));
    });
    table.add("Select", [](Site& site) {
        if (site[0].shape != site[1].shape)
            site.inputs[0] = alongFirstAxes(site[0], site[0].rank() == 0 ? 0 : site[1].rank());
        return elementwise(site.net, "Where(a, b, c)", site.inputs);
    });
    table.add("BitwiseAnd", bitwise("Mul(a, b)"));
    table.add("BitwiseOr", bitwise("Max(a, b)"));
    table.add("BitwiseXor", bitwise("Abs(Sub(a, b))"));
    table.add("LeftShift", shifting("Mul(a, b)"));
    table.add("RightShift", shifting("Div(Sub(a, Mod(a, b)), b)"));
}
} // namespace graft::onnx
