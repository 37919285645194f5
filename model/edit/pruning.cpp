#include "model/edit/pruning.h"

#include "model/edit/rewriter.h"
#include "model/state/bindings.h"
#include "model/walk/walk.h"

namespace graft {
void removeWhereUnused(PatchBuilder& patch, const OpSet& candidates)
{
    patch.enter({});
    const Graph& graph = patch.graph();
    std::vector<OpId> needed = opsNamedByMeta(patch).ids();
    std::vector<OpId> ops = candidates.ids();
    std::erase_if(ops, [&](OpId id) { return !graph.contains(id); });
    for (const OpId id : ops)
        if (makesResource(graph.op(id)) || graph.dtype({id, 0}) == tf::DT_RESOURCE ||
            std::ranges::any_of(graph.uses(id), [&](const Use& use) { return !candidates.contains(use.op); }))
            needed.push_back(id);
    const OpSet kept = walkBackward(graph, needed, {.control = true, .within = candidates});
    for (const OpId id : ops)
        if (!kept.contains(id))
            patch.remove(id);
    patch.commit();
}
} // namespace graft
