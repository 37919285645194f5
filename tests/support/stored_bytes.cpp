#include "tests/support/stored_bytes.h"

#include "model/base/crc32c.h"

#include <QtEndian>

#include <leveldb/env.h>
#include <leveldb/table_builder.h>

namespace graft::test {
namespace {
std::string withChecksum(const std::string& bytes)
{
    std::string stored(4, '\0');
    qToLittleEndian(maskedCrc(crc32c(bytes)), stored.data());
    return bytes + stored;
}

struct WrittenBytes : leveldb::WritableFile {
    leveldb::Status Append(const leveldb::Slice& data) override
    {
        bytes.append(data.data(), data.size());
        return {};
    }

    leveldb::Status Close() override { return {}; }

    leveldb::Status Flush() override { return {}; }

    leveldb::Status Sync() override { return {}; }

    std::string bytes;
};
} // namespace

std::string recordOf(const std::string& content)
{
    std::string length(8, '\0');
    qToLittleEndian<quint64>(content.size(), length.data());
    return withChecksum(length) + withChecksum(content);
}

std::string tableOf(const std::map<std::string, std::string>& entries)
{
    leveldb::Options options;
    options.compression = leveldb::kNoCompression;
    WrittenBytes file;
    leveldb::TableBuilder table(options, &file);
    for (const auto& [key, value] : entries)
        table.Add(key, value);
    return table.Finish().ok() ? file.bytes : std::string();
}
} // namespace graft::test
