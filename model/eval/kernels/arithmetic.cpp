#include "model/eval/kernels/arithmetic.h"

#include "model/eval/strides.h"

#include <cfloat>
#include <cmath>

// Every element is computed in the widest type of its kind, and then rounded or wrapped to its dtype. For sums,
// products, quotients and roots, that gives the very bits that the dtype's own arithmetic does.

namespace graft {
namespace {
using Signed = std::int64_t;

template <typename Number>
constexpr bool isWhole = std::is_integral_v<Number>;

/// TensorFlow runs its kernels with the processor set to take the tiniest floats for zero.
template <typename Number>
Number flushed(Number number, DType type)
{
    if constexpr (std::is_same_v<Number, double>)
        return std::abs(number) < (type == tf::DT_DOUBLE ? DBL_MIN : FLT_MIN) ? std::copysign(0.0, number) : number;
    else
        return number;
}

template <typename Result>
void storeResult(Array& array, std::int64_t index, Result result)
{
    if constexpr (std::is_same_v<Result, bool>)
        array.set(index, Signed{result});
    else
        array.set(index, flushed(result, array.dtype()));
}

/// Complex infinities are handled differently by each library.
void declineOddComplex(const KernelCall& call, const Array& result)
{
    declineUnless(call.in(0).kind() != ElementKind::Complex ||
                  (result.isFinite() && std::ranges::all_of(call.inputs(), &Array::isFinite)));
}

/// `compute` is called with each number type for which it is declared. Other kinds are declined.
template <typename Compute>
Kernel unaryKernel(Compute compute)
{
    return [compute](const KernelCall& call) {
        const Array& x = call.in(0);
        Array result = call.make(x.dims());
        withNumberType(x.kind(), [&]<typename Number>(Number) {
            if constexpr (!std::is_invocable_v<Compute, Number>)
                throw Declined();
            else
                for (std::int64_t index = 0; index < x.size(); ++index)
                    storeResult(result, index, compute(flushed(x.at<Number>(index), x.dtype())));
        });
        declineOddComplex(call, result);
        return Arrays{result};
    };
}

/// Kept apart from the operation, so that each kernel adds little code.
template <typename Number, typename Result>
void combine(const Array& a, const Array& b, Array& result, Result (*compute)(Number, Number))
{
    Odometer left(result.dims(), broadcastStrides(a.dims(), result.dims()));
    Odometer right(result.dims(), broadcastStrides(b.dims(), result.dims()));
    for (std::int64_t index = 0; index < result.size(); ++index)
        storeResult(
            result, index,
            compute(flushed(a.at<Number>(left.next()), a.dtype()), flushed(b.at<Number>(right.next()), a.dtype())));
}

template <typename Compute>
Array combined(const KernelCall& call, const Array& a, const Array& b)
{
    Array result = call.make(broadcastOperands(a.dims(), b.dims()));
    withNumberType(a.kind(), [&]<typename Number>(Number) {
        if constexpr (!std::is_invocable_v<Compute, Number, Number>)
            throw Declined();
        else
            combine(a, b, result, +[](Number x, Number y) { return Compute()(x, y); });
    });
    declineOddComplex(call, result);
    return result;
}

template <typename Compute>
Kernel binaryKernel(Compute /*compute*/)
{
    return [](const KernelCall& call) { return Arrays{combined<Compute>(call, call.in(0), call.in(1))}; };
}

template <typename Number>
concept Ordered = !std::is_same_v<Number, Complex>;
template <typename Number>
concept Inexact = !isWhole<Number>;
template <typename Number>
concept Real = std::is_same_v<Number, double>;

constexpr auto sumOf = []<typename N>(N x, N y) { return N(Modular<N>(x) + Modular<N>(y)); };
constexpr auto differenceOf = []<typename N>(N x, N y) { return N(Modular<N>(x) - Modular<N>(y)); };
constexpr auto productOfTwo = []<typename N>(N x, N y) { return N(Modular<N>(x) * Modular<N>(y)); };

/// Rounds towards zero.
constexpr auto quotientOf = []<typename N>(N x, N y) {
    if constexpr (isWhole<N>)
        declineUnless(y != 0);
    if constexpr (std::is_same_v<N, Signed>)
        return y == -1 ? differenceOf(N(), x) : x / y;
    else
        return x / y;
};

/// Has the sign of x.
constexpr auto remainderOf = []<Ordered N>(N x, N y) {
    if constexpr (isWhole<N>)
        return differenceOf(x, productOfTwo(quotientOf(x, y), y));
    else
        return std::fmod(x, y);
};

template <typename N>
bool isNegative(N number)
{
    if constexpr (std::is_unsigned_v<N>)
        return false;
    else
        return number < 0;
}

constexpr auto flooredRemainderOf = []<Ordered N>(N x, N y) {
    const N rest = remainderOf(x, y);
    return rest != 0 && isNegative(rest) != isNegative(y) ? sumOf(rest, y) : rest;
};

constexpr auto powerOf = []<typename N>(N x, N y) {
    if constexpr (isWhole<N>) {
        declineUnless(!isNegative(y));
        N power = 1;
        for (; y > 0; y /= 2, x = productOfTwo(x, x))
            power = y % 2 == 1 ? productOfTwo(power, x) : power;
        return power;
    } else {
        declineUnless(Real<N> || x != N());
        return std::pow(x, y);
    }
};

/// Of floats, the quotient is rounded to the dtype before it is rounded to a whole number.
template <bool Floors>
Arrays roundedDivision(const KernelCall& call)
{
    if (call.in(0).kind() == ElementKind::Real) {
        Array result = combined<decltype(quotientOf)>(call, call.in(0), call.in(1));
        for (std::int64_t index = 0; index < result.size(); ++index)
            result.set(index, Floors ? std::floor(result.at<double>(index)) : std::trunc(result.at<double>(index)));
        return {result};
    }
    return binaryKernel([]<std::integral N>(N x, N y) {
        return Floors && remainderOf(x, y) != flooredRemainderOf(x, y) ? quotientOf(x, y) - 1 : quotientOf(x, y);
    })(call);
}

Array squaredDifference(const KernelCall& call)
{
    const Array gap = combined<decltype(differenceOf)>(call, call.in(0), call.in(1));
    const auto square = []<typename N>(N x, N /*same*/) {
        if constexpr (Ordered<N>)
            return productOfTwo(x, x);
        else
            return N(std::norm(x));
    };
    return combined<decltype(square)>(call, gap, gap);
}

Array sumOfAll(const KernelCall& call)
{
    Array sum = call.in(0);
    for (const Array& term : call.inputs().subspan(1)) {
        declineUnless(term.dims() == sum.dims());
        sum = combined<decltype(sumOf)>(call, sum, term);
    }
    return sum;
}

Array biasAdded(const KernelCall& call)
{
    const Array& x = call.in(0);
    const Array& bias = call.in(1);
    declineUnless(x.rank() >= 2 && bias.rank() == 1);
    const int axis = call.op().attr("data_format").s() == "NCHW" ? 1 : x.rank() - 1;
    declineUnless(x.dims()[axis] == bias.size());
    Dims dims(x.rank(), 1);
    dims[axis] = bias.size();
    return combined<decltype(sumOf)>(call, x, bias.reshaped(dims));
}

template <bool IsEqual>
Arrays equality(const KernelCall& call)
{
    const Array& a = call.in(0);
    const Array& b = call.in(1);
    if (a.kind() != ElementKind::String)
        return binaryKernel([]<typename N>(N x, N y) { return (x == y) == IsEqual; })(call);
    Array result = call.make(broadcastOperands(a.dims(), b.dims()));
    Odometer left(result.dims(), broadcastStrides(a.dims(), result.dims()));
    Odometer right(result.dims(), broadcastStrides(b.dims(), result.dims()));
    for (std::int64_t index = 0; index < result.size(); ++index)
        storeResult(result, index, (a.string(left.next()) == b.string(right.next())) == IsEqual);
    return {result};
}

/// Whether a NaN gets through depends on how TensorFlow was built.
template <typename N>
N clipped(N x, N most)
{
    declineUnless(!std::isnan(x));
    return std::clamp(x, N(), most);
}

void addBinaryKernels(KernelTable& table)
{
    table.add("Add AddV2", binaryKernel(sumOf));
    table.add("Sub", binaryKernel(differenceOf));
    table.add("Mul", binaryKernel(productOfTwo));
    table.add("Div RealDiv", binaryKernel(quotientOf));
    table.add("DivNoNan", binaryKernel([]<Inexact N>(N x, N y) { return y == N() ? N() : x / y; }));
    table.add("FloorDiv", roundedDivision<true>);
    table.add("TruncateDiv", roundedDivision<false>);
    table.add("Mod TruncateMod", binaryKernel(remainderOf));
    table.add("FloorMod", binaryKernel(flooredRemainderOf));
    table.add("Pow", binaryKernel(powerOf));
    table.add("Maximum", binaryKernel([]<Ordered N>(N x, N y) { return x > y || std::isnan(x) ? x : y; }));
    table.add("Minimum", binaryKernel([]<Ordered N>(N x, N y) { return x < y || std::isnan(x) ? x : y; }));
    table.addSingle("SquaredDifference", squaredDifference);
    table.addSingle("AddN", sumOfAll);
    table.addSingle("BiasAdd", biasAdded);
    table.add("Equal", equality<true>);
    table.add("NotEqual", equality<false>);
    table.add("Less", binaryKernel([]<Ordered N>(N x, N y) { return x < y; }));
    table.add("LessEqual", binaryKernel([]<Ordered N>(N x, N y) { return x <= y; }));
    table.add("Greater", binaryKernel([]<Ordered N>(N x, N y) { return x > y; }));
    table.add("GreaterEqual", binaryKernel([]<Ordered N>(N x, N y) { return x >= y; }));
    table.add("LogicalAnd", binaryKernel([]<std::signed_integral N>(N x, N y) { return x != 0 && y != 0; }));
    table.add("LogicalOr", binaryKernel([]<std::signed_integral N>(N x, N y) { return x != 0 || y != 0; }));
}

void addUnaryKernels(KernelTable& table)
{
    table.add("LogicalNot", unaryKernel([]<std::signed_integral N>(N x) { return x == 0; }));
    table.add("Neg", unaryKernel([]<typename N>(N x) { return N(-Modular<N>(x)); }));
    table.add("Abs", unaryKernel([]<Ordered N>(N x) { return std::signbit(x) ? N(-Modular<N>(x)) : x; }));
    table.add("Sign", unaryKernel([]<typename N>(N x) {
                  if constexpr (Ordered<N>)
                      return x > 0 ? N(1) : isNegative(x) ? N(-1) : x;
                  else
                      return x == N() ? x : x / std::abs(x);
              }));
    table.add("Square", unaryKernel([]<typename N>(N x) { return productOfTwo(x, x); }));
    table.add("Reciprocal Inv", unaryKernel([]<Inexact N>(N x) { return 1.0 / x; }));
    table.add("Sqrt", unaryKernel([]<Inexact N>(N x) { return std::sqrt(x); }));
    table.add("Rsqrt", unaryKernel([]<Inexact N>(N x) { return 1.0 / std::sqrt(x); }));
    table.add("Exp", unaryKernel([]<Inexact N>(N x) { return std::exp(x); }));
    table.add("Expm1", unaryKernel([]<Real N>(N x) { return std::expm1(x); }));
    table.add("Log", unaryKernel([]<Inexact N>(N x) { return std::log(x); }));
    table.add("Log1p", unaryKernel([]<Inexact N>(N x) {
                  if constexpr (Real<N>)
                      return std::log1p(x);
                  else
                      return std::log(1.0 + x);
              }));
    table.add("Sin", unaryKernel([]<Inexact N>(N x) { return std::sin(x); }));
    table.add("Cos", unaryKernel([]<Inexact N>(N x) { return std::cos(x); }));
    table.add("Tanh", unaryKernel([]<Inexact N>(N x) { return std::tanh(x); }));
    table.add("Sigmoid", unaryKernel([]<Inexact N>(N x) { return 1.0 / (1.0 + std::exp(-x)); }));
    table.add("Erf", unaryKernel([]<Real N>(N x) { return std::erf(x); }));
    table.add("Erfc", unaryKernel([]<Real N>(N x) { return std::erfc(x); }));
    table.add("Floor", unaryKernel([]<Real N>(N x) { return std::floor(x); }));
    table.add("Ceil", unaryKernel([]<Real N>(N x) { return std::ceil(x); }));
    table.add("Round Rint", unaryKernel([]<Real N>(N x) { return std::nearbyint(x); }));
    table.add("Relu", unaryKernel([]<Ordered N>(N x) { return clipped(x, std::max(x, N())); }));
    table.add("Relu6", unaryKernel([]<Ordered N>(N x) { return clipped(x, N(6)); }));
    table.add("IsFinite", unaryKernel([]<Real N>(N x) { return std::isfinite(x); }));
    table.add("IsNan", unaryKernel([]<Real N>(N x) { return std::isnan(x); }));
    table.add("IsInf", unaryKernel([]<Real N>(N x) { return std::isinf(x); }));
}
} // namespace

void addArithmeticKernels(KernelTable& table)
{
    addBinaryKernels(table);
    addUnaryKernels(table);
}
} // namespace graft
