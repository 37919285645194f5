#include "model/shapes/kernel_values.h"

#include "model/eval/evaluate.h"
#include "model/eval/strides.h"
#include "model/graph/ports.h"

#include <cmath>

namespace graft {
namespace {
bool isFollowed(DType type)
{
    return type == tf::DT_INT32 || type == tf::DT_INT64 || type == tf::DT_BOOL || type == tf::DT_FLOAT ||
           type == tf::DT_DOUBLE;
}

/// Whether a double holds it exactly.
bool isExact(const Number& number, DType type)
{
    return number && std::isfinite(*number) && (type != tf::DT_INT64 || std::abs(*number) < maxDim);
}

/// With 1 for what is unknown, which no kernel declines.
std::optional<Array> paddedArrayOf(const Fact& fact, DType type)
{
    if (!isFollowed(type) || elementCount(fact.shape) != std::ssize(fact.values) ||
        extentOf(*fact.shape).value_or(INT64_MAX) > maxFollowedElements)
        return std::nullopt;
    Array array(type, *fact.shape);
    for (std::int64_t index = 0; index < array.size(); ++index) {
        const double number = isExact(fact.values[index], type) ? *fact.values[index] : 1;
        if (array.kind() == ElementKind::Real)
            array.set(index, number);
        else
            array.set(index, static_cast<std::int64_t>(number));
    }
    return array;
}

bool isKnownInFull(const Fact& fact, DType type)
{
    return fact.isConstant() &&
           std::ranges::all_of(fact.values, [&](const Number& number) { return isExact(number, type); });
}
} // namespace

std::optional<Array> arrayOf(const Fact& fact, DType type)
{
    return isKnownInFull(fact, type) ? paddedArrayOf(fact, type) : std::nullopt;
}

void computeValues(const ShapeContext& context, std::span<Fact> outputs)
{
    const Op& op = context.op();
    if (outputs.empty() || context.inputCount() == 0 ||
        (context.fact(0).values.empty() && !context.fact(0).isConstant()) || outputs[0].isConstant() ||
        elementCount(outputs[0].shape).value_or(0) > maxFollowedElements || !hasKernel(op))
        return;
    Arrays inputs;
    std::vector<int> partlyKnown;
    for (int slot = 0; slot < context.inputCount(); ++slot) {
        const DType type = inputType(op, slot);
        const bool isWhole = isKnownInFull(context.fact(slot), type);
        std::optional<Array> input =
            isWhole || op.has(Trait::Elementwise) ? paddedArrayOf(context.fact(slot), type) : std::nullopt;
        if (!input)
            return;
        inputs.push_back(std::move(*input));
        if (!isWhole)
            partlyKnown.push_back(slot);
    }
    const Arrays results = evaluate(op, inputs, maxFollowedElements).value_or(Arrays());
    for (std::size_t port = 0; port < std::min(results.size(), outputs.size()); ++port) {
        const Array& result = results[port];
        // An importer's rule may know less of the shape, and then it is not to know the values either.
        if (!isFollowed(result.dtype()) || result.size() > maxFollowedElements ||
            (context.isImport() && outputs[port].shape != result.dims()))
            continue;
        Numbers values(result.size());
        for (std::int64_t index = 0; index < result.size(); ++index)
            if (const auto number = result.at<double>(index); isExact(number, result.dtype()))
                values[index] = number;
        for (const int slot : partlyKnown) {
            Odometer places(result.dims(), broadcastStrides(inputs[slot].dims(), result.dims()));
            for (Number& value : values)
                value = isExact(context.fact(slot).values[places.next()], inputs[slot].dtype()) ? value : Number();
        }
        outputs[port].shape = result.dims();
        outputs[port].values = std::move(values);
    }
}
} // namespace graft
