#pragma once
#include "model/base/progress.h"
#include "model/platform/file_status.h"

#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <span>

namespace graft {
class FileDescriptor;
class HeldFile;
using HeldFilePtr = std::shared_ptr<const HeldFile>;

/// A file's content as it was when it was opened. A small file is kept in memory, and a large one is kept open, so
/// renaming, deleting or replacing it does no harm. Once descriptors run short, only the path is kept. Content that
/// is lost all the same, as by an overwrite in place, gives a FileError that says so. Any thread may use it.
class HeldFile {
public:
    static constexpr std::int64_t mostBytesInMemory = 1 << 20;

    /// Throws FileError, also for anything but a regular file.
    [[nodiscard]] static HeldFilePtr open(const std::string& path, std::int64_t mostInMemory = mostBytesInMemory);
    /// `name` is for messages.
    explicit HeldFile(std::string bytes, std::string name = {});

    [[nodiscard]] std::int64_t size() const { return m_size; }

    [[nodiscard]] bool isInMemory() const { return !source(); }

    /// The permissions that it had.
    [[nodiscard]] unsigned mode() const { return m_mode; }

    /// Where it is read from, for messages.
    [[nodiscard]] std::string path() const;

    /// The whole content. Throws FileError unless it isUnchanged().
    [[nodiscard]] std::string bytes() const;
    /// These two read what the file holds now. The caller compares a checksum, or calls requireUnchanged() after.
    void read(std::int64_t offset, std::span<char> into) const;
    void readPieces(std::int64_t offset, std::int64_t size, const std::function<void(std::string_view)>& take) const;

    /// Whether its size and its time of modification are as they were.
    [[nodiscard]] bool isUnchanged() const;
    void requireUnchanged() const;
    /// Whether it is certain that nothing wrote to it, not even a program that puts the time back.
    [[nodiscard]] bool isUntouched() const;
    /// Whether the file at that path is this one, unchanged, or a small one with the same content.
    [[nodiscard]] bool isAt(const std::string& path) const;

    /// From now on reads `copy`, which has the same content, unless that would be a weaker hold.
    void moveTo(const HeldFile& copy) const;

private:
    struct Source {
        std::string path;
        FileStatus status;
        /// It was written so shortly before it was opened that another write might leave its times as they are.
        bool wasFresh = false;
        /// Null if none could be spared.
        std::shared_ptr<const FileDescriptor> descriptor;

        [[nodiscard]] FileStatus statusNow() const;
        [[nodiscard]] bool matches(const FileStatus& now) const;
    };

    [[nodiscard]] std::shared_ptr<const Source> source() const;

    std::string m_bytes;
    std::string m_name;
    std::int64_t m_size;
    unsigned m_mode = 0666;
    mutable std::mutex m_mutex;
    /// Null for content in memory.
    mutable std::shared_ptr<const Source> m_source;
};

/// The files of a SavedModel's folder, except the graph's file, `fingerprint.pb` and the checkpoint.
struct FolderFiles {
    /// By relative path, such as `assets/vocab.txt`.
    std::map<std::string, HeldFilePtr> byPath;
    /// The paths that byPath had on opening, by which a save in place knows what was removed.
    std::set<std::string> openedPaths = {};
    std::set<std::string> emptyFolders = {};
    /// What the folder had and byPath lacks, each with the reason.
    std::vector<std::string> notHeld = {};
    /// The hidden files and the links out of the folder, which are not the model's and never go along.
    std::vector<std::string> withheld = {};

    /// The folders that these files, or a copy of this list, were saved to. Saving there again is saving in place.
    struct SavedTo {
        std::mutex mutex;
        std::set<std::string> folders;
    };

    std::shared_ptr<SavedTo> savedTo = std::make_shared<SavedTo>();
};
} // namespace graft
