#include "model/eval/kernels/casts.h"

#include <cfloat>
#include <cmath>

namespace graft {
namespace {
/// What C++ makes of a float that the integer cannot hold depends on the processor.
void setTruncated(Array& result, std::int64_t index, double number)
{
    const int bits = 8 * elementSize(result.dtype());
    const bool isSigned = result.kind() == ElementKind::Signed;
    const double limit = std::ldexp(1, isSigned ? bits - 1 : bits);
    number = std::trunc(number);
    declineUnless(number >= (isSigned ? -limit : 0) && number < limit);
    if (isSigned)
        result.set(index, static_cast<std::int64_t>(number));
    else
        result.set(index, static_cast<std::uint64_t>(number));
}

Array castValue(const KernelCall& call)
{
    const Array& x = call.in(0);
    if (call.op().attr("DstT").type() == x.dtype())
        return x;
    Array result = call.make(x.dims());
    const bool toInexact = result.kind() == ElementKind::Real || result.kind() == ElementKind::Complex;
    const bool truncates = call.flag("Truncate") && toInexact && elementSize(result.dtype()) <= elementSize(x.dtype());
    declineUnless(result.kind() != ElementKind::String && !isQuantised(x.dtype()) && !isQuantised(result.dtype()) &&
                  !truncates);
    withNumberType(x.kind(), [&]<typename Number>(Number) {
        for (std::int64_t index = 0; index < x.size(); ++index) {
            const auto number = x.at<Number>(index);
            if (std::is_integral_v<Number> || toInexact)
                result.set(index, number);
            else if (result.kind() == ElementKind::Bool)
                result.set(index, std::int64_t{number != Number()});
            else
                setTruncated(result, index, std::real(number));
        }
    });
    return result;
}

/// A stored integer q stands for `q * scale + offset`.
struct Dequantising {
    float scale = 0;
    float offset = 0;
};

/// In float32 throughout, as TensorFlow does it: so a range that is too narrow gives NaN here too.
Dequantising dequantisingFor(const KernelCall& call, float least, float most)
{
    const DType type = call.in(0).dtype();
    const float steps = std::ldexp(1.0F, 8 * elementSize(type)) - 1;
    const float lowest = call.in(0).kind() == ElementKind::Signed ? -(steps + 1) / 2 : 0;
    const std::string& mode = call.op().attr("mode").s();
    if (mode == "SCALED") {
        const float highest = lowest + steps;
        const float first = lowest + (call.flag("narrow_range") ? 1.0F : 0.0F);
        // For an unsigned dtype with a narrow range, TensorFlow's two kernels disagree.
        declineUnless(first <= 0);
        return {first == 0 ? most / highest : std::max(least / first, most / highest)};
    }
    float scale = (most - least) / steps;
    scale = std::abs(scale) < FLT_MIN ? 0 : scale;
    declineUnless(mode == "MIN_COMBINED" || (mode == "MIN_FIRST" && call.intAttr("axis") == -1));
    if (mode == "MIN_FIRST" && most != least)
        least = std::round(least / scale) * scale;
    return {scale, least - lowest * scale};
}

Array dequantised(const KernelCall& call)
{
    const Array& x = call.in(0);
    Array result = call.make(x.dims());
    const std::int64_t axis = call.intAttr("axis");
    declineUnless(axis >= -1 && axis < x.rank() &&
                  (result.dtype() == tf::DT_FLOAT || call.op().attr("mode").s() == "MIN_COMBINED"));
    const std::int64_t slices = axis < 0 ? 1 : x.dims()[axis];
    const std::int64_t run = axis < 0 ? x.size() : sizeOfAxes(x.dims(), axis + 1, x.rank());
    declineUnless(call.in(1).size() == slices && call.in(2).size() == slices);
    std::vector<Dequantising> rules(slices);
    for (std::int64_t slice = 0; slice < slices; ++slice)
        rules[slice] = dequantisingFor(call, call.in(1).at<double>(slice), call.in(2).at<double>(slice));
    for (std::int64_t index = 0; index < x.size(); ++index) {
        const auto [scale, offset] = rules[index / run % slices];
        result.set(index, x.at<double>(index) * scale + offset);
    }
    return result;
}
} // namespace

void addCastKernels(KernelTable& table)
{
    table.addSingle("Cast", castValue);
    table.addSingle("Dequantize", dequantised);
}
} // namespace graft
