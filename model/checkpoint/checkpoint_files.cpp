#include "model/checkpoint/checkpoint_files.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/platform/files.h"

#include <algorithm>
#include <filesystem>

namespace graft {
namespace {
/// A V1 checkpoint that is not sharded is named by the prefix alone, as any other file might be.
bool endsLikeATable(const std::string& path)
{
    const FileStatus status = statusOf(path);
    if (!status.isFile() || status.size <= std::ssize(tableMagic))
        return false;
    try {
        const HeldFilePtr file = HeldFile::open(path, 0);
        std::string end(std::min<std::size_t>(tableMagic.size(), file->size()), '\0');
        file->read(file->size() - std::ssize(end), end);
        return end == tableMagic;
    } catch (const FileError&) {
        return false;
    }
}
} // namespace

bool isCheckpointSuffix(std::string_view suffix)
{
    std::string form(suffix);
    std::ranges::replace_if(form, [](char letter) { return letter >= '0' && letter <= '9'; }, '0');
    return form == ".index" || form == ".data-00000-of-00000" || form == "-00000-of-00000";
}

std::string shardSuffix(int shard, int count)
{
    return QString::asprintf(".data-%05d-of-%05d", shard, count).toStdString();
}

std::string checkpointPrefixOf(const std::string& path)
{
    const std::string suffix = std::filesystem::path(path).extension();
    const bool isOneOfItsFiles =
        (suffix == ".meta" || isCheckpointSuffix(suffix)) && !statusOf(path + ".index").exists();
    return isOneOfItsFiles ? path.substr(0, path.size() - suffix.size()) : path;
}

std::vector<std::string> checkpointSuffixesAt(const std::string& prefix)
{
    const std::filesystem::path path = prefix;
    const std::string stem = path.filename();
    std::vector<std::string> suffixes;
    if (endsLikeATable(prefix))
        suffixes.emplace_back();
    for (const std::string& name : namesIn(path.parent_path()))
        if (name.starts_with(stem) && isCheckpointSuffix(std::string_view(name).substr(stem.size())))
            suffixes.push_back(name.substr(stem.size()));
    return suffixes;
}

CheckpointFiles holdCheckpoint(const std::string& prefix)
{
    CheckpointFiles files{prefix};
    std::int64_t room = 32 * HeldFile::mostBytesInMemory;
    for (const std::string& suffix : checkpointSuffixesAt(prefix)) {
        try {
            const std::int64_t most = suffix == ".index" ? maxFileBytes : std::min(room, HeldFile::mostBytesInMemory);
            const HeldFilePtr file = HeldFile::open(prefix + suffix, most);
            room -= file->isInMemory() ? file->size() : 0;
            files.bySuffix[suffix] = file;
        } catch (const FileError& error) {
            files.fault = error.what();
        }
    }
    return files;
}
} // namespace graft
