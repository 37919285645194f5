#include "model/base/crc32c.h"

#include <isa-l/crc.h>

#include <algorithm>
#include <bit>

namespace graft {
std::uint32_t crc32c(std::string_view bytes, std::uint32_t before)
{
    // ISA-L takes an int for the size, and leaves the two inversions to its caller.
    constexpr std::size_t longestPiece = 1 << 30;
    std::uint32_t state = ~before;
    while (!bytes.empty()) {
        const std::size_t size = std::min(bytes.size(), longestPiece);
        state = crc32_iscsi(reinterpret_cast<unsigned char*>(const_cast<char*>(bytes.data())), static_cast<int>(size),
                            state);
        bytes.remove_prefix(size);
    }
    return ~state;
}

std::uint32_t maskedCrc(std::uint32_t crc)
{
    return std::rotr(crc, 15) + 0xa282ead8;
}
} // namespace graft
