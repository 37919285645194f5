#include "model/formats/events_format.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/formats/detect.h"
#include "model/formats/events.h"
#include "model/formats/graph_def_format.h"
#include "model/formats/meta_graph_format.h"
#include "model/formats/records.h"

namespace graft {
namespace {
class EventsFormat : public Format {
public:
    EventsFormat() : Format({.key = "events", .name = "TensorBoard events file", .holdsSeveralGraphs = true}) {}

    [[nodiscard]] bool recognises(std::string_view bytes) const override { return startsWithRecord(bytes); }

    [[nodiscard]] Model read(const FileContent& file, const LoadOptions& options,
                             const Progress& progress) const override
    {
        const std::vector<LoggedGraph> graphs = loggedGraphs(file.bytes, progress);
        const auto untraced = std::ranges::count(graphs, false, &LoggedGraph::isTraced);
        const int index =
            options.choiceAmong(graphs.size(), static_cast<int>(untraced > 0 ? untraced : std::ssize(graphs)) - 1);
        const LoggedGraph& chosen = graphs[index];
        const Format& inner = chosen.isMetaGraph ? metaGraphFormat() : graphDefFormat();
        const MessagePtr message = chosen.isIntact ? parseAs(chosen.bytes, inner) : nullptr;
        if (!message)
            throw Error(cat("graph ", index + 1, " of the events file is damaged or holds no ops"));
        Model model = inner.read({file.path, chosen.bytes, message}, options, progress);
        model.origin.metaIndex = index;
        for (const LoggedGraph& graph : graphs)
            model.origin.choices.push_back(graph.label);
        return model;
    }

    void plan(Saving& /*saving*/, const Progress& /*progress*/) const override { refuse(); }

    void write(const Saving& /*saving*/, AfterSaving /*after*/, const Progress& /*progress*/) const override
    {
        refuse();
    }

private:
    [[noreturn]] static void refuse() { throw Error("an events file is never written (save as .pb or .meta)"); }
};
} // namespace

const Format& eventsFormat()
{
    static const EventsFormat format;
    return format;
}
} // namespace graft
