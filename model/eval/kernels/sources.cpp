#include "model/eval/kernels/sources.h"

#include "model/eval/strides.h"

#include <cmath>

namespace graft {
namespace {
Arrays shapesOfInputs(const KernelCall& call)
{
    Arrays shapes;
    for (const Array& input : call.inputs())
        shapes.push_back(call.makeIntegers(input.dims(), {input.rank()}));
    return shapes;
}

Array filledWith(const KernelCall& call, const Dims& dims, const Array& value)
{
    declineUnless(value.size() == 1);
    return gatherStrided(call.make(dims), value, dims, Dims(dims.size()));
}

Array onesLike(const KernelCall& call)
{
    declineUnless(call.in(0).kind() != ElementKind::String);
    Array one = call.make({});
    one.set(0, std::int64_t{1});
    return filledWith(call, call.in(0).dims(), one);
}

Array oneHot(const KernelCall& call)
{
    const Array& indexes = call.in(0);
    const std::int64_t depth = call.scalar(1);
    const std::int64_t given = call.intAttr("axis");
    declineUnless(given >= -1 && call.in(2).rank() == 0 && call.in(3).rank() == 0);
    const int axis = axisIn(given, indexes.rank() + 1);
    Dims dims = indexes.dims();
    const std::int64_t inner = sizeOfAxes(dims, axis, indexes.rank());
    dims.insert(dims.begin() + axis, depth);
    Array result = filledWith(call, dims, call.in(3));
    for (std::int64_t index = 0; index < indexes.size(); ++index)
        if (const auto hot = indexes.at<std::int64_t>(index); hot >= 0 && hot < depth)
            result.copy((index / inner * depth + hot) * inner + index % inner, call.in(2), 0);
    return result;
}

/// Rounds as the arithmetic of a dtype would.
class Rounding {
public:
    explicit Rounding(DType type) : m_cell(type, {}) {}

    double operator()(double number)
    {
        m_cell.set(0, number);
        return m_cell.at<double>(0);
    }

private:
    Array m_cell;
};

Array rangeOfNumbers(const KernelCall& call)
{
    constexpr double exactIntegers = 1e15;
    declineUnless(std::ranges::all_of(call.inputs(), [](const Array& input) { return input.rank() == 0; }));
    const auto start = call.in(0).at<double>(0);
    const auto limit = call.in(1).at<double>(0);
    const auto delta = call.in(2).at<double>(0);
    const bool isReal = call.in(0).kind() == ElementKind::Real;
    Rounding rounded(isReal ? call.in(0).dtype() : tf::DT_DOUBLE);
    const double count = std::ceil(rounded(rounded(limit - start) / delta));
    declineUnless((delta > 0 ? start <= limit : delta < 0 && start >= limit) && count < exactIntegers &&
                  (isReal || std::max({std::abs(start), std::abs(limit), std::abs(delta)}) < exactIntegers));
    Array result = call.make({static_cast<std::int64_t>(count)});
    for (std::int64_t index = 0; index < result.size(); ++index) {
        const double value = start + rounded(rounded(static_cast<double>(index)) * delta);
        if (isReal)
            result.set(index, value);
        else
            result.set(index, static_cast<std::int64_t>(value));
    }
    return result;
}

Array evenlySpaced(const KernelCall& call)
{
    const std::int64_t count = call.scalar(2);
    declineUnless(count > 0 && call.in(0).rank() == 0 && call.in(1).rank() == 0);
    const auto start = call.in(0).at<double>(0);
    Array result = call.make({count});
    Rounding rounded(result.dtype());
    const double step =
        count > 1 ? rounded(rounded(call.in(1).at<double>(0) - start) / static_cast<double>(count - 1)) : 0;
    result.copy(count - 1, call.in(1), 0);
    result.copy(0, call.in(0), 0);
    for (std::int64_t index = 1; index + 1 < count; ++index)
        result.set(index, start + rounded(step * static_cast<double>(index)));
    return result;
}
} // namespace

void addSourceKernels(KernelTable& table)
{
    table.add("Shape ShapeN", shapesOfInputs);
    table.addSingle("Size", [](const KernelCall& call) { return call.makeIntegers({call.in(0).size()}, {}); });
    table.addSingle("Rank", [](const KernelCall& call) { return call.makeIntegers({call.in(0).rank()}, {}); });
    table.addSingle("BroadcastArgs", [](const KernelCall& call) {
        const Dims dims = broadcastDims(call.vector(0), call.vector(1));
        return call.makeIntegers(dims, {std::ssize(dims)});
    });
    table.addSingle("Fill", [](const KernelCall& call) {
        declineUnless(call.in(0).rank() <= 1 && call.in(1).rank() <= 1);
        return filledWith(call, call.integers(0), call.in(1));
    });
    table.addSingle("ZerosLike", [](const KernelCall& call) { return call.make(call.in(0).dims()); });
    table.addSingle("OnesLike", onesLike);
    table.addSingle("OneHot", oneHot);
    table.addSingle("Range", rangeOfNumbers);
    table.addSingle("LinSpace", evenlySpaced);
}
} // namespace graft
