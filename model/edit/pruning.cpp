#include "model/edit/pruning.h"

#include "model/graph/names.h"
#include "model/proto/containers.pb.h"
#include "model/state/bindings.h"
#include "model/state/meta_references.h"
#include "model/walk/walk.h"

namespace graft {
void removeWhereUnused(PatchBuilder& patch, const OpSet& candidates)
{
    patch.enter({});
    const Graph& graph = patch.graph();
    std::vector<OpId> needed;
    if (patch.model().meta) {
        tf::MetaGraphDef meta = *patch.model().meta;
        mapMetaReferences(meta, [&](const MetaReference& reference) {
            needed.push_back(graph.find(splitPort(reference.name).first));
            return reference.name;
        });
    }
    std::erase(needed, noOp);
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
