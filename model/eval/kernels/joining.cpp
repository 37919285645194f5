#include "model/eval/kernels/joining.h"

#include "model/eval/strides.h"

namespace graft {
namespace {
Array concatenated(const KernelCall& call, std::span<const Array> parts, std::int64_t givenAxis)
{
    declineUnless(!parts.empty());
    const int axis = axisIn(givenAxis, parts[0].rank());
    Dims dims = parts[0].dims();
    std::int64_t length = 0;
    for (const Array& part : parts) {
        declineUnless(part.rank() == parts[0].rank());
        dims[axis] = part.dims()[axis];
        declineUnless(dims == part.dims());
        length += dims[axis];
    }
    dims[axis] = length;
    Array result = call.make(dims);
    const std::int64_t inner = sizeOfAxes(dims, axis + 1, result.rank());
    std::int64_t start = 0;
    for (const Array& part : parts) {
        const std::int64_t run = part.dims()[axis] * inner;
        for (std::int64_t block = 0; block * run < part.size(); ++block)
            result.copy(start + block * length * inner, part, block * run, run);
        start += run;
    }
    return result;
}

Array packed(const KernelCall& call)
{
    Arrays parts;
    for (const Array& input : call.inputs()) {
        Dims dims = input.dims();
        dims.insert(dims.begin() + axisIn(call.intAttr("axis"), input.rank() + 1), 1);
        parts.push_back(input.reshaped(dims));
    }
    return concatenated(call, parts, call.intAttr("axis"));
}

Array selected(const KernelCall& call, const Array& condition, const Dims& dims)
{
    Array result = call.make(dims);
    const auto placesIn = [&](const Array& input) { return Odometer(dims, broadcastStrides(input.dims(), dims)); };
    std::array places{placesIn(condition), placesIn(call.in(1)), placesIn(call.in(2))};
    for (std::int64_t index = 0; index < result.size(); ++index) {
        const std::array from{places[0].next(), places[1].next(), places[2].next()};
        const int slot = condition.at<std::int64_t>(from[0]) != 0 ? 1 : 2;
        result.copy(index, call.in(slot), from[slot]);
    }
    return result;
}

/// The condition is a scalar, chooses whole rows, or has the same shape.
Array selectedByRows(const KernelCall& call)
{
    const Array& condition = call.in(0);
    const Dims& dims = call.in(1).dims();
    declineUnless(dims == call.in(2).dims());
    if (condition.rank() == 0 || condition.dims() == dims)
        return selected(call, condition, dims);
    declineUnless(condition.rank() == 1 && !dims.empty() && dims[0] == condition.size());
    Dims column(dims.size(), 1);
    column[0] = dims[0];
    return selected(call, condition.reshaped(column), dims);
}
} // namespace

void addJoiningKernels(KernelTable& table)
{
    table.addSingle("ConcatV2", [](const KernelCall& call) {
        const int count = std::ssize(call.inputs()) - 1;
        return concatenated(call, call.inputs().first(count), call.scalar(count));
    });
    table.addSingle(
        "Concat", [](const KernelCall& call) { return concatenated(call, call.inputs().subspan(1), call.scalar(0)); });
    table.addSingle("Pack", packed);
    table.addSingle("Select", selectedByRows);
    table.addSingle("SelectV2", [](const KernelCall& call) {
        return selected(call, call.in(0),
                        broadcastOperands(call.in(0).dims(), broadcastOperands(call.in(1).dims(), call.in(2).dims())));
    });
}
} // namespace graft
