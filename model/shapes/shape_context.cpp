#include "model/shapes/shape_context.h"

#include "model/base/text.h"
#include "model/graph/ports.h"

#include <algorithm>

namespace graft {
namespace {
std::int64_t wholeNumber(const Number& known)
{
    return static_cast<std::int64_t>(std::clamp<double>(*known, -maxDim, maxDim));
}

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

const Shape& ShapeContext::atMost(int slot, std::size_t rank) const
{
    if (in(slot) && in(slot)->size() > rank)
        throw Mismatch(cat("its input ", inputName(m_op, slot), " must have rank ", rank, " or less"));
    return in(slot);
}

Shape ShapeContext::shaped(int slot, const Shape& shape) const
{
    if (!compatible(in(slot), shape))
        throw Mismatch(cat("its input ", inputName(m_op, slot), " must have the shape ", shapeText(shape)));
    return sameShape(in(slot), shape);
}

std::int64_t ShapeContext::length(int slot) const
{
    return in(slot) && in(slot)->size() == 1 ? in(slot)->front() : unknownDim;
}

std::optional<std::int64_t> ShapeContext::integerAt(int slot, std::size_t index) const
{
    const Numbers& values = fact(slot).values;
    if (index >= values.size() || !values[index] || (m_isImport && !fact(slot).isConstant()))
        return std::nullopt;
    return wholeNumber(values[index]);
}

std::optional<std::int64_t> ShapeContext::integer(int slot) const
{
    return fact(slot).values.size() == 1 ? integerAt(slot, 0) : std::nullopt;
}

std::optional<Dims> ShapeContext::integers(int slot) const
{
    if (!fact(slot).isConstant())
        return std::nullopt;
    Dims numbers(fact(slot).values.size());
    std::ranges::transform(fact(slot).values, numbers.begin(), wholeNumber);
    return numbers;
}

std::int64_t ShapeContext::dimAt(int slot, std::size_t index) const
{
    return std::max(integerAt(slot, index).value_or(unknownDim), unknownDim);
}

std::optional<std::int64_t> ShapeContext::scalar(int slot) const
{
    if (fact(slot).isConstant())
        ranked(slot, 0);
    return integer(slot);
}

std::int64_t ShapeContext::size(int slot) const
{
    requireValuesFrom(slot, 0);
    return scalar(slot).value_or(unknownDim);
}

Shape ShapeContext::asShape(int slot) const
{
    Shape shape = unknownOfRank(ranked(slot, 1)[0]);
    if (fact(slot).folding == ImportFolding::Computed)
        requireValuesFrom(slot, unknownDim);
    for (std::size_t axis = 0; shape && axis < fact(slot).values.size(); ++axis)
        if (const Number& value = fact(slot).values[axis]; value && *value >= 0 && *value < maxDim)
            (*shape)[axis] = static_cast<std::int64_t>(*value);
    return shape;
}

Shape ShapeContext::asShapeOrUnknown(int slot) const
{
    if (in(slot) != Dims())
        return asShape(slot);
    if (integer(slot).value_or(unknownDim) != unknownDim)
        refuseInput(slot, "must be a vector, or -1 for an unknown rank");
    return std::nullopt;
}

void ShapeContext::requireValuesFrom(int slot, std::int64_t least) const
{
    for (std::size_t index = 0; index < fact(slot).values.size(); ++index)
        if (const std::int64_t value = integerAt(slot, index).value_or(least); value < least)
            refuseInput(slot, cat("holds ", value, ", and must hold nothing less than ", least));
}

void ShapeContext::refuseInput(int slot, std::string_view fault) const
{
    throw BadValue(cat("its input ", inputName(m_op, slot), ' ', fault));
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

std::int64_t ShapeContext::intAttrFrom(std::string_view key, std::int64_t least) const
{
    const std::int64_t number = intAttr(key);
    if (number < least)
        refuseAttr(key, cat("is ", number, ", and must be at least ", least));
    return number;
}

Dims ShapeContext::intsAttr(std::string_view key, std::size_t count) const
{
    Dims numbers = intsAttr(key);
    if (numbers.size() != count)
        refuseAttr(key, cat("has ", counted(std::ssize(numbers), "value"), ", and must have ", count));
    return numbers;
}

void ShapeContext::refuseAttr(std::string_view key, std::string_view fault)
{
    throw BadValue(cat("its attr ", key, ' ', fault));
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

} // namespace graft
