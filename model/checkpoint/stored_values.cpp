#include "model/checkpoint/stored_values.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/proto/containers.pb.h"

#include <algorithm>

namespace graft {
std::shared_ptr<const StoredValues> StoredValues::open(const std::string& prefix)
{
    return open(holdCheckpoint(prefix));
}

std::shared_ptr<const StoredValues> StoredValues::open(CheckpointFiles files)
{
    if (files.bySuffix.empty() && files.fault.empty())
        return nullptr;
    const auto values = std::make_shared<StoredValues>();
    History& history = *values->m_history;
    history.files = files;
    try {
        if (const auto index = files.bySuffix.find(".index"); index != files.bySuffix.end())
            values->noteSaved(index->second->bytes());
        history.bundle = std::make_shared<const Bundle>(std::move(files));
    } catch (const Error& error) {
        values->m_fault = error.what();
        return values;
    }
    for (const std::string& key : history.bundle->entryKeys()) {
        if (values->m_fault.empty())
            values->m_fault = history.bundle->faultOf(key);
        if (!key.starts_with('\0'))
            values->m_sources.emplace_hint(values->m_sources.end(), key, Source{history.bundle, key});
    }
    return values;
}

std::shared_ptr<const StoredValues> StoredValues::openNamed(const std::string& path)
{
    std::shared_ptr<const StoredValues> values = open(path);
    if (!values && statusOf(path).isFile())
        values = open(path.substr(0, path.rfind('.')));
    if (!values)
        throw FileError(cat("cannot read the checkpoint: there is no ", path, ".index"));
    return values;
}

std::vector<std::string> StoredValues::keys() const
{
    std::vector<std::string> keys;
    keys.reserve(m_sources.size());
    for (const auto& [key, source] : m_sources)
        keys.push_back(key);
    return keys;
}

const StoredValues::Source& StoredValues::sourceOf(const std::string& key) const
{
    if (const auto found = m_sources.find(key); found != m_sources.end())
        return found->second;
    if (!m_fault.empty() && !openedBundle())
        throw FileError(m_fault);
    throw Refusal(cat("the checkpoint ", openedFiles() ? openedFiles()->prefix + ' ' : "", "lacks ", key));
}

std::optional<std::pair<DType, Dims>> StoredValues::typeOf(const std::string& key) const
{
    if (!contains(key))
        return std::nullopt;
    try {
        const Source& source = sourceOf(key);
        const tf::BundleEntryProto entry = source.bundle->entry(source.key);
        return std::pair(entry.dtype(), *shapeFromProto(entry.shape()));
    } catch (const FileError&) {
        return std::nullopt;
    }
}

std::int64_t StoredValues::byteSize(const StoredName& name) const
{
    const Source& source = sourceOf(name.key);
    return source.bundle->byteSize({source.key, name.slice});
}

tf::TensorProto StoredValues::read(const StoredName& name, const Progress& progress) const
{
    const Source& source = sourceOf(name.key);
    return source.bundle->read({source.key, name.slice}, progress);
}

void StoredValues::put(const std::string& key, Source source)
{
    if (key.empty() || key.starts_with('\0'))
        throw Refusal("a checkpoint's key cannot be empty or start with a zero byte");
    Source& place = m_sources[key];
    m_isAsOpened = m_isAsOpened && place == source;
    place = std::move(source);
}

void StoredValues::set(const std::string& key, const std::shared_ptr<const tf::TensorProto>& tensor)
{
    put(key, {std::make_shared<const Bundle>(key, *tensor), key});
}

void StoredValues::copy(const std::string& key, const StoredValues& from, const std::string& fromKey)
{
    put(key, from.sourceOf(fromKey));
    if (m_fault.empty())
        m_fault = from.m_fault;
}

void StoredValues::keepOnly(const std::set<std::string>& keys)
{
    if (std::erase_if(m_sources, [&](const auto& source) { return !keys.contains(source.first); }) > 0)
        m_isAsOpened = false;
}

bool StoredValues::hasEdits() const
{
    return std::ranges::any_of(m_sources, [&](const auto& each) {
        return each.second.bundle != m_history->bundle || each.second.key != each.first;
    });
}

StoredValues StoredValues::untrimmed() const
{
    StoredValues whole = *this;
    if (const auto& bundle = m_history->bundle)
        for (const std::string& key : bundle->entryKeys())
            if (!key.starts_with('\0'))
                whole.m_sources.try_emplace(key, Source{bundle, key});
    whole.m_isAsOpened = !hasEdits();
    return whole;
}

const CheckpointFiles* StoredValues::openedFiles() const
{
    return m_history->files ? &*m_history->files : nullptr;
}

const Bundle* StoredValues::openedBundle() const
{
    return m_history->bundle.get();
}

void StoredValues::noteSaved(std::string_view index) const
{
    const std::scoped_lock lock(m_history->mutex);
    m_history->indexHashes.insert(std::hash<std::string_view>()(index));
}

bool StoredValues::isOwnIndex(std::string_view index) const
{
    const std::scoped_lock lock(m_history->mutex);
    return m_history->indexHashes.contains(std::hash<std::string_view>()(index));
}
} // namespace graft
