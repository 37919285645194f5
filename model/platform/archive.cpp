#include "model/platform/archive.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/platform/files.h"

#include <QScopeGuard>

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <clocale>
#include <filesystem>

namespace graft {
namespace {
using ArchiveHandle = std::unique_ptr<archive, int (*)(archive*)>;

constexpr int mostArchiveMembers = 100'000;
/// Weights hardly shrink at all, and graphs some twenty times. Small archives may grow as they like.
constexpr std::int64_t mostArchiveGrowth = 200;
constexpr std::int64_t smallUnpackedSize = 64 << 20;

ArchiveHandle archiveReaderOf(std::string_view bytes)
{
    ArchiveHandle reader(archive_read_new(), archive_read_free);
    archive_read_support_format_tar(reader.get());
    archive_read_support_format_zip(reader.get());
    if (bytes.starts_with("\x1f\x8b"))
        archive_read_support_filter_gzip(reader.get());
    if (archive_read_open_memory(reader.get(), bytes.data(), bytes.size()) != ARCHIVE_OK)
        reader.reset();
    return reader;
}

Error damagedArchive(archive* reader)
{
    const char* cause = reader ? archive_error_string(reader) : nullptr;
    return Error(cat("the archive is damaged, cut short or encrypted", cause ? cat(" (", trimmed(cause), ')') : ""));
}

std::string memberPath(const char* stored)
{
    if (!stored)
        throw Error("a name in the archive cannot be decoded");
    const std::string path = std::filesystem::path(stored).relative_path().lexically_normal();
    if (!staysInsideFolder(path))
        throw Error(cat("the archive's member ", stored, " would lie outside its folder"));
    return path;
}

/// Each member has a header, maybe another for a long name, and padding.
std::int64_t mostPackedSize(const ArchiveMembers& members)
{
    std::int64_t size = 1024;
    for (const auto& [path, file] : members)
        size += file->size() + std::ssize(path) + 2048;
    return size;
}

/// Takes what it reads from `room`.
std::string readMember(archive* reader, std::int64_t statedSize, std::int64_t& room, const Progress& progress)
{
    const auto requireRoom = [&](std::int64_t size) {
        if (size > room)
            throw Error(cat("unpacked, the archive is over 2 GiB, or over ", mostArchiveGrowth,
                            " times its size (unpack it, and open the folder)"));
    };
    requireRoom(statedSize);
    std::string content;
    content.reserve(std::max<std::int64_t>(statedSize, 0));
    std::array<char, 1 << 14> piece{};
    while (const la_ssize_t size = archive_read_data(reader, piece.data(), piece.size())) {
        progress.throwIfCancelled();
        if (size < 0)
            throw damagedArchive(reader);
        requireRoom(size);
        room -= size;
        content.append(piece.data(), size);
    }
    return content;
}
} // namespace

std::optional<std::string> Archive::realPath(const std::string& path) const
{
    constexpr int mostLinks = 40;
    std::vector<std::string> pending = split(path, '/');
    std::ranges::reverse(pending);
    std::filesystem::path real;
    for (int followed = 0; !pending.empty();) {
        const std::string part = std::move(pending.back());
        pending.pop_back();
        if (part == ".." && real.empty())
            return std::nullopt;
        if (part.empty() || part == ".")
            continue;
        real = part == ".." ? real.parent_path() : real / part;
        const auto link = links.find(real);
        if (link == links.end())
            continue;
        if (++followed > mostLinks || link->second.starts_with('/'))
            return std::nullopt;
        real = real.parent_path();
        std::ranges::reverse_copy(split(link->second, '/'), std::back_inserter(pending));
    }
    return real;
}

HeldFilePtr Archive::fileAt(const std::string& path) const
{
    const auto found = files.find(realPath(path).value_or(""));
    return found == files.end() ? nullptr : found->second;
}

std::vector<std::string> Archive::pathsBelow(const std::string& folder) const
{
    std::vector<std::string> paths;
    std::size_t visits = 0;
    // Each folder as it is reached, and as it is stored.
    for (std::vector<std::pair<std::string, std::string>> pending{{folder, folder}}; !pending.empty();) {
        const auto [reached, stored] = std::move(pending.back());
        pending.pop_back();
        for (auto file = files.lower_bound(stored); file != files.end() && file->first.starts_with(stored); ++file)
            paths.push_back(reached + file->first.substr(stored.size()));
        for (auto link = links.lower_bound(stored); link != links.end() && link->first.starts_with(stored); ++link) {
            const std::string path = reached + link->first.substr(stored.size());
            const std::optional<std::string> real = realPath(path);
            if (!real || files.contains(*real))
                paths.push_back(path);
            else if (!real->empty() && !link->first.starts_with(*real + '/'))
                pending.emplace_back(path + '/', *real + '/');
            ++visits;
        }
        if (paths.size() + visits > std::size_t{2} * mostArchiveMembers)
            throw Error("the archive's links lead to too many files (unpack it, and open the folder)");
    }
    return paths;
}

bool startsLikeArchive(std::string_view bytes)
{
    constexpr std::size_t tarMagicOffset = 257;
    if (bytes.starts_with("PK\x03\x04"))
        return true;
    if (!bytes.starts_with("\x1f\x8b") && !bytes.substr(std::min(bytes.size(), tarMagicOffset)).starts_with("ustar"))
        return false;
    const ArchiveHandle reader = archiveReaderOf(bytes);
    archive_entry* entry = nullptr;
    const int status = reader ? archive_read_next_header(reader.get(), &entry) : ARCHIVE_FATAL;
    return (status == ARCHIVE_OK || status == ARCHIVE_WARN) &&
           (archive_format(reader.get()) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR;
}

Archive unpackArchive(std::string_view bytes, const std::string& path, const Progress& progress)
{
    // libarchive converts names to the thread's locale, and drops one that the locale cannot spell.
    const locale_t utf8 = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    const auto restoreLocale = qScopeGuard([utf8, before = ::uselocale(utf8)] {
        ::uselocale(before);
        if (utf8)
            ::freelocale(utf8);
    });
    const ArchiveHandle reader = archiveReaderOf(bytes);
    Archive unpacked;
    ArchiveMembers& members = unpacked.files;
    std::int64_t room =
        std::clamp<std::int64_t>(mostArchiveGrowth * std::ssize(bytes), smallUnpackedSize, maxFileBytes);
    for (int count = 0; count <= mostArchiveMembers; ++count) {
        archive_entry* entry = nullptr;
        const int status = reader ? archive_read_next_header(reader.get(), &entry) : ARCHIVE_FATAL;
        if (status == ARCHIVE_EOF)
            return unpacked;
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
            throw damagedArchive(reader.get());
        std::string content = readMember(reader.get(), archive_entry_size(entry), room, progress);
        const char* linked = archive_entry_hardlink(entry);
        const char* target = archive_entry_symlink(entry);
        if (!linked && !target && archive_entry_filetype(entry) != AE_IFREG)
            continue;
        const char* stored = archive_entry_pathname(entry);
        const std::string name = memberPath(stored ? stored : archive_entry_pathname_utf8(entry));
        if (target && !linked)
            unpacked.links[name] = target;
        else if (!linked)
            members[name] = std::make_shared<const HeldFile>(std::move(content), cat(path, '/', name));
        else if (const auto original = members.find(memberPath(linked)); original != members.end())
            members[name] = original->second;
    }
    throw Error(
        cat("the archive has over ", withCommas(mostArchiveMembers), " members (unpack it, and open the folder)"));
}

bool fitsAnArchive(const ArchiveMembers& members)
{
    return std::ssize(members) <= mostArchiveMembers && mostPackedSize(members) <= maxFileBytes;
}

std::string packArchive(const ArchiveMembers& members, const Progress& progress)
{
    std::string bytes;
    bytes.reserve(mostPackedSize(members));
    const ArchiveHandle writer(archive_write_new(), archive_write_free);
    const auto require = [](bool succeeded) {
        if (!succeeded)
            throw FileError("cannot pack the model's files into an archive");
    };
    const auto append = [](archive*, void* to, const void* piece, std::size_t size) {
        static_cast<std::string*>(to)->append(static_cast<const char*>(piece), size);
        return static_cast<la_ssize_t>(size);
    };
    // GNU's format takes names of any length and encoding.
    archive_write_set_format_gnutar(writer.get());
    archive_write_set_bytes_per_block(writer.get(), 0);
    require(archive_write_open(writer.get(), &bytes, nullptr, append, nullptr) == ARCHIVE_OK);
    for (const auto& [path, file] : members) {
        const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(), archive_entry_free);
        archive_entry_set_pathname(entry.get(), path.c_str());
        archive_entry_set_mode(entry.get(), AE_IFREG | 0644);
        archive_entry_set_size(entry.get(), file->size());
        require(archive_write_header(writer.get(), entry.get()) >= ARCHIVE_WARN);
        file->readPieces(0, file->size(), [&](std::string_view piece) {
            progress.throwIfCancelled();
            require(archive_write_data(writer.get(), piece.data(), piece.size()) == std::ssize(piece));
        });
        file->requireUnchanged();
    }
    require(archive_write_close(writer.get()) == ARCHIVE_OK);
    return bytes;
}
} // namespace graft
