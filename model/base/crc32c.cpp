#include "model/base/crc32c.h"

#include <array>
#include <bit>
#include <cstring>

namespace graft {
namespace {
constexpr std::array<std::uint32_t, 256> crcOfByte = [] {
    std::array<std::uint32_t, 256> table{};
    for (std::uint32_t byte = 0; byte < table.size(); ++byte) {
        table[byte] = byte;
        for (int bit = 0; bit < 8; ++bit)
            table[byte] = (table[byte] >> 1) ^ ((table[byte] & 1) != 0 ? 0x82f63b78 : 0);
    }
    return table;
}();

#ifdef __x86_64__
/// Consumes all whole words. Some twenty times as fast as the table, which would dominate freezing.
[[gnu::target("sse4.2")]] std::uint32_t crcOfWords(std::string_view& bytes, std::uint32_t state)
{
    const char* next = bytes.data();
    std::uint64_t wide = state;
    for (std::size_t words = bytes.size() / 8; words > 0; --words, next += 8) {
        std::uint64_t word = 0;
        std::memcpy(&word, next, 8);
        wide = __builtin_ia32_crc32di(wide, word);
    }
    bytes.remove_prefix(next - bytes.data());
    return static_cast<std::uint32_t>(wide);
}
#endif
} // namespace

std::uint32_t crc32c(std::string_view bytes, std::uint32_t before)
{
    std::uint32_t state = ~before;
#ifdef __x86_64__
    if (__builtin_cpu_supports("sse4.2"))
        state = crcOfWords(bytes, state);
#endif
    for (const unsigned char byte : bytes)
        state = crcOfByte[(state ^ byte) & 0xff] ^ (state >> 8);
    return ~state;
}

std::uint32_t maskedCrc(std::uint32_t crc)
{
    return std::rotr(crc, 15) + 0xa282ead8;
}
} // namespace graft
