#include "model/shapes/rules/sources.h"

// Ops that make a tensor from attrs, from a shape or from chance, and ops that report a shape.
#include "model/base/error.h"
#include "model/base/text.h"
#include "model/shapes/shapes.h"
#include "model/values/elements.h"

#include <cmath>

namespace graft {
namespace {
Numbers constantValues(const tf::TensorProto& tensor, std::int64_t count)
{
    // Reals matter only as the factors and bounds from which sizes are computed.
    constexpr std::int64_t mostReals = 4;
    const DType type = tensor.dtype();
    const bool isWhole = type == tf::DT_INT32 || type == tf::DT_INT64 || type == tf::DT_BOOL;
    const bool isReal = type == tf::DT_FLOAT || type == tf::DT_DOUBLE;
    if (count > (isWhole ? maxFollowedElements : isReal ? mostReals : -1))
        return {};
    try {
        const Elements elements(tensor);
        Numbers values(count);
        for (std::int64_t index = 0; index < count; ++index)
            if (const double number = elements.real(index); std::isfinite(number))
                values[index] = number;
        return values;
    } catch (const Refusal&) {
        return {};
    }
}

void constantRule(ShapeContext& context)
{
    const tf::AttrValue& value = context.op().attr("value");
    if (!value.has_tensor())
        return;
    Shape shape = shapeFromProto(value.tensor().tensor_shape());
    const std::optional<std::int64_t> count = elementCount(shape);
    context.set(0, std::move(shape), count ? constantValues(value.tensor(), *count) : Numbers());
}

void shapeOpRule(ShapeContext& context)
{
    for (int slot = 0; slot < context.inputCount(); ++slot) {
        const Shape& shape = context.op().type == "VariableShape" ? context.fact(slot).contents : context.in(slot);
        context.set(slot, Dims{shape ? std::ssize(*shape) : unknownDim}, shape ? dimsAsValues(*shape) : Numbers());
    }
}

void setFilled(ShapeContext& context, const Shape& shape, const Number& value)
{
    const std::int64_t count = elementCount(shape).value_or(0);
    context.set(0, shape, Numbers(value && count <= maxFollowedElements ? count : 0, value));
}

void fillRule(ShapeContext& context)
{
    context.ranked(0, 1);
    context.ranked(1, 0);
    context.requireValuesFrom(0, 0);
    setFilled(context, context.asShape(0), context.fact(1).values.empty() ? Number() : context.fact(1).values[0]);
}

void rangeRule(ShapeContext& context)
{
    std::array<double, 3> bounds{};
    context.set(0, Dims{unknownDim});
    for (int slot = 0; slot < 3; ++slot) {
        context.ranked(slot, 0);
        if (!context.integer(slot))
            return;
        bounds[slot] = *context.fact(slot).values[0];
    }
    const auto [start, limit, delta] = bounds;
    const DType type = context.op().attr("Tidx").type();
    if (delta == 0)
        context.refuseInput(2, "must not be 0");
    if (delta > 0 ? start > limit : start < limit)
        context.refuseInput(2, cat("is ", delta, ", which leads from ", start, " away from ", limit));
    if (std::max(std::abs(start), std::abs(limit)) >= maxDim)
        return;
    const double steps = type == tf::DT_FLOAT
                             ? (static_cast<float>(limit) - static_cast<float>(start)) / static_cast<float>(delta)
                             : (limit - start) / delta;
    if (std::isnan(steps) || steps < 0 || steps >= maxDim)
        return;
    const auto count = static_cast<std::int64_t>(std::ceil(steps));
    context.set(0, Dims{count});
}
} // namespace

void addSourceRules(RuleTable& table)
{
    table.add("Const HostConst", constantRule);
    table.add("Placeholder PlaceholderV2 Variable VariableV2",
              [](ShapeContext& context) { context.set(0, storedShape(context.op(), 0, context.producerVersion())); });
    table.add("TemporaryVariable ImmutableConst InfeedDequeue ParallelConcat FakeParam",
              [](ShapeContext& context) { context.set(0, context.shapeAttr("shape")); });
    table.add("PlaceholderWithDefault", [](ShapeContext& context) {
        // It may be fed, so its default says nothing of it.
        sameShape(context.in(0), context.shapeAttr("shape"));
        context.set(0, context.shapeAttr("shape"));
    });
    table.add("Shape ShapeN VariableShape", shapeOpRule);
    table.add("Rank", [](ShapeContext& context) {
        context.set(0, Dims(), dimsAsValues({context.in(0) ? std::ssize(*context.in(0)) : unknownDim}));
    });
    table.add("Size", [](ShapeContext& context) {
        context.set(0, Dims(), dimsAsValues({context.in(0) ? productOf(*context.in(0)) : unknownDim}));
    });
    table.add("Fill", fillRule);
    table.add("ZerosLike", [](ShapeContext& context) { setFilled(context, context.in(0), 0); });
    table.add("OnesLike", [](ShapeContext& context) { setFilled(context, context.in(0), 1); });
    table.add("Range", rangeRule);
    table.add("LinSpace", [](ShapeContext& context) {
        context.requireValuesFrom(2, 1);
        context.set(0, Dims{context.size(2)});
    });
    table.add(
        "Empty RandomUniform RandomUniformInt RandomStandardNormal TruncatedNormal ParameterizedTruncatedNormal "
        "StatelessRandomUniform StatelessRandomUniformV2 StatelessRandomUniformInt StatelessRandomUniformIntV2 "
        "StatelessRandomUniformFullInt StatelessRandomUniformFullIntV2 StatelessRandomNormal StatelessRandomNormalV2 "
        "StatelessTruncatedNormal StatelessTruncatedNormalV2 StatelessRandomGammaV2 StatelessRandomGammaV3 "
        "StatelessRandomPoisson StatelessRandomBinomial",
        "-> [#0]");
    table.add(
        "StatefulUniform StatefulUniformInt StatefulUniformFullInt StatefulStandardNormalV2 StatefulTruncatedNormal",
        "-> [#2]");
    table.add("RandomGamma RandomPoisson RandomPoissonV2", "_ [A] -> [#0,A]");
    table.add("Multinomial StatelessMultinomial", "[b,?] [] -> [b,$1]");
    table.add("StatelessRandomGetKeyCounter", "-> [1] [2]");
    table.add("StatelessRandomGetKeyCounterAlg", "-> [1] [2] []");
    table.add("RngReadAndSkip", "-> [3]");
    table.add("StatelessRandomGetAlg Timestamp", "-> []");
    table.add("UniformCandidateSampler LogUniformCandidateSampler LearnedUnigramCandidateSampler "
              "FixedUnigramCandidateSampler AllCandidateSampler",
              "[b,?] -> [@num_sampled] [b,@num_true] [@num_sampled]");
    table.add("ComputeAccidentalHits", "-> [?]");
}
} // namespace graft
