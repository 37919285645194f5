#pragma once
#include "model/checkpoint/bundle.h"

namespace graft {
/// The values of a model's variables and tables by checkpoint key: each a place in a held checkpoint, or an edited
/// tensor. A copy shares the data.
class StoredValues {
public:
    /// A value is an entry of a bundle, maybe under another key. An edited one has a bundle to itself.
    struct Source {
        std::shared_ptr<const Bundle> bundle;
        std::string key;
        bool operator==(const Source&) const = default;
    };

    /// Null if there is no checkpoint. One that is damaged, incomplete or of the V1 format has a fault().
    [[nodiscard]] static std::shared_ptr<const StoredValues> open(const std::string& prefix);
    [[nodiscard]] static std::shared_ptr<const StoredValues> open(CheckpointFiles files);
    /// For what a user names, which may also be one of the checkpoint's files. Throws FileError if there is none.
    [[nodiscard]] static std::shared_ptr<const StoredValues> openNamed(const std::string& path);

    /// Why some or all of the values could not be read on opening. Reading those throws.
    [[nodiscard]] const std::string& fault() const { return m_fault; }

    /// Whether the fault is such that not even the keys are known.
    [[nodiscard]] bool isUnreadable() const { return !m_fault.empty() && m_sources.empty(); }

    [[nodiscard]] bool contains(const std::string& key) const { return m_sources.contains(key); }

    /// Sorted, and without those of the parts of partitioned values.
    [[nodiscard]] std::vector<std::string> keys() const;
    /// Reads no data. Empty if the key is missing or its entry damaged.
    [[nodiscard]] std::optional<std::pair<DType, Dims>> typeOf(const std::string& key) const;
    /// These are as Bundle's.
    [[nodiscard]] std::int64_t byteSize(const StoredName& name) const;
    [[nodiscard]] tf::TensorProto read(const StoredName& name, const Progress& progress = {}) const;

    /// Takes any encoding. Throws a Refusal for a tensor that is malformed or too large.
    void set(const std::string& key, const std::shared_ptr<const tf::TensorProto>& tensor);
    /// Reads no data. Throws an Error if `from` lacks the key.
    void copy(const std::string& key, const StoredValues& from, const std::string& fromKey);
    void keepOnly(const std::set<std::string>& keys);

    [[nodiscard]] bool isAsOpened() const { return m_isAsOpened; }

    /// Whether a value that remains was set or copied.
    [[nodiscard]] bool hasEdits() const;
    /// These values, and those that keepOnly removed from the checkpoint that was opened.
    [[nodiscard]] StoredValues untrimmed() const;

    [[nodiscard]] const std::map<std::string, Source>& sources() const { return m_sources; }

    /// What was opened. Null if these values were built from nothing.
    [[nodiscard]] const CheckpointFiles* openedFiles() const;
    /// Also null if its index could not be read.
    [[nodiscard]] const Bundle* openedBundle() const;

    /// Notes that a save wrote this index for these values, or for another state in their history of edits.
    void noteSaved(std::string_view index) const;
    /// Whether the checkpoint with this index is the one that was opened, or one that was noted as saved.
    [[nodiscard]] bool isOwnIndex(std::string_view index) const;

private:
    /// What all states in a history of edits share.
    struct History {
        std::optional<CheckpointFiles> files;
        std::shared_ptr<const Bundle> bundle;
        std::mutex mutex;
        std::set<std::size_t> indexHashes;
    };

    [[nodiscard]] const Source& sourceOf(const std::string& key) const;
    void put(const std::string& key, Source source);

    std::shared_ptr<History> m_history = std::make_shared<History>();
    std::map<std::string, Source> m_sources;
    std::string m_fault;
    bool m_isAsOpened = true;
};
} // namespace graft
