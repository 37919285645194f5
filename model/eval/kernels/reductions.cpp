#include "model/eval/kernels/reductions.h"

#include "model/eval/strides.h"

#include <cmath>

namespace graft {
namespace {
enum class Reduction { Sum, Mean, Product, Largest, Smallest };

/// What the reduction of nothing gives.
template <typename Number>
Number neutralOf(Reduction reduction, const Array& x)
{
    if constexpr (!std::is_same_v<Number, Complex>) {
        if (reduction == Reduction::Largest || reduction == Reduction::Smallest) {
            const bool isLargest = reduction == Reduction::Largest;
            if constexpr (std::is_same_v<Number, double>)
                return isLargest ? -INFINITY : INFINITY;
            const int unused = 64 - 8 * elementSize(x.dtype());
            if constexpr (std::is_integral_v<Number>)
                return x.kind() == ElementKind::Bool
                           ? Number(!isLargest)
                           : (isLargest ? std::numeric_limits<Number>::min() : std::numeric_limits<Number>::max()) >>
                                 unused;
        }
    }
    return reduction == Reduction::Product ? 1 : 0;
}

template <typename Number>
Number accumulated(Reduction reduction, Number total, Number next)
{
    if (reduction == Reduction::Product)
        return Number(Modular<Number>(total) * Modular<Number>(next));
    if (reduction == Reduction::Sum || reduction == Reduction::Mean)
        return Number(Modular<Number>(total) + Modular<Number>(next));
    if constexpr (std::is_same_v<Number, Complex>)
        throw Declined();
    else
        return std::isnan(next) || (reduction == Reduction::Largest ? next > total : next < total) ? next : total;
}

/// Whether partial results overflow depends on their order and on the dtype in which they are kept.
void declineOverflow(const Array& x, const Array& result)
{
    declineUnless(result.isFinite() || x.size() == 0 || (!x.isFinite() && x.kind() == ElementKind::Real));
}

Array reduced(const KernelCall& call, Reduction reduction)
{
    const Array& x = call.in(0);
    declineUnless(call.in(1).rank() <= 1);
    Dims kept = x.dims();
    std::vector<bool> isReduced(x.rank());
    for (const std::int64_t given : call.integers(1)) {
        const int axis = axisIn(given, x.rank());
        declineUnless(!isReduced[axis]);
        isReduced[axis] = true;
        kept[axis] = 1;
    }
    Dims dims;
    for (int axis = 0; axis < x.rank(); ++axis)
        if (!isReduced[axis] || call.flag("keep_dims"))
            dims.push_back(kept[axis]);
    Array result = call.make(dims);
    withNumberType(x.kind(), [&]<typename Number>(Number) {
        std::vector<Number> totals(result.size(), neutralOf<Number>(reduction, x));
        Odometer places(x.dims(), broadcastStrides(kept, x.dims()));
        for (std::int64_t index = 0; index < x.size(); ++index) {
            Number& total = totals[places.next()];
            total = accumulated(reduction, total, x.at<Number>(index));
        }
        for (std::int64_t index = 0; index < result.size(); ++index) {
            const std::int64_t count = reduction == Reduction::Mean ? x.size() / result.size() : 1;
            declineUnless(count > 0 || x.kind() == ElementKind::Real);
            result.set(index, totals[index] / Number(count));
        }
    });
    declineOverflow(x, result);
    return result;
}

/// An array as blocks, rows along an axis, and the elements of a row.
struct AlongAxis {
    AlongAxis(const Dims& dims, int axis)
        : length(dims[axis])
        , stride(sizeOfAxes(dims, axis + 1, std::ssize(dims)))
        , lines(sizeOfAxes(dims, 0, axis) * stride)
    {
    }

    [[nodiscard]] std::int64_t index(std::int64_t line, std::int64_t place) const
    {
        return (line / stride * length + place) * stride + line % stride;
    }

    std::int64_t length;
    std::int64_t stride;
    std::int64_t lines;
};

/// Of equal ones, the first.
Array placeOfExtreme(const KernelCall& call, Reduction reduction)
{
    constexpr int highestRank = 7;
    const Array& x = call.in(0);
    const int axis = axisIn(call.scalar(1), x.rank());
    const AlongAxis along(x.dims(), axis);
    declineUnless(along.length > 0 && x.rank() <= highestRank);
    Dims dims = x.dims();
    dims.erase(dims.begin() + axis);
    Dims places(along.lines);
    withNumberType(x.kind(), [&]<typename Number>(Number) {
        for (std::int64_t line = 0; line < along.lines; ++line) {
            for (std::int64_t place = 0; place < along.length; ++place) {
                const auto best = x.at<Number>(along.index(line, places[line]));
                const auto next = x.at<Number>(along.index(line, place));
                declineUnless(std::isfinite(std::real(next)));
                places[line] = accumulated(reduction, best, next) == best ? places[line] : place;
            }
        }
    });
    return call.makeIntegers(places, dims);
}

Array cumulated(const KernelCall& call, Reduction reduction)
{
    const Array& x = call.in(0);
    const AlongAxis along(x.dims(), axisIn(call.scalar(1), x.rank()));
    const bool isReversed = call.flag("reverse");
    const bool isExclusive = call.flag("exclusive");
    Array result = call.make(x.dims());
    withNumberType(x.kind(), [&]<typename Number>(Number) {
        for (std::int64_t line = 0; line < along.lines; ++line) {
            auto total = neutralOf<Number>(reduction, x);
            for (std::int64_t step = 0; step < along.length; ++step) {
                const std::int64_t index = along.index(line, isReversed ? along.length - 1 - step : step);
                const Number before = total;
                // Each partial result is rounded to the dtype.
                result.set(index, accumulated(reduction, total, x.at<Number>(index)));
                total = result.at<Number>(index);
                if (isExclusive)
                    result.set(index, before);
            }
        }
    });
    declineOverflow(x, result);
    return result;
}

Array placesOfTrue(const KernelCall& call)
{
    const Array& x = call.in(0);
    declineUnless(x.rank() > 0 && x.kind() != ElementKind::String);
    const Dims strides = stridesOf(x.dims());
    Dims places;
    for (std::int64_t index = 0; index < x.size(); ++index)
        for (int axis = 0; axis < x.rank() && x.at<Complex>(index) != 0.0; ++axis)
            places.push_back(index / strides[axis] % x.dims()[axis]);
    return call.makeIntegers(places, {std::ssize(places) / x.rank(), x.rank()});
}
} // namespace

void addReductionKernels(KernelTable& table)
{
    const auto add = [&](std::string_view types, Array (*kernel)(const KernelCall&, Reduction), Reduction reduction) {
        table.addSingle(types, [=](const KernelCall& call) { return kernel(call, reduction); });
    };
    add("Sum", reduced, Reduction::Sum);
    add("Mean", reduced, Reduction::Mean);
    add("Prod", reduced, Reduction::Product);
    add("Max Any", reduced, Reduction::Largest);
    add("Min All", reduced, Reduction::Smallest);
    add("ArgMax", placeOfExtreme, Reduction::Largest);
    add("ArgMin", placeOfExtreme, Reduction::Smallest);
    add("Cumsum", cumulated, Reduction::Sum);
    add("Cumprod", cumulated, Reduction::Product);
    table.addSingle("Where", placesOfTrue);
}
} // namespace graft
