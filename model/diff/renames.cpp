#include "model/diff/renames.h"

#include "model/base/text.h"
#include "model/diff/generated_names.h"
#include "model/diff/value_diff.h"
#include "model/graph/names.h"

#include <algorithm>
#include <deque>

// Each removed op is filed under what it does and what it reads. The added ops then look themselves up, producers
// first, so that a whole renamed scope is found in one pass.
namespace graft {
namespace {
/// `idInA` gives the id that a producer has in the first graph.
template <typename IdInA>
std::string renameKey(const Graph& graph, OpId id, const IdInA& idInA)
{
    const Op& op = graph.op(id);
    std::string key = cat(op.type, ' ', op.device);
    // Renaming itself changes `_class`, and gives a variable a shared name.
    for (const auto& [name, value] : op.attrs)
        if (!name.starts_with('_') && name != "shared_name" && name != "debug_name")
            key += cat(' ', name, '=', value->has_func() ? withoutNumbers(value->func().name()) : attrText(*value));
    for (const Tensor input : op.dataInputs())
        if (!isBackEdge(graph, input, id))
            key += cat(' ', idInA(input.op), ':', input.port);
    return key;
}

bool keepsAReader(const GraphComparison& graphs, const OpPairs& pairs, OpId before, OpId after)
{
    const std::vector<OpId> readers = graphs.b.consumers(after, true);
    if (readers.empty())
        return graphs.a.uses(before).empty();
    return std::ranges::any_of(graphs.a.uses(before), [&](const Use& use) {
        return std::ranges::binary_search(readers, pairs.after(use.op));
    });
}
} // namespace

std::vector<std::pair<OpId, OpId>> findRenames(const GraphComparison& graphs)
{
    const Graph& a = graphs.a;
    const Graph& b = graphs.b;
    OpPairs pairs = graphs.ops;
    // By key and base name, and by key alone.
    std::map<std::pair<std::string, std::string_view>, std::deque<OpId>> removed;
    for (const OpId id : a.nodes())
        if (pairs.after(id) == noOp) {
            const std::string key = renameKey(a, id, std::identity());
            removed[{key, baseName(a.op(id).name)}].push_back(id);
            removed[{key, {}}].push_back(id);
        }
    // Ops without inputs keep their file order, which is all that tells equal constants apart.
    std::vector<OpId> order = topologicalOrder(b);
    const auto readers = std::ranges::stable_partition(order, [&](OpId id) { return b.op(id).inputs.empty(); });
    std::sort(order.begin(), readers.begin());

    std::vector<std::pair<OpId, OpId>> renames;
    for (const OpId id : order) {
        const Op& op = b.op(id);
        if (op.kind != OpKind::Node || pairs.before(id) != noOp)
            continue;
        graphs.progress.throwIfCancelled();
        const std::string key = renameKey(b, id, [&](OpId producer) { return pairs.before(producer); });
        for (const std::string_view name : {baseName(op.name), std::string_view()}) {
            std::deque<OpId>& alike = removed[{key, name}];
            while (!alike.empty() && pairs.after(alike.front()) != noOp)
                alike.pop_front();
            if (alike.empty() || (isConst(op) && valueDifference(a.op(alike.front()).attr("value").tensor(),
                                                                 op.attr("value").tensor(), graphs.progress)))
                continue;
            pairs.add(alike.front(), id);
            renames.emplace_back(alike.front(), id);
            break;
        }
    }
    std::erase_if(renames, [&](const auto& rename) {
        return b.op(rename.second).inputs.empty() && !keepsAReader(graphs, pairs, rename.first, rename.second);
    });
    return renames;
}
} // namespace graft
