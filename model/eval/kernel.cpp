#include "model/eval/kernel.h"

#include "model/graph/ports.h"

#include <numeric>
#include <ranges>

namespace graft {
Dims KernelCall::integers(int slot) const
{
    const Array& input = in(slot);
    declineUnless(input.kind() == ElementKind::Signed || input.kind() == ElementKind::Unsigned);
    Dims values(input.size());
    for (std::int64_t index = 0; index < input.size(); ++index)
        values[index] = input.at<std::int64_t>(index);
    return values;
}

Dims KernelCall::vector(int slot) const
{
    declineUnless(in(slot).rank() == 1);
    return integers(slot);
}

std::int64_t KernelCall::scalar(int slot) const
{
    declineUnless(in(slot).rank() == 0);
    return integers(slot)[0];
}

Array KernelCall::make(DType type, Dims dims) const
{
    constexpr std::size_t highestRank = 8;
    constexpr std::int64_t usualStringBytes = 16;
    std::int64_t weight = 1;
    for (const Array& input : m_inputs)
        for (std::int64_t index = 0; type == tf::DT_STRING && input.dtype() == type && index < input.size(); ++index)
            weight = std::max(weight, std::ssize(input.string(index)) / usualStringBytes);
    declineUnless(Array::canHold(type) && dims.size() <= highestRank &&
                  extentOf(dims).value_or(INT64_MAX) <= m_mostElements / weight);
    return {type, std::move(dims)};
}

Array KernelCall::make(Dims dims) const
{
    return make(outputType(m_op, 0), std::move(dims));
}

Array KernelCall::makeIntegers(const Dims& values, Dims dims) const
{
    Array result = make(std::move(dims));
    for (std::int64_t index = 0; index < result.size(); ++index) {
        result.set(index, values[index]);
        declineUnless(result.at<std::int64_t>(index) == values[index]);
    }
    return result;
}

void KernelCall::requireAffordable(double steps) const
{
    constexpr double stepsForEachElement = 64;
    declineUnless(steps <= stepsForEachElement * static_cast<double>(m_mostElements));
}

void KernelTable::add(std::string_view types, const Kernel& kernel)
{
    for (const auto type : std::views::split(types, ' '))
        m_kernels[std::string_view(type.begin(), type.end())] = kernel;
}

void KernelTable::addSingle(std::string_view types, std::function<Array(const KernelCall&)> kernel)
{
    add(types, [kernel = std::move(kernel)](const KernelCall& call) { return Arrays{kernel(call)}; });
}

const Kernel* KernelTable::find(std::string_view type) const
{
    const auto found = m_kernels.find(type);
    return found == m_kernels.end() ? nullptr : &found->second;
}

int axisIn(std::int64_t axis, int rank)
{
    declineUnless(axis >= -rank && axis < rank);
    return static_cast<int>(axis < 0 ? axis + rank : axis);
}

std::int64_t sizeOfAxes(const Dims& dims, int first, int end)
{
    return std::accumulate(dims.begin() + first, dims.begin() + end, std::int64_t{1}, std::multiplies());
}
} // namespace graft
