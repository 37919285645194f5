#pragma once
#include <cstdint>
#include <string_view>

namespace graft {
/// The Castagnoli checksum of whatever gave `before`, followed by the bytes.
[[nodiscard]] std::uint32_t crc32c(std::string_view bytes, std::uint32_t before = 0);
/// The form in which checkpoints and events files store a checksum.
[[nodiscard]] std::uint32_t maskedCrc(std::uint32_t crc);
} // namespace graft
