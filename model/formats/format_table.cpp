#include "model/formats/format_table.h"

#include "model/base/text.h"
#include "model/proto/arena.h"
#include "model/proto/containers.pb.h"

namespace graft {
namespace {
template <typename Message>
std::shared_ptr<google::protobuf::Message> emptyMessageOf()
{
    return makeOnArena<Message>();
}

std::string asAlternatives(const std::vector<std::string>& items)
{
    return cat(join(std::span(items).first(items.size() - 1), ", "), " or ", items.back());
}
} // namespace

const std::vector<FormatEntry>& formatTable()
{
    static const std::vector<FormatEntry> table{
        {.container = Container::GraphDef,
         .key = "graphdef",
         .name = "GraphDef",
         .suffixes = {"pb", "graphdef"},
         .textSuffix = "pbtxt",
         .emptyMessage = emptyMessageOf<tf::GraphDef>},
        {.container = Container::MetaGraph,
         .key = "metagraph",
         .name = "MetaGraphDef",
         .suffixes = {"meta"},
         .emptyMessage = emptyMessageOf<tf::MetaGraphDef>},
        {.container = Container::SavedModel,
         .key = "savedmodel",
         .name = "SavedModel",
         .emptyMessage = emptyMessageOf<tf::SavedModel>,
         .isFolder = true,
         .holdsSeveralGraphs = true},
        {.container = Container::Events,
         .key = "events",
         .name = "TensorBoard events file",
         .holdsSeveralGraphs = true},
        {.container = Container::Tfjs, .key = "tfjs", .name = "TensorFlow.js model", .suffixes = {"json"}},
    };
    return table;
}

const FormatEntry& formatEntry(Container container)
{
    return formatTable()[static_cast<std::size_t>(container)];
}

const FormatEntry* formatWithKey(std::string_view key)
{
    const auto found = std::ranges::find(formatTable(), key, &FormatEntry::key);
    return found == formatTable().end() ? nullptr : &*found;
}

std::string describeFormat(FileFormat format)
{
    return cat(format.encoding == Encoding::Text ? "text " : "", formatEntry(format.container).name,
               format.gzipped ? ", gzipped" : "");
}

std::string writableFormatKeys()
{
    std::vector<std::string> keys;
    for (const FormatEntry& entry : formatTable())
        if (entry.isWritable())
            keys.push_back(entry.key);
    return asAlternatives(keys);
}

std::string writableSuffixes()
{
    std::vector<std::string> suffixes;
    for (const FormatEntry& entry : formatTable()) {
        for (const std::string& suffix : entry.suffixes)
            suffixes.push_back('.' + suffix);
        if (!entry.textSuffix.empty())
            suffixes.push_back('.' + entry.textSuffix);
    }
    return asAlternatives(suffixes);
}
} // namespace graft
