#include "model/diff/saver_diff.h"

#include "model/base/text.h"

#include <algorithm>
#include <set>

namespace graft {
namespace {
/// What a saver does, with names and order left out.
struct SaverWork {
    /// Those of its constants: the checkpoint's keys, their slices, and parts of file names.
    std::multiset<std::string> strings;
    std::multiset<std::string> ops;
    std::int64_t resources = 0;
};

SaverWork workOfSaver(const Graph& body)
{
    SaverWork work;
    for (const OpId id : body.ops()) {
        const Op& op = body.op(id);
        const auto& strings = op.attr("value").tensor().string_val();
        work.strings.insert(strings.begin(), strings.end());
        std::multiset<std::string> producers;
        for (const Tensor input : op.dataInputs())
            producers.insert(body.op(input.op).type);
        work.ops.insert(cat(op.type, ' ', op.device, ' ', join(producers, ",")));
        work.resources += standsForVariable(op) ? 1 : 0;
    }
    return work;
}
} // namespace

bool isTracedSaver(std::string_view function)
{
    return function.starts_with("__inference__traced_save_") || function.starts_with("__inference__traced_restore_");
}

bool callsTracedSaver(const Op& op)
{
    return isPartitionedCall(op) && isTracedSaver(op.attr("f").func().name());
}

bool isSaversDescription(const Graph& graph, OpId id)
{
    const Op& op = graph.op(id);
    return isConst(op) && op.attr("dtype").type() == tf::DT_STRING && !graph.uses(id).empty() &&
           std::ranges::all_of(graph.uses(id), [&](const Use& use) { return callsTracedSaver(graph.op(use.op)); });
}

std::optional<std::string> saverDifference(const Function& a, const Function& b)
{
    const SaverWork was = workOfSaver(a.body);
    const SaverWork is = workOfSaver(b.body);
    if (was.resources != is.resources)
        return cat("variables and tables: ", was.resources, " -> ", is.resources);
    if (was.strings != is.strings)
        return "checkpoint keys changed";
    if (was.ops != is.ops)
        return "ops changed";
    return std::nullopt;
}
} // namespace graft
