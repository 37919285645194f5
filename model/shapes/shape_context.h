#pragma once
#include "model/graph/op.h"
#include "model/shapes/fact.h"

namespace graft {
/// One op as a shape rule sees it: what is known of its inputs, and where to put what follows for its outputs.
/// An input that the op lacks reads as unknown, and an output that it lacks is ignored.
class ShapeContext {
public:
    ShapeContext(const Op& op, std::span<const Fact* const> inputs, std::span<Fact> outputs, int producerVersion,
                 bool isImport = false)
        : m_op(op)
        , m_inputs(inputs)
        , m_outputs(outputs)
        , m_producerVersion(producerVersion)
        , m_isImport(isImport)
    {
    }

    [[nodiscard]] const Op& op() const { return m_op; }

    [[nodiscard]] int producerVersion() const { return m_producerVersion; }

    /// If so, the rule must know no more and refuse no more than TensorFlow's shape function for the op does.
    [[nodiscard]] bool isImport() const { return m_isImport; }

    [[nodiscard]] int inputCount() const { return static_cast<int>(m_inputs.size()); }

    [[nodiscard]] int outputCount() const { return static_cast<int>(m_outputs.size()); }

    [[nodiscard]] const Fact& fact(int slot) const;

    [[nodiscard]] const Shape& in(int slot) const { return fact(slot).shape; }

    /// The dimensions of an input that must have this rank. Throws Mismatch.
    Dims ranked(int slot, std::size_t rank) const;
    /// Throws Mismatch if the input has fewer dimensions.
    const Shape& atLeast(int slot, std::size_t rank) const;
    /// Throws Mismatch if the input has more dimensions.
    const Shape& atMost(int slot, std::size_t rank) const;
    /// Throws Mismatch if the input cannot have this shape. Gives what is known from both.
    Shape shaped(int slot, const Shape& shape) const;
    /// The length of an input that is a vector, or unknownDim.
    [[nodiscard]] std::int64_t length(int slot) const;

    /// One element of an input, within ±maxDim.
    [[nodiscard]] std::optional<std::int64_t> integerAt(int slot, std::size_t index) const;
    /// The value of an input with one element.
    [[nodiscard]] std::optional<std::int64_t> integer(int slot) const;
    /// All elements, if all are known.
    [[nodiscard]] std::optional<Dims> integers(int slot) const;
    /// One element as a dimension: unknownDim if it is negative or not known.
    [[nodiscard]] std::int64_t dimAt(int slot, std::size_t index = 0) const;
    /// The value of an input that must be a scalar, if it is known. Throws Mismatch.
    std::optional<std::int64_t> scalar(int slot) const;
    /// The same for a size, which must not be negative. It may be unknownDim.
    std::int64_t size(int slot) const;
    /// The shape that a vector spells, in which -1 is an unknown size. Throws Mismatch.
    Shape asShape(int slot) const;
    /// The same, but the scalar -1 stands for an unknown rank.
    Shape asShapeOrUnknown(int slot) const;
    /// Throws BadValue if a known element of the input is less.
    void requireValuesFrom(int slot, std::int64_t least) const;
    /// Throws BadValue: "its input NAME", and then the fault.
    [[noreturn]] void refuseInput(int slot, std::string_view fault) const;

    /// Within ±maxDim.
    [[nodiscard]] std::int64_t intAttr(std::string_view key) const;
    [[nodiscard]] Dims intsAttr(std::string_view key) const;
    /// These throw BadValue if the attr is less, or has another length.
    std::int64_t intAttrFrom(std::string_view key, std::int64_t least) const;
    Dims intsAttr(std::string_view key, std::size_t count) const;
    /// Throws BadValue: "its attr KEY", and then the fault.
    [[noreturn]] static void refuseAttr(std::string_view key, std::string_view fault);

    [[nodiscard]] bool flag(std::string_view key) const { return m_op.attr(key).b(); }

    /// Unknown if the attr holds no shape.
    [[nodiscard]] Shape shapeAttr(std::string_view key) const;

    /// The values are dropped unless they are few and fill the shape.
    void set(int port, Shape shape, Numbers values = {});
    void setFact(int port, Fact fact);

private:
    const Op& m_op;
    std::span<const Fact* const> m_inputs;
    std::span<Fact> m_outputs;
    int m_producerVersion;
    bool m_isImport;
};
} // namespace graft
