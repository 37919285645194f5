#include "model/values/elements.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/values/small_floats.h"
#include "model/values/tensor_text.h"

#include <bit>
#include <cstring>

namespace graft {
static_assert(std::endian::native == std::endian::little, "tensor_content is read in place");

ElementKind elementKind(DType type)
{
    switch (type) {
    case tf::DT_BOOL: return ElementKind::Bool;
    case tf::DT_INT4:
    case tf::DT_INT8:
    case tf::DT_INT16:
    case tf::DT_INT32:
    case tf::DT_INT64:
    case tf::DT_QINT8:
    case tf::DT_QINT16:
    case tf::DT_QINT32: return ElementKind::Signed;
    case tf::DT_UINT4:
    case tf::DT_UINT8:
    case tf::DT_UINT16:
    case tf::DT_UINT32:
    case tf::DT_UINT64:
    case tf::DT_QUINT8:
    case tf::DT_QUINT16: return ElementKind::Unsigned;
    case tf::DT_FLOAT:
    case tf::DT_DOUBLE: return ElementKind::Real;
    case tf::DT_COMPLEX64:
    case tf::DT_COMPLEX128: return ElementKind::Complex;
    case tf::DT_STRING: return ElementKind::String;
    default: return isSmallFloat(type) ? ElementKind::Real : ElementKind::Opaque;
    }
}

Elements::Elements(const tf::TensorProto& tensor) : m_tensor(&tensor), m_kind(elementKind(tensor.dtype()))
{
    const Shape shape = shapeFromProto(tensor.tensor_shape());
    const std::optional<std::int64_t> count = elementCount(shape);
    if (!count)
        throw Refusal(cat("its shape ", shapeText(shape), " is not that of a stored value"));
    if (*count > maxTensorElements)
        throw Refusal(cat("its shape ", shapeText(shape), " has more than the ", withCommas(maxTensorElements),
                          " elements that Graft reads"));
    if (m_kind == ElementKind::Opaque)
        throw Refusal(cat("values of dtype ", dtypeName(dtype()), " cannot be read"));
    m_dims = *shape;
    m_size = *count;
    const std::int64_t bytes = std::ssize(tensor.tensor_content());
    m_stored = bytes > 0 ? m_size : std::min(m_size, countInFields());
    if (m_kind == ElementKind::String)
        indexStrings();
    else if (bytes > 0 && (bytes % elementSize(dtype()) != 0 || bytes / elementSize(dtype()) != m_size))
        throw Refusal(
            cat("it holds ", counted(bytes, "byte"), ", which does not fit ", dtypeName(dtype()), shapeText(shape)));
}

std::int64_t Elements::countInFields() const
{
    switch (dtype()) {
    case tf::DT_FLOAT: return m_tensor->float_val_size();
    case tf::DT_DOUBLE: return m_tensor->double_val_size();
    case tf::DT_INT64: return m_tensor->int64_val_size();
    case tf::DT_UINT32: return m_tensor->uint32_val_size();
    case tf::DT_UINT64: return m_tensor->uint64_val_size();
    case tf::DT_BOOL: return m_tensor->bool_val_size();
    case tf::DT_STRING: return m_tensor->string_val_size();
    case tf::DT_HALF:
    case tf::DT_BFLOAT16: return m_tensor->half_val_size();
    case tf::DT_COMPLEX64: return m_tensor->scomplex_val_size() / 2;
    case tf::DT_COMPLEX128: return m_tensor->dcomplex_val_size() / 2;
    default: return isSmallFloat(dtype()) ? std::ssize(m_tensor->float8_val()) : m_tensor->int_val_size();
    }
}

void Elements::indexStrings()
{
    const std::string_view content = m_tensor->tensor_content();
    if (content.empty()) {
        m_strings.assign(m_tensor->string_val().begin(), m_tensor->string_val().begin() + m_stored);
        return;
    }
    const auto damaged = [] { return Refusal("the lengths of its strings do not fit its content"); };
    if (m_size > std::ssize(content))
        throw damaged();
    google::protobuf::io::CodedInputStream stream(reinterpret_cast<const std::uint8_t*>(content.data()),
                                                  static_cast<int>(content.size()));
    std::vector<std::uint32_t> lengths(m_size);
    for (std::uint32_t& length : lengths)
        if (!stream.ReadVarint32(&length))
            throw damaged();
    std::string_view rest = content.substr(stream.CurrentPosition());
    for (const std::uint32_t length : lengths) {
        if (length > rest.size())
            throw damaged();
        m_strings.push_back(rest.substr(0, length));
        rest.remove_prefix(length);
    }
}

std::uint64_t Elements::bits(std::int64_t index, int part) const
{
    if (m_stored == 0)
        return 0;
    if (const std::string& content = m_tensor->tensor_content(); !content.empty()) {
        const int size = elementSize(dtype());
        const int width = m_kind == ElementKind::Complex ? size / 2 : size;
        std::uint64_t raw = 0;
        std::memcpy(&raw, content.data() + index * size + part * width, width);
        return raw;
    }
    const auto at = static_cast<int>(std::min(index, m_stored - 1));
    switch (dtype()) {
    case tf::DT_FLOAT: return std::bit_cast<std::uint32_t>(m_tensor->float_val(at));
    case tf::DT_DOUBLE: return std::bit_cast<std::uint64_t>(m_tensor->double_val(at));
    case tf::DT_INT64: return m_tensor->int64_val(at);
    case tf::DT_UINT32: return m_tensor->uint32_val(at);
    case tf::DT_UINT64: return m_tensor->uint64_val(at);
    case tf::DT_BOOL: return m_tensor->bool_val(at) ? 1 : 0;
    case tf::DT_HALF:
    case tf::DT_BFLOAT16: return static_cast<std::uint16_t>(m_tensor->half_val(at));
    case tf::DT_COMPLEX64: return std::bit_cast<std::uint32_t>(m_tensor->scomplex_val(2 * at + part));
    case tf::DT_COMPLEX128: return std::bit_cast<std::uint64_t>(m_tensor->dcomplex_val(2 * at + part));
    default:
        return isSmallFloat(dtype()) ? static_cast<std::uint8_t>(m_tensor->float8_val()[at])
                                     : static_cast<std::uint32_t>(m_tensor->int_val(at));
    }
}

std::int64_t Elements::integer(std::int64_t index) const
{
    if (m_kind == ElementKind::Bool)
        return bits(index) != 0 ? 1 : 0;
    // Numbers that are too large for the dtype wrap around.
    const int unused = 64 - (dtype() == tf::DT_INT4 || dtype() == tf::DT_UINT4 ? 4 : 8 * elementSize(dtype()));
    const std::uint64_t high = bits(index) << unused;
    return m_kind == ElementKind::Signed ? static_cast<std::int64_t>(high) >> unused
                                         : static_cast<std::int64_t>(high >> unused);
}

double Elements::real(std::int64_t index) const
{
    switch (dtype()) {
    case tf::DT_FLOAT:
    case tf::DT_COMPLEX64: return std::bit_cast<float>(static_cast<std::uint32_t>(bits(index)));
    case tf::DT_DOUBLE:
    case tf::DT_COMPLEX128: return std::bit_cast<double>(bits(index));
    case tf::DT_UINT64: return static_cast<double>(bits(index));
    default:
        return m_kind == ElementKind::Real ? decodeSmallFloat(dtype(), static_cast<std::uint32_t>(bits(index)))
                                           : static_cast<double>(integer(index));
    }
}

std::complex<double> Elements::complex(std::int64_t index) const
{
    if (m_kind != ElementKind::Complex)
        return real(index);
    const std::uint64_t imaginary = bits(index, 1);
    return {real(index), dtype() == tf::DT_COMPLEX64 ? std::bit_cast<float>(static_cast<std::uint32_t>(imaginary))
                                                     : std::bit_cast<double>(imaginary)};
}

std::string_view Elements::string(std::int64_t index) const
{
    return m_stored == 0 ? std::string_view() : m_strings[std::min(index, m_stored - 1)];
}

double Elements::number(std::int64_t index) const
{
    if (m_kind == ElementKind::String)
        return static_cast<double>(string(index).size());
    if (m_kind != ElementKind::Complex)
        return real(index);
    const std::complex<double> value = complex(index);
    return std::isnan(value.real()) || std::isnan(value.imag()) ? NAN : std::abs(value);
}

void Elements::readNumbers(std::int64_t first, std::span<double> numbers) const
{
    const std::string& content = m_tensor->tensor_content();
    if (dtype() != tf::DT_FLOAT || content.empty()) {
        for (double& each : numbers)
            each = number(first++);
        return;
    }
    for (const char* from = content.data() + first * sizeof(float); double& each : numbers) {
        float value = 0;
        std::memcpy(&value, from, sizeof(value));
        from += sizeof(value);
        each = value;
    }
}

std::string Elements::text(std::int64_t index) const
{
    const auto digits = [this](double value) {
        return dtype() == tf::DT_DOUBLE || dtype() == tf::DT_COMPLEX128 ? cat(value) : cat(static_cast<float>(value));
    };
    switch (m_kind) {
    case ElementKind::Bool: return integer(index) != 0 ? "true" : "false";
    case ElementKind::Signed: return cat(integer(index));
    case ElementKind::Unsigned: return cat(static_cast<std::uint64_t>(integer(index)));
    case ElementKind::String: return quotedString(string(index));
    case ElementKind::Complex:
        return cat(digits(real(index)), std::signbit(complex(index).imag()) ? "" : "+", digits(complex(index).imag()),
                   'j');
    default: return digits(real(index));
    }
}
} // namespace graft
