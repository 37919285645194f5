#pragma once
#include "model/values/shape.h"

#include <complex>
#include <span>

namespace graft {
/// How a dtype's elements are read.
enum class ElementKind { Bool, Signed, Unsigned, Real, Complex, String, Opaque };
[[nodiscard]] ElementKind elementKind(DType type);

/// The most elements that a value may have to be read. A few bytes of a file can describe far more.
constexpr std::int64_t maxTensorElements = (std::int64_t{1} << 31) - 1;

/// Random access to a TensorProto in any of its encodings, as TensorFlow reads it, without expanding it.
/// It points into the message, which must outlive it.
class Elements {
public:
    /// Throws a Refusal if the shape is illegal or past maxTensorElements, the dtype opaque, or the content of the
    /// wrong size.
    explicit Elements(const tf::TensorProto& tensor);

    [[nodiscard]] DType dtype() const { return m_tensor->dtype(); }

    [[nodiscard]] ElementKind kind() const { return m_kind; }

    [[nodiscard]] const Dims& dims() const { return m_dims; }

    [[nodiscard]] std::int64_t size() const { return m_size; }

    /// How many elements are stored one by one. All later ones equal the last of these, or are zero if there is none.
    [[nodiscard]] std::int64_t storedSize() const { return m_stored; }

    /// For bools and integers. A uint64 keeps its bits.
    [[nodiscard]] std::int64_t integer(std::int64_t index) const;
    /// For every kind but strings; of a complex number, the real part.
    [[nodiscard]] double real(std::int64_t index) const;
    [[nodiscard]] std::complex<double> complex(std::int64_t index) const;
    [[nodiscard]] std::string_view string(std::int64_t index) const;
    /// One number for an element of any kind: of a complex number its magnitude, of a string its length.
    [[nodiscard]] double number(std::int64_t index) const;
    /// The same for a run of elements, and faster. The run must end at or before size().
    void readNumbers(std::int64_t first, std::span<double> numbers) const;
    /// The bits of one number, in the low bytes. A complex element has two parts.
    [[nodiscard]] std::uint64_t bits(std::int64_t index, int part = 0) const;
    /// As a literal spells it.
    [[nodiscard]] std::string text(std::int64_t index) const;

private:
    [[nodiscard]] std::int64_t countInFields() const;
    void indexStrings();

    const tf::TensorProto* m_tensor;
    ElementKind m_kind;
    Dims m_dims;
    std::int64_t m_size = 0;
    std::int64_t m_stored = 0;
    std::vector<std::string_view> m_strings;
};
} // namespace graft
