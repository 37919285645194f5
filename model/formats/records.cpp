#include "model/formats/records.h"

#include "model/base/crc32c.h"

#include <QtEndian>

namespace graft {
namespace {
constexpr std::size_t recordLengthBytes = 8;
constexpr std::size_t recordHeadBytes = 12;

bool isFollowedByItsChecksum(std::string_view bytes, std::size_t size)
{
    return maskedCrc(crc32c(bytes.substr(0, size))) == qFromLittleEndian<quint32>(bytes.substr(size).data());
}
} // namespace

bool Record::isIntact() const
{
    return isFollowedByItsChecksum(whole.substr(recordHeadBytes), content.size());
}

bool startsWithRecord(std::string_view bytes)
{
    return bytes.size() >= recordHeadBytes && isFollowedByItsChecksum(bytes, recordLengthBytes);
}

std::optional<Record> takeRecord(std::string_view& bytes)
{
    if (bytes.size() < recordFrameBytes || !startsWithRecord(bytes))
        return std::nullopt;
    const auto size = qFromLittleEndian<quint64>(bytes.substr(0, recordLengthBytes).data());
    if (size > bytes.size() - recordFrameBytes)
        return std::nullopt;
    const Record record{bytes.substr(recordHeadBytes, size), bytes.substr(0, size + recordFrameBytes)};
    bytes.remove_prefix(record.whole.size());
    return record;
}
} // namespace graft
