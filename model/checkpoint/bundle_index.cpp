#include "model/checkpoint/bundle_index.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/io/files.h"
#include "model/io/wire.h"

#include <leveldb/env.h>
#include <leveldb/options.h>
#include <leveldb/table.h>

#include <memory>

namespace graft {
namespace {
class TableInMemory : public leveldb::RandomAccessFile {
public:
    explicit TableInMemory(std::string_view bytes) : m_bytes(bytes) {}

    leveldb::Status Read(std::uint64_t offset, std::size_t size, leveldb::Slice* result,
                         char* /*scratch*/) const override
    {
        if (offset > m_bytes.size() || size > m_bytes.size() - offset)
            return leveldb::Status::Corruption("a block lies past the end");
        *result = {m_bytes.data() + offset, size};
        return leveldb::Status::OK();
    }

private:
    std::string_view m_bytes;
};

/// The footer has no checksum, and LevelDB allocates whatever size it states.
bool hasSaneFooter(std::string_view bytes)
{
    constexpr std::size_t footerSize = 48;
    if (bytes.size() < footerSize)
        return false;
    std::string_view footer = bytes.substr(bytes.size() - footerSize);
    for (int number = 0; number < 4; ++number)
        if (takeVarint(footer).value_or(UINT64_MAX) > bytes.size())
            return false;
    return true;
}
} // namespace

std::map<std::string, std::string> readBundleIndex(const std::string& path)
{
    const std::string bytes = readFile(path);
    const auto damaged = [&] { return FileError(cat(path, " is damaged, or is not a checkpoint's index")); };
    TableInMemory file(bytes);
    leveldb::Options options;
    options.paranoid_checks = true;
    leveldb::Table* opened = nullptr;
    if (!hasSaneFooter(bytes) || !leveldb::Table::Open(options, &file, bytes.size(), &opened).ok())
        throw damaged();
    const std::unique_ptr<leveldb::Table> table(opened);
    leveldb::ReadOptions reading;
    reading.verify_checksums = true;
    const std::unique_ptr<leveldb::Iterator> entry(table->NewIterator(reading));
    std::map<std::string, std::string> entries;
    for (entry->SeekToFirst(); entry->Valid(); entry->Next())
        entries.emplace_hint(entries.end(), entry->key().ToString(), entry->value().ToString());
    if (!entry->status().ok())
        throw damaged();
    return entries;
}
} // namespace graft
