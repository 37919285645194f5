#include "model/checkpoint/bundle_index.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/proto/wire.h"

#include <leveldb/env.h>
#include <leveldb/options.h>
#include <leveldb/table.h>
#include <leveldb/table_builder.h>

#include <memory>

namespace graft {
namespace {
/// No real index grows this much through Snappy, or through the prefixes that its keys share.
constexpr std::size_t mostIndexGrowth = 64;

/// LevelDB trusts whatever has the right checksum, so the checks of its reads are made here.
class TableInMemory : public leveldb::RandomAccessFile {
public:
    explicit TableInMemory(std::string_view bytes) : m_bytes(bytes), m_allowance(2 * bytes.size()) {}

    leveldb::Status Read(std::uint64_t offset, std::size_t size, leveldb::Slice* result,
                         char* /*scratch*/) const override
    {
        // LevelDB adds this to a block's stated size, which can wrap around.
        constexpr std::size_t trailerSize = 5;
        if (size < trailerSize || size > m_allowance || offset > m_bytes.size() || size > m_bytes.size() - offset)
            return leveldb::Status::Corruption("a block lies past the end, or on others");
        m_allowance -= size;
        *result = {m_bytes.data() + offset, size};
        std::string_view block = m_bytes.substr(offset, size);
        const bool isPacked = block[size - trailerSize] == leveldb::kSnappyCompression;
        return isPacked && takeVarint(block) > mostIndexGrowth * m_bytes.size()
                   ? leveldb::Status::Corruption("a block unpacks to too much")
                   : leveldb::Status::OK();
    }

private:
    std::string_view m_bytes;
    mutable std::size_t m_allowance;
};

class TableOutput : public leveldb::WritableFile {
public:
    explicit TableOutput(std::string& bytes) : m_bytes(bytes) {}

    leveldb::Status Append(const leveldb::Slice& data) override
    {
        m_bytes.append(data.data(), data.size());
        return {};
    }

    leveldb::Status Close() override { return {}; }

    leveldb::Status Flush() override { return {}; }

    leveldb::Status Sync() override { return {}; }

private:
    std::string& m_bytes;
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

std::map<std::string, std::string> parseBundleIndex(std::string_view bytes, const std::string& path)
{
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
    std::size_t size = 0;
    try {
        for (entry->SeekToFirst(); entry->Valid(); entry->Next()) {
            size += entry->key().size() + entry->value().size();
            if (size > mostIndexGrowth * bytes.size())
                throw damaged();
            entries.emplace_hint(entries.end(), entry->key().ToString(), entry->value().ToString());
        }
    } catch (const std::bad_alloc&) {
        // LevelDB reserves a block's stated size before it reads.
        throw damaged();
    }
    if (!entry->status().ok())
        throw damaged();
    return entries;
}

std::string printBundleIndex(const std::map<std::string, std::string>& entries)
{
    std::string bytes;
    TableOutput output(bytes);
    leveldb::Options options;
    options.compression = leveldb::kNoCompression;
    leveldb::TableBuilder table(options, &output);
    for (const auto& [key, value] : entries)
        table.Add(key, value);
    table.Finish();
    return bytes;
}
} // namespace graft
