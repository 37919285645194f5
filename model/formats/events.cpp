#include "model/formats/events.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/formats/records.h"
#include "model/proto/containers.pb.h"
#include "model/proto/wire.h"
#include "model/values/dtype.h"

#include <algorithm>
#include <utility>

namespace graft {
namespace {
/// `trace_export` logs a RunMetadata as the one string of a tensor, with a graph for each function that ran.
void addTracedGraphs(std::string_view summary, std::vector<LoggedGraph>& graphs)
{
    // The numbers of the fields in Summary, Summary.Value, SummaryMetadata, PluginData, RunMetadata and FunctionGraphs.
    enum { Value = 1, Tag = 1, Tensor = 8, Metadata = 9, Plugin = 1, PluginName = 1, Functions = 4, Unoptimised = 2 };

    for (const std::string_view value : fieldsAt(summary, {Value})) {
        const std::vector<std::string_view> plugin = fieldsAt(value, {Metadata, Plugin, PluginName});
        if (plugin.empty() || (plugin[0] != "graph_run_metadata_graph" && plugin[0] != "graph_run_metadata"))
            continue;
        const std::vector<std::string_view> tag = fieldsAt(value, {Tag});
        constexpr std::size_t longestTag = 80;
        const std::string label = cat("trace ", tag.empty() ? "" : tag[0].substr(0, longestTag));
        for (const std::string_view graph :
             fieldsAt(value, {Tensor, tf::TensorProto::kStringValFieldNumber, Functions, Unoptimised}))
            graphs.push_back({.bytes = graph, .label = label, .isTraced = true});
    }
}

std::vector<LoggedGraph> graphsInEvent(std::string_view event)
{
    constexpr int summaryField = 5;
    std::vector<LoggedGraph> graphs;
    std::int64_t step = 0;
    while (const std::optional<WireField> field = takeField(event)) {
        const bool isMetaGraph = field->number == tf::Event::kMetaGraphDefFieldNumber;
        const std::string_view content = field->content.value_or("");
        if (field->number == tf::Event::kStepFieldNumber)
            step = static_cast<std::int64_t>(field->integer.value_or(0));
        else if (field->number == summaryField)
            addTracedGraphs(content, graphs);
        else if ((isMetaGraph || field->number == tf::Event::kGraphDefFieldNumber) && !content.empty())
            graphs = {{content, isMetaGraph, true, isMetaGraph ? "MetaGraphDef" : "GraphDef"}};
    }
    for (LoggedGraph& graph : graphs)
        graph.label += cat(" at step ", step);
    return graphs;
}

struct EventsScan {
    std::vector<LoggedGraph> graphs;
    /// What follows the last whole record.
    std::string_view rest;
    bool isDamaged = false;
};

EventsScan scanEvents(std::string_view bytes, std::size_t mostGraphs, const Progress& progress)
{
    EventsScan scan{{}, bytes};
    std::string_view& rest = scan.rest;
    while (scan.graphs.size() < mostGraphs) {
        progress.throwIfCancelled();
        const std::optional<Record> record = takeRecord(rest);
        if (!record) {
            // A crash can leave zeros where the file had already grown.
            scan.isDamaged = rest.size() >= recordFrameBytes && !startsWithRecord(rest) &&
                             rest.find_first_not_of('\0') != std::string_view::npos;
            break;
        }
        std::vector<LoggedGraph> graphs = graphsInEvent(record->content);
        const bool isIntact = !graphs.empty() && record->isIntact();
        for (LoggedGraph& graph : graphs) {
            graph.isIntact = isIntact;
            scan.graphs.push_back(std::move(graph));
        }
    }
    return scan;
}
} // namespace

std::vector<LoggedGraph> loggedGraphs(std::string_view bytes, const Progress& progress)
{
    constexpr std::size_t mostGraphs = 100'000;
    EventsScan scan = scanEvents(bytes, mostGraphs + 1, progress);
    if (scan.isDamaged)
        throw Error(cat("the events file is damaged at byte ", bytes.size() - scan.rest.size()));
    if (scan.graphs.size() > mostGraphs)
        throw Error(cat("the events file holds more than ", withCommas(mostGraphs), " graphs"));
    if (scan.graphs.empty())
        throw Error(scan.rest.empty() ? "it is an events or TFRecord file with no graph in it (open its log folder, or "
                                        "log a graph with tf.summary.trace_export)"
                                      : "it is an events file that is cut short before its first graph ends");
    std::ranges::stable_sort(scan.graphs, {}, &LoggedGraph::isTraced);
    for (int ordinal = 0; LoggedGraph & graph : scan.graphs)
        graph.label = cat(++ordinal, ": ", graph.label);
    return std::move(scan.graphs);
}

bool holdsLoggedGraph(std::string_view bytes, const Progress& progress)
{
    return !scanEvents(bytes, 1, progress).graphs.empty();
}
} // namespace graft
