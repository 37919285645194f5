#include "model/formats/events.h"

#include "model/base/crc32c.h"
#include "model/base/error.h"
#include "model/base/text.h"
#include "model/proto/containers.pb.h"
#include "model/proto/wire.h"
#include "model/values/dtype.h"

#include <QtEndian>

namespace graft {
namespace {
constexpr std::size_t recordLengthBytes = 8;
constexpr std::size_t recordChecksumBytes = 4;
constexpr std::size_t recordHeadBytes = recordLengthBytes + recordChecksumBytes;

bool isFollowedByItsChecksum(std::string_view bytes, std::size_t size)
{
    return maskedCrc(crc32c(bytes.substr(0, size))) == qFromLittleEndian<quint32>(bytes.substr(size).data());
}

std::optional<LoggedGraph> graphInEvent(std::string_view event, std::size_t ordinal)
{
    std::optional<LoggedGraph> graph;
    std::int64_t step = 0;
    while (const std::optional<WireField> field = takeField(event)) {
        const bool isMetaGraph = field->number == tf::Event::kMetaGraphDefFieldNumber;
        if (field->number == tf::Event::kStepFieldNumber)
            step = static_cast<std::int64_t>(field->integer.value_or(0));
        else if ((isMetaGraph || field->number == tf::Event::kGraphDefFieldNumber) &&
                 !field->content.value_or("").empty())
            graph = LoggedGraph{*field->content, isMetaGraph};
    }
    if (graph)
        graph->label = cat(ordinal, ": ", graph->isMetaGraph ? "MetaGraphDef" : "GraphDef", " at step ", step);
    return graph;
}
} // namespace

bool startsWithRecord(std::string_view bytes)
{
    return bytes.size() >= recordHeadBytes && isFollowedByItsChecksum(bytes, recordLengthBytes);
}

std::vector<LoggedGraph> loggedGraphs(std::string_view bytes, const Progress& progress)
{
    std::vector<LoggedGraph> graphs;
    std::string_view rest = bytes;
    while (rest.size() >= recordHeadBytes + recordChecksumBytes) {
        progress.throwIfCancelled();
        if (!startsWithRecord(rest)) {
            // A crash can leave zeros where the file had already grown.
            if (rest.find_first_not_of('\0') == std::string_view::npos)
                break;
            throw Error(cat("the events file is damaged at byte ", bytes.size() - rest.size()));
        }
        const auto size = qFromLittleEndian<quint64>(rest.data());
        if (size > rest.size() - recordHeadBytes - recordChecksumBytes)
            break;
        rest.remove_prefix(recordHeadBytes);
        if (std::optional<LoggedGraph> graph = graphInEvent(rest.substr(0, size), graphs.size() + 1)) {
            graph->isIntact = isFollowedByItsChecksum(rest, size);
            graphs.push_back(std::move(*graph));
        }
        rest.remove_prefix(size + recordChecksumBytes);
    }
    if (graphs.empty())
        throw Error(rest.empty() ? "it is an events or TFRecord file with no graph in it"
                                 : "it is an events file that is cut short before its first graph ends");
    return graphs;
}
} // namespace graft
