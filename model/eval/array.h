#pragma once
#include "model/values/elements.h"

#include <memory>

namespace graft {
using Complex = std::complex<double>;

/// A tensor with every element written out, row-major. Copies share the elements, so only a new one may be written to.
class Array {
public:
    /// Zeros, or empty strings. The dtype must be one that canHold.
    Array(DType type, Dims dims);

    /// It points into the message where it can. Nothing if that is malformed, of an opaque dtype, or says in a few
    /// bytes that it has more than `mostElements`.
    [[nodiscard]] static std::optional<Array> of(const std::shared_ptr<const tf::TensorProto>& tensor,
                                                 std::int64_t mostElements);
    /// Bools, strings, quantised integers, and numbers of 8 bits or more but for the float8 dtypes.
    [[nodiscard]] static bool canHold(DType type);

    [[nodiscard]] DType dtype() const { return m_dtype; }

    [[nodiscard]] ElementKind kind() const { return m_kind; }

    [[nodiscard]] const Dims& dims() const { return m_dims; }

    [[nodiscard]] int rank() const { return static_cast<int>(m_dims.size()); }

    [[nodiscard]] std::int64_t size() const { return m_size; }

    /// Empty for strings.
    [[nodiscard]] std::string_view bytes() const { return m_bytes ? *m_bytes : std::string_view(); }

    [[nodiscard]] char* writableBytes() { return m_writable; }

    /// What it takes in a file, roughly.
    [[nodiscard]] std::int64_t byteSize() const;

    /// An element as an int64, a uint64, a double or a Complex, converted as C++ would.
    template <typename Number>
    [[nodiscard]] Number at(std::int64_t index) const;
    /// Rounds to the dtype, or wraps around. A real number goes only into a real or a complex dtype.
    template <typename Number>
    void set(std::int64_t index, Number number);

    [[nodiscard]] const std::string& string(std::int64_t index) const { return (*m_strings)[index]; }

    /// Copies a run of elements from an array of the same dtype.
    void copy(std::int64_t to, const Array& source, std::int64_t from, std::int64_t count = 1);

    /// The same elements. Their number must be the same.
    [[nodiscard]] Array reshaped(Dims dims) const;
    /// Whether it has elements, and all have the same bits.
    [[nodiscard]] bool isUniform() const;
    /// Whether it is numbers, and each is this one.
    [[nodiscard]] bool isAll(double number) const;
    /// Whether no element is NaN or infinite.
    [[nodiscard]] bool isFinite() const;

    /// Bit for bit.
    bool operator==(const Array& other) const;

    /// With `isRepeated` only the first element is written, which TensorFlow repeats.
    [[nodiscard]] tf::TensorProto toProto(bool isRepeated = false) const;

private:
    DType m_dtype = tf::DT_INVALID;
    ElementKind m_kind = ElementKind::Opaque;
    int m_width = 0;
    Dims m_dims;
    std::int64_t m_size = 0;
    std::shared_ptr<const std::string> m_bytes;
    std::shared_ptr<std::vector<std::string>> m_strings;
    /// Null if the bytes are a message's.
    char* m_writable = nullptr;
};

/// Of all the sizes but those that are 0, which is what a loop over them may cost. Empty if that overflows, or one is
/// negative.
[[nodiscard]] std::optional<std::int64_t> extentOf(const Dims& dims);
[[nodiscard]] bool isQuantised(DType type);
} // namespace graft
