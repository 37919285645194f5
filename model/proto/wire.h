#pragma once
#include <google/protobuf/io/coded_stream.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

namespace graft {
/// A top-level field of a binary protobuf message, for looking into a message without building it.
struct WireField {
    int number = 0;
    /// For a varint.
    std::optional<std::uint64_t> integer;
    /// For a string or a message.
    std::optional<std::string_view> content;
};

/// The value of the varint at the front, and its length, which is 0 if it is malformed.
[[nodiscard, gnu::noinline]] inline std::pair<std::uint64_t, int> longVarintAt(std::string_view bytes)
{
    constexpr std::size_t longestVarint = 10;
    google::protobuf::io::CodedInputStream stream(reinterpret_cast<const std::uint8_t*>(bytes.data()),
                                                  static_cast<int>(std::min(bytes.size(), longestVarint)));
    std::uint64_t value = 0;
    const bool isRead = stream.ReadVarint64(&value);
    return {value, isRead ? stream.CurrentPosition() : 0};
}

/// These take an item off the front. They give nothing at the end, or if the bytes are malformed.
[[nodiscard, gnu::always_inline]] inline std::optional<std::uint64_t> takeVarint(std::string_view& bytes)
{
    // Most are one byte, and setting up a stream for each would slow the opening of every file.
    const auto first = static_cast<unsigned char>(bytes.empty() ? '\x80' : bytes[0]);
    const auto [value, length] = first < 0x80 ? std::pair<std::uint64_t, int>(first, 1) : longVarintAt(bytes);
    if (length == 0)
        return std::nullopt;
    bytes.remove_prefix(length);
    return value;
}

[[nodiscard, gnu::always_inline]] inline std::optional<WireField> takeField(std::string_view& bytes)
{
    enum WireType { Varint, Fixed64, Delimited, GroupStart, GroupEnd, Fixed32 };

    const std::optional<std::uint64_t> tag = takeVarint(bytes);
    if (!tag || *tag < 8 || *tag > UINT32_MAX)
        return std::nullopt;
    WireField field{static_cast<int>(*tag >> 3)};
    std::optional<std::uint64_t> size;
    switch (*tag & 7) {
    case Varint: field.integer = takeVarint(bytes); return field.integer ? std::optional(field) : std::nullopt;
    case Fixed64: size = 8; break;
    case Fixed32: size = 4; break;
    case Delimited: size = takeVarint(bytes); break;
    case GroupStart:
    case GroupEnd: return field;
    default: break;
    }
    if (!size || *size > bytes.size())
        return std::nullopt;
    if ((*tag & 7) == Delimited)
        field.content = bytes.substr(0, *size);
    bytes.remove_prefix(*size);
    return field;
}

/// The strings or messages that those field numbers lead to, each within the one before. Empty ones are left out.
[[nodiscard]] inline std::vector<std::string_view> fieldsAt(std::string_view message,
                                                            std::initializer_list<int> numbers)
{
    std::vector<std::string_view> found{message};
    for (const int number : numbers)
        for (std::string_view rest : std::exchange(found, {}))
            while (const std::optional<WireField> field = takeField(rest))
                if (field->number == number && !field->content.value_or("").empty())
                    found.push_back(*field->content);
    return found;
}
} // namespace graft
