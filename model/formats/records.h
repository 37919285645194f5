#pragma once
#include <optional>
#include <string_view>

namespace graft {
/// One record of a TFRecord file: a length, the content, and a checksum after each.
struct Record {
    std::string_view content;
    /// With the length and the checksums.
    std::string_view whole;

    /// Whether the content has its checksum.
    [[nodiscard]] bool isIntact() const;
};

/// Whether the bytes start with a record's length and the checksum of that.
[[nodiscard]] bool startsWithRecord(std::string_view bytes);

/// Takes the first record off the bytes. Nothing if they start with none, or with one that is cut short.
[[nodiscard]] std::optional<Record> takeRecord(std::string_view& bytes);

/// What a record takes beyond its content.
constexpr std::size_t recordFrameBytes = 16;
} // namespace graft
