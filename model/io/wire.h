#pragma once
#include <cstdint>
#include <optional>
#include <string_view>

namespace graft {
/// A top-level field of a binary protobuf message, for looking into a message without building it.
struct WireField {
    int number = 0;
    /// For a varint.
    std::optional<std::uint64_t> integer;
    /// For a string or a message.
    std::optional<std::string_view> content;
};

/// These take an item off the front. They give nothing at the end, or if the bytes are malformed.
[[nodiscard]] std::optional<std::uint64_t> takeVarint(std::string_view& bytes);
[[nodiscard]] std::optional<WireField> takeField(std::string_view& bytes);
} // namespace graft
