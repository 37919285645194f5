#pragma once
#include "model/eval/array.h"
#include "model/graph/op.h"

#include <functional>
#include <unordered_map>

namespace graft {
/// Thrown by a kernel that is not sure of TensorFlow's answer, or knows that TensorFlow would fail.
class Declined : public std::exception {};

inline void declineUnless(bool condition)
{
    if (!condition)
        throw Declined();
}

/// One op as a kernel sees it. It has the inputs that its definition asks for, in number and in dtype.
/// Every method declines what does not fit.
class KernelCall {
public:
    KernelCall(const Op& op, std::span<const Array> inputs, std::int64_t mostElements)
        : m_op(op)
        , m_inputs(inputs)
        , m_mostElements(mostElements)
    {
    }

    [[nodiscard]] const Op& op() const { return m_op; }

    [[nodiscard]] std::span<const Array> inputs() const { return m_inputs; }

    [[nodiscard]] const Array& in(int slot) const { return m_inputs[slot]; }

    [[nodiscard]] bool flag(std::string_view key) const { return m_op.attr(key).b(); }

    [[nodiscard]] std::int64_t intAttr(std::string_view key) const { return m_op.attr(key).i(); }

    /// The elements of an input of any rank, of a vector, and of a scalar.
    [[nodiscard]] Dims integers(int slot) const;
    [[nodiscard]] Dims vector(int slot) const;
    [[nodiscard]] std::int64_t scalar(int slot) const;

    /// A new array, unless it would be too large.
    [[nodiscard]] Array make(DType type, Dims dims) const;
    /// The same in the dtype of the op's first output.
    [[nodiscard]] Array make(Dims dims) const;
    [[nodiscard]] Array makeIntegers(const Dims& values, Dims dims) const;
    /// For work that is far more than the size of its result.
    void requireAffordable(double steps) const;

private:
    const Op& m_op;
    std::span<const Array> m_inputs;
    std::int64_t m_mostElements;
};

using Arrays = std::vector<Array>;
using Kernel = std::function<Arrays(const KernelCall&)>;

class KernelTable {
public:
    /// `types` are separated by spaces, and must outlive the table.
    void add(std::string_view types, const Kernel& kernel);
    /// For ops with one output.
    void addSingle(std::string_view types, std::function<Array(const KernelCall&)> kernel);

    /// Null for a type without one.
    [[nodiscard]] const Kernel* find(std::string_view type) const;

private:
    std::unordered_map<std::string_view, Kernel> m_kernels;
};

/// From 0, given an axis that may count from the end.
[[nodiscard]] int axisIn(std::int64_t axis, int rank);
/// Of the sizes from `first` up to `end`.
[[nodiscard]] std::int64_t sizeOfAxes(const Dims& dims, int first, int end);

/// Calls `action` with a zero of the type in which that kind of element is computed. Declines strings.
template <typename Action>
void withNumberType(ElementKind kind, const Action& action)
{
    switch (kind) {
    case ElementKind::Bool:
    case ElementKind::Signed: action(std::int64_t{}); break;
    case ElementKind::Unsigned: action(std::uint64_t{}); break;
    case ElementKind::Real: action(double{}); break;
    case ElementKind::Complex: action(Complex{}); break;
    default: throw Declined();
    }
}

/// The type in which sums and products wrap around, as TensorFlow's integers do.
template <typename Number>
using Modular = std::conditional_t<std::is_same_v<Number, std::int64_t>, std::uint64_t, Number>;
} // namespace graft
