#include "model/eval/array.h"

#include "model/base/error.h"
#include "model/values/small_floats.h"

#include <algorithm>
#include <cstring>

namespace graft {
namespace {
template <typename Stored>
Stored loadAs(const char* bytes)
{
    Stored stored;
    std::memcpy(&stored, bytes, sizeof stored);
    return stored;
}

template <typename Stored>
void storeAs(char* bytes, Stored stored)
{
    std::memcpy(bytes, &stored, sizeof stored);
}

std::int64_t loadInteger(const char* bytes, int width, bool isSigned)
{
    switch (width) {
    case 1: return isSigned ? static_cast<std::int64_t>(loadAs<std::int8_t>(bytes)) : loadAs<std::uint8_t>(bytes);
    case 2: return isSigned ? loadAs<std::int16_t>(bytes) : loadAs<std::uint16_t>(bytes);
    case 4: return isSigned ? std::int64_t{loadAs<std::int32_t>(bytes)} : loadAs<std::uint32_t>(bytes);
    default: return loadAs<std::int64_t>(bytes);
    }
}

double loadReal(const char* bytes, DType type, int width)
{
    return width == 4   ? loadAs<float>(bytes)
           : width == 8 ? loadAs<double>(bytes)
                        : decodeSmallFloat(type, loadAs<std::uint16_t>(bytes));
}

void storeReal(char* bytes, DType type, int width, double number)
{
    if (width == 8) {
        storeAs(bytes, number);
    } else if (width == 4) {
        storeAs(bytes, static_cast<float>(number));
    } else {
        // TensorFlow comes to the small floats by way of float32.
        const std::optional<std::uint32_t> bits = encodeSmallFloat(type, static_cast<float>(number));
        storeAs<std::uint16_t>(bytes, bits ? *bits : *encodeSmallFloat(type, std::copysign(INFINITY, number)));
    }
}

void addTypedField(tf::TensorProto& tensor, const Array& array)
{
    const char* first = array.bytes().data();
    switch (array.dtype()) {
    case tf::DT_FLOAT: tensor.add_float_val(loadAs<float>(first)); break;
    case tf::DT_DOUBLE: tensor.add_double_val(loadAs<double>(first)); break;
    case tf::DT_HALF:
    case tf::DT_BFLOAT16: tensor.add_half_val(loadAs<std::uint16_t>(first)); break;
    case tf::DT_BOOL: tensor.add_bool_val(array.at<std::int64_t>(0) != 0); break;
    case tf::DT_INT64: tensor.add_int64_val(array.at<std::int64_t>(0)); break;
    case tf::DT_UINT32: tensor.add_uint32_val(array.at<std::uint64_t>(0)); break;
    case tf::DT_UINT64: tensor.add_uint64_val(array.at<std::uint64_t>(0)); break;
    case tf::DT_COMPLEX64:
        tensor.add_scomplex_val(loadAs<float>(first));
        tensor.add_scomplex_val(loadAs<float>(first + sizeof(float)));
        break;
    case tf::DT_COMPLEX128:
        tensor.add_dcomplex_val(loadAs<double>(first));
        tensor.add_dcomplex_val(loadAs<double>(first + sizeof(double)));
        break;
    default: tensor.add_int_val(array.at<std::int64_t>(0));
    }
}
} // namespace

std::optional<std::int64_t> extentOf(const Dims& dims)
{
    std::int64_t extent = 1;
    for (const std::int64_t dim : dims)
        if (dim < 0 || __builtin_mul_overflow(extent, std::max<std::int64_t>(dim, 1), &extent))
            return std::nullopt;
    return extent;
}

bool isQuantised(DType type)
{
    return type == tf::DT_QINT8 || type == tf::DT_QUINT8 || type == tf::DT_QINT16 || type == tf::DT_QUINT16 ||
           type == tf::DT_QINT32;
}

bool Array::canHold(DType type)
{
    return elementKind(type) != ElementKind::Opaque && !isRef(type) && type != tf::DT_INT4 && type != tf::DT_UINT4 &&
           (!isSmallFloat(type) || elementSize(type) == 2);
}

Array::Array(DType type, Dims dims)
    : m_dtype(type)
    , m_kind(elementKind(type))
    , m_width(elementSize(type))
    , m_dims(std::move(dims))
    , m_size(elementCount(m_dims).value_or(0))
{
    if (m_kind == ElementKind::String) {
        m_strings = std::make_shared<std::vector<std::string>>(m_size);
        return;
    }
    const auto bytes = std::make_shared<std::string>(m_size * m_width, '\0');
    m_writable = bytes->data();
    m_bytes = bytes;
}

std::optional<Array> Array::of(const std::shared_ptr<const tf::TensorProto>& tensor, std::int64_t mostElements)
try {
    if (!canHold(tensor->dtype()))
        return std::nullopt;
    const Elements elements(*tensor);
    if (extentOf(elements.dims()).value_or(INT64_MAX) > std::max(mostElements, elements.storedSize()))
        return std::nullopt;
    const auto isOddBool = [](char byte) { return byte != 0 && byte != 1; };
    if (elements.kind() == ElementKind::Bool && std::ranges::any_of(tensor->tensor_content(), isOddBool))
        return std::nullopt;
    if (elements.kind() != ElementKind::String && !tensor->tensor_content().empty()) {
        Array view(tensor->dtype(), {0});
        view.m_dims = elements.dims();
        view.m_size = elements.size();
        view.m_bytes = {tensor, &tensor->tensor_content()};
        view.m_writable = nullptr;
        return view;
    }
    const std::int64_t stored = elements.storedSize();
    if (elements.kind() == ElementKind::String && stored > 0 &&
        std::ssize(elements.string(stored - 1)) * (elements.size() - stored) / 16 > mostElements)
        return std::nullopt;
    Array array(tensor->dtype(), elements.dims());
    const int parts = elements.kind() == ElementKind::Complex ? 2 : 1;
    for (std::int64_t index = 0; index < array.size() && stored > 0; ++index) {
        if (index >= stored) {
            array.copy(index, array, stored - 1);
        } else if (array.m_strings) {
            (*array.m_strings)[index] = elements.string(index);
        } else {
            for (int part = 0; part < parts; ++part) {
                const std::uint64_t bits = elements.bits(index, part);
                std::memcpy(array.m_writable + (index * parts + part) * array.m_width / parts, &bits,
                            array.m_width / parts);
            }
        }
    }
    return array;
} catch (const Refusal&) {
    return std::nullopt;
}

std::int64_t Array::byteSize() const
{
    std::int64_t total = std::ssize(bytes());
    if (m_strings)
        for (const std::string& text : *m_strings)
            total += std::ssize(text) + 2;
    return total;
}

template <typename Number>
Number Array::at(std::int64_t index) const
{
    const char* element = m_bytes->data() + index * m_width;
    switch (m_kind) {
    case ElementKind::Real: return static_cast<Number>(loadReal(element, m_dtype, m_width));
    case ElementKind::Complex:
        if constexpr (std::is_same_v<Number, Complex>)
            return {loadReal(element, m_dtype, m_width / 2), loadReal(element + m_width / 2, m_dtype, m_width / 2)};
        else
            return static_cast<Number>(loadReal(element, m_dtype, m_width / 2));
    case ElementKind::Bool: return static_cast<Number>(*element != 0 ? 1 : 0);
    case ElementKind::Signed: return static_cast<Number>(loadInteger(element, m_width, true));
    default: return static_cast<Number>(static_cast<std::uint64_t>(loadInteger(element, m_width, false)));
    }
}

template <typename Number>
void Array::set(std::int64_t index, Number number)
{
    char* element = m_writable + index * m_width;
    if constexpr (std::is_same_v<Number, Complex>) {
        const int parts = m_kind == ElementKind::Complex ? 2 : 1;
        storeReal(element, m_dtype, m_width / parts, number.real());
        if (parts == 2)
            storeReal(element + m_width / 2, m_dtype, m_width / 2, number.imag());
    } else if constexpr (std::is_same_v<Number, double>) {
        if (m_kind == ElementKind::Complex)
            set(index, Complex(number));
        else
            storeReal(element, m_dtype, m_width, number);
    } else if (m_kind == ElementKind::Real || m_kind == ElementKind::Complex) {
        // By way of a double, a large integer would be rounded twice.
        const bool isDouble = m_dtype == tf::DT_DOUBLE || m_dtype == tf::DT_COMPLEX128;
        set(index, isDouble ? static_cast<double>(number) : static_cast<float>(number));
    } else if (m_kind == ElementKind::Bool) {
        *element = number != 0 ? 1 : 0;
    } else {
        std::memcpy(element, &number, m_width);
    }
}

template std::int64_t Array::at(std::int64_t) const;
template std::uint64_t Array::at(std::int64_t) const;
template double Array::at(std::int64_t) const;
template Complex Array::at(std::int64_t) const;
template void Array::set(std::int64_t, std::int64_t);
template void Array::set(std::int64_t, std::uint64_t);
template void Array::set(std::int64_t, double);
template void Array::set(std::int64_t, Complex);

void Array::copy(std::int64_t to, const Array& source, std::int64_t from, std::int64_t count)
{
    if (m_strings)
        std::copy_n(source.m_strings->begin() + from, count, m_strings->begin() + to);
    else
        std::memcpy(m_writable + to * m_width, source.m_bytes->data() + from * m_width, count * m_width);
}

Array Array::reshaped(Dims dims) const
{
    Array result = *this;
    result.m_dims = std::move(dims);
    return result;
}

bool Array::isUniform() const
{
    if (m_strings)
        return m_size > 0 && std::ranges::count(*m_strings, string(0)) == m_size;
    return m_size > 0 && bytes().starts_with(bytes().substr(m_width));
}

bool Array::isAll(double number) const
{
    for (std::int64_t index = 0; !m_strings && index < m_size; ++index)
        if (at<Complex>(index) != number)
            return false;
    return !m_strings;
}

bool Array::isFinite() const
{
    if (m_dtype == tf::DT_FLOAT) {
        // Weights pass through here, so it is written for the vectoriser.
        constexpr std::uint32_t exponent = 0x7f800000;
        std::uint32_t highest = 0;
        const char* data = m_bytes->data();
        for (std::int64_t index = 0; index < m_size; ++index)
            highest = std::max(highest, loadAs<std::uint32_t>(data + index * sizeof(float)) & exponent);
        return highest != exponent;
    }
    for (std::int64_t index = 0; (m_kind == ElementKind::Real || m_kind == ElementKind::Complex) && index < m_size;
         ++index)
        if (const auto number = at<Complex>(index); !std::isfinite(number.real()) || !std::isfinite(number.imag()))
            return false;
    return true;
}

bool Array::operator==(const Array& other) const
{
    return m_dtype == other.m_dtype && m_dims == other.m_dims &&
           (m_strings ? *m_strings == *other.m_strings : bytes() == other.bytes());
}

tf::TensorProto Array::toProto(bool isRepeated) const
{
    tf::TensorProto tensor;
    tensor.set_dtype(m_dtype);
    *tensor.mutable_tensor_shape() = shapeToProto(m_dims);
    if (m_strings) {
        for (const std::string& text : std::span(*m_strings).first(isRepeated ? 1 : m_size))
            tensor.add_string_val(text);
    } else if (isRepeated || m_size == 1) {
        // Other runtimes look for a single number in the typed field too.
        addTypedField(tensor, *this);
    } else {
        tensor.set_tensor_content(*m_bytes);
    }
    return tensor;
}
} // namespace graft
