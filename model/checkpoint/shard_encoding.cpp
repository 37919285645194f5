// Numbers are stored raw. Strings are stored as all their lengths, a checksum of those, and all their contents. In
// both that checksum and the one of the whole, a length counts as four bytes, though it is stored as a varint.
#include "model/checkpoint/shard_encoding.h"

#include "model/base/crc32c.h"
#include "model/base/error.h"
#include "model/platform/files.h"
#include "model/proto/wire.h"
#include "model/values/elements.h"

namespace graft {
namespace {
std::string lowBytesFirst(std::uint64_t number, int size)
{
    std::string bytes;
    for (; std::ssize(bytes) < size; number >>= 8)
        bytes += static_cast<char>(number);
    return bytes;
}

void requireStorableSize(std::int64_t size)
{
    if (size > maxFileBytes)
        throw Refusal("the value takes over 2 GiB, which is more than Graft can store in one piece");
}

ShardBytes packStoredStrings(const Elements& strings)
{
    std::string bytes;
    std::uint32_t crc = 0;
    std::int64_t total = 0;
    for (std::int64_t at = 0; at < strings.size(); ++at) {
        std::size_t length = strings.string(at).size();
        total += static_cast<std::int64_t>(length) + 1;
        requireStorableSize(total);
        crc = crc32c(lowBytesFirst(length, 4), crc);
        for (; length >= 0x80; length >>= 7)
            bytes += static_cast<char>(length | 0x80);
        bytes += static_cast<char>(length);
    }
    const std::size_t lengthsEnd = bytes.size();
    bytes += lowBytesFirst(maskedCrc(crc), 4);
    for (std::int64_t at = 0; at < strings.size(); ++at)
        bytes += strings.string(at);
    crc = crc32c(std::string_view(bytes).substr(lengthsEnd), crc);
    return {std::move(bytes), maskedCrc(crc)};
}
} // namespace

ShardBytes shardBytesOf(const tf::TensorProto& tensor)
{
    const Elements elements(tensor);
    if (elements.kind() == ElementKind::String)
        return packStoredStrings(elements);
    const int width = elementSize(tensor.dtype());
    const int parts = elements.kind() == ElementKind::Complex ? 2 : 1;
    requireStorableSize(elements.size() * width);
    std::string bytes = tensor.tensor_content();
    bytes.reserve(elements.size() * width);
    for (std::int64_t at = std::ssize(bytes) / width; at < elements.size(); ++at)
        for (int part = 0; part < parts; ++part)
            bytes += lowBytesFirst(elements.bits(at, part), width / parts);
    const std::uint32_t checksum = maskedCrc(crc32c(bytes));
    return {std::move(bytes), checksum};
}

std::optional<std::uint32_t> unpackStoredStrings(std::string_view bytes, std::int64_t count, tf::TensorProto& tensor)
{
    std::vector<std::uint32_t> lengths;
    for (std::uint64_t total = 0; std::ssize(lengths) < count;) {
        const std::optional<std::uint64_t> length = takeVarint(bytes);
        if (!length || *length > bytes.size() || total + *length > bytes.size())
            return std::nullopt;
        total += lengths.emplace_back(*length);
    }
    if (bytes.size() < 4)
        return std::nullopt;
    std::uint32_t crc = 0;
    std::string_view contents = bytes.substr(4);
    for (const std::uint32_t length : lengths) {
        crc = crc32c(lowBytesFirst(length, 4), crc);
        if (length > contents.size())
            return std::nullopt;
        tensor.add_string_val(contents.data(), length);
        contents.remove_prefix(length);
    }
    return maskedCrc(crc32c(bytes, crc));
}
} // namespace graft
