#include "model/values/tensor_text.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/values/elements.h"
#include "model/values/literal.h"
#include "model/values/small_floats.h"

#include <algorithm>
#include <bit>

namespace graft {
namespace {
std::optional<bool> parseBool(std::string_view word)
{
    if (word == "true" || word == "True")
        return true;
    if (word == "false" || word == "False")
        return false;
    return std::nullopt;
}

DType impliedType(const Literal& literal)
{
    const auto all = [&](const auto& parse) {
        return std::ranges::all_of(
            literal.words, [&](const Literal::Word& word) { return !word.quoted && parse(word.text).has_value(); });
    };
    if (literal.words.empty())
        return tf::DT_FLOAT;
    if (all(parseBool))
        return tf::DT_BOOL;
    if (all(parseNumber<std::int64_t>))
        return tf::DT_INT32;
    return all(parseNumber<double>) ? tf::DT_FLOAT : tf::DT_STRING;
}

/// Empty if the dtype cannot hold it.
std::optional<std::uint64_t> bitsOfNumber(std::string_view word, DType type)
{
    const int width = type == tf::DT_INT4 || type == tf::DT_UINT4 ? 4 : 8 * elementSize(type);
    if (type == tf::DT_BOOL)
        return word == "0" || word == "1" ? word == "1" : parseBool(word);
    if (elementKind(type) == ElementKind::Signed) {
        const auto number = parseNumber<std::int64_t>(word);
        return number && (*number >> (width - 1) == 0 || *number >> (width - 1) == -1)
                   ? std::optional<std::uint64_t>(*number)
                   : std::nullopt;
    }
    if (elementKind(type) == ElementKind::Unsigned) {
        const auto number = parseNumber<std::uint64_t>(word);
        return number && std::bit_width(*number) <= width ? number : std::nullopt;
    }
    if (type == tf::DT_FLOAT) {
        const auto number = parseNumber<float>(word);
        return number ? std::optional(std::bit_cast<std::uint32_t>(*number)) : std::nullopt;
    }
    const auto number = parseNumber<double>(word);
    if (!number)
        return std::nullopt;
    if (type == tf::DT_DOUBLE)
        return std::bit_cast<std::uint64_t>(*number);
    return encodeSmallFloat(type, *number);
}

/// `1-2j` as `1` and `-2`.
std::pair<std::string_view, std::string_view> complexParts(std::string_view word)
{
    if (!word.ends_with('j'))
        return {word, "0"};
    word.remove_suffix(1);
    for (std::size_t at = word.size(); at-- > 1;)
        if ((word[at] == '+' || word[at] == '-') && word[at - 1] != 'e')
            return {word.substr(0, at), word.substr(word[at] == '+' ? at + 1 : at)};
    return {"0", word};
}

void appendNumber(std::string_view word, DType type, std::string& content)
{
    const std::optional<std::uint64_t> bits = bitsOfNumber(word, type);
    if (!bits)
        throw UsageError(cat(word, " is not a value that ", dtypeName(type), " can hold"));
    content.append(reinterpret_cast<const char*>(&*bits), elementSize(type));
}

/// Single numbers go in the typed fields, where TensorFlow's own writers put them and other runtimes look.
void moveScalarToField(tf::TensorProto& tensor)
{
    const Elements elements(tensor);
    switch (tensor.dtype()) {
    case tf::DT_FLOAT: tensor.add_float_val(static_cast<float>(elements.real(0))); break;
    case tf::DT_DOUBLE: tensor.add_double_val(elements.real(0)); break;
    case tf::DT_INT32: tensor.add_int_val(static_cast<int>(elements.integer(0))); break;
    case tf::DT_INT64: tensor.add_int64_val(elements.integer(0)); break;
    case tf::DT_BOOL: tensor.add_bool_val(elements.integer(0) != 0); break;
    default: return;
    }
    tensor.clear_tensor_content();
}
} // namespace

tf::TensorProto parseTensor(std::string_view text, std::optional<DType> dtype)
{
    const Literal literal = parseLiteral(text);
    const DType type = dtype ? baseType(*dtype) : impliedType(literal);
    if (elementKind(type) == ElementKind::Opaque)
        throw UsageError(cat("a value of dtype ", dtypeName(type), " cannot be written out"));
    tf::TensorProto tensor;
    tensor.set_dtype(type);
    *tensor.mutable_tensor_shape() = shapeToProto(literal.dims);
    for (const Literal::Word& word : literal.words) {
        if (type == tf::DT_STRING) {
            tensor.add_string_val(word.text);
        } else if (elementKind(type) == ElementKind::Complex) {
            const auto [real, imaginary] = complexParts(word.text);
            for (const std::string_view part : {real, imaginary})
                appendNumber(part, type == tf::DT_COMPLEX64 ? tf::DT_FLOAT : tf::DT_DOUBLE,
                             *tensor.mutable_tensor_content());
        } else {
            appendNumber(trimmed(word.text), type, *tensor.mutable_tensor_content());
        }
    }
    if (literal.words.size() == 1)
        moveScalarToField(tensor);
    return tensor;
}

std::optional<std::string> tensorLiteral(const tf::TensorProto& tensor, std::int64_t most)
{
    const std::optional<std::int64_t> count = elementCount(shapeFromProto(tensor.tensor_shape()));
    if (!count || *count > most || (*count == 0 && tensor.tensor_shape().dim_size() > 1))
        return std::nullopt;
    if (*count == 0)
        return "[]";
    try {
        const Elements elements(tensor);
        // How many lists begin at this element, which is also how many end before it.
        const auto listsAt = [&](std::int64_t index) {
            std::size_t lists = 0;
            for (auto dim = elements.dims().rbegin(); dim != elements.dims().rend() && index % *dim == 0;
                 index /= *dim++)
                ++lists;
            return lists;
        };
        std::string text;
        for (std::int64_t index = 0; index < *count; ++index)
            text += cat(index > 0 ? "," : "", std::string(listsAt(index), '['), elements.text(index),
                        std::string(listsAt(index + 1), ']'));
        return text;
    } catch (const Refusal&) {
        return std::nullopt;
    }
}

std::string tensorSummary(const tf::TensorProto& tensor)
{
    const std::string head = dtypeName(tensor.dtype()) + shapeText(shapeFromProto(tensor.tensor_shape()));
    const std::optional<std::string> literal = tensorLiteral(tensor, 8);
    return literal && literal->size() <= 120 ? cat(head, ' ', *literal) : head;
}

std::string quotedString(std::string_view bytes)
{
    constexpr std::string_view digits = "0123456789abcdef";
    std::string text = "\"";
    for (const unsigned char byte : bytes) {
        if (byte == '"' || byte == '\\')
            text += '\\';
        if (byte >= ' ' && byte <= '~')
            text += static_cast<char>(byte);
        else
            text += cat("\\x", digits[byte / 16], digits[byte % 16]);
    }
    return text + '"';
}
} // namespace graft
