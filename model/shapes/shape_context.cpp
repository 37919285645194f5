#include "model/shapes/shape_context.h"

#include "model/base/text.h"
#include "model/graph/ports.h"

#include <algorithm>

namespace graft {
namespace {
void dropAbsurdDims(Shape& shape)
{
    if (shape && shape->size() > maxRank)
        shape.reset();
    if (shape)
        std::ranges::replace_if(*shape, [](std::int64_t dim) { return dim < 0 || dim >= maxDim; }, unknownDim);
}
} // namespace

const Fact& ShapeContext::fact(int slot) const
{
    static const Fact unknown;
    return slot >= 0 && slot < inputCount() && m_inputs[slot] ? *m_inputs[slot] : unknown;
}

Dims ShapeContext::ranked(int slot, std::size_t rank) const
{
    if (in(slot) && in(slot)->size() != rank)
        throw Mismatch(cat("its input ", inputName(m_op, slot), " must have rank ", rank));
    return in(slot) ? *in(slot) : Dims(rank, unknownDim);
}

const Shape& ShapeContext::atLeast(int slot, std::size_t rank) const
{
    if (in(slot) && in(slot)->size() < rank)
        throw Mismatch(cat("its input ", inputName(m_op, slot), " must have rank ", rank, " or more"));
    return in(slot);
}

std::int64_t ShapeContext::length(int slot) const
{
    return in(slot) && in(slot)->size() == 1 ? in(slot)->front() : unknownDim;
}

std::optional<std::int64_t> ShapeContext::integerAt(int slot, std::size_t index) const
{
    const Numbers& values = fact(slot).values;
    if (index >= values.size() || !values[index])
        return std::nullopt;
    return static_cast<std::int64_t>(std::clamp<double>(*values[index], -maxDim, maxDim));
}

std::optional<std::int64_t> ShapeContext::integer(int slot) const
{
    return fact(slot).values.size() == 1 ? integerAt(slot, 0) : std::nullopt;
}

std::optional<Dims> ShapeContext::integers(int slot) const
{
    if (elementCount(in(slot)) != std::ssize(fact(slot).values))
        return std::nullopt;
    Dims numbers;
    for (std::size_t index = 0; index < fact(slot).values.size(); ++index) {
        const std::optional<std::int64_t> number = integerAt(slot, index);
        if (!number)
            return std::nullopt;
        numbers.push_back(*number);
    }
    return numbers;
}

std::int64_t ShapeContext::dimAt(int slot, std::size_t index) const
{
    return std::max(integerAt(slot, index).value_or(unknownDim), unknownDim);
}

Shape ShapeContext::asShape(int slot) const
{
    Shape shape = unknownOfRank(length(slot));
    for (std::size_t axis = 0; shape && axis < shape->size(); ++axis)
        (*shape)[axis] = dimAt(slot, axis);
    return shape;
}

std::int64_t ShapeContext::intAttr(std::string_view key) const
{
    return std::clamp<std::int64_t>(m_op.attr(key).i(), -maxDim, maxDim);
}

Dims ShapeContext::intsAttr(std::string_view key) const
{
    Dims numbers;
    for (const std::int64_t number : m_op.attr(key).list().i())
        numbers.push_back(std::clamp(number, -maxDim, maxDim));
    return numbers;
}

Shape ShapeContext::shapeAttr(std::string_view key) const
{
    const tf::AttrValue& value = m_op.attr(key);
    Shape shape = value.has_shape() ? shapeFromProto(value.shape()) : Shape();
    dropAbsurdDims(shape);
    return shape;
}

void ShapeContext::set(int port, Shape shape, Numbers values)
{
    setFact(port, {std::move(shape), std::move(values)});
}

void ShapeContext::setFact(int port, Fact fact)
{
    if (port >= outputCount())
        return;
    dropAbsurdDims(fact.shape);
    dropAbsurdDims(fact.contents);
    const std::int64_t count = std::ssize(fact.values);
    if (count > 0 && (count > maxFollowedElements || elementCount(fact.shape) != count))
        fact.values = {};
    m_outputs[port] = std::move(fact);
}

bool ShapeContext::isBeyondImport() const
{
    return m_isBeyondImport ||
           std::ranges::any_of(m_inputs, [](const Fact* input) { return input && input->isBeyondImport; });
}
} // namespace graft
