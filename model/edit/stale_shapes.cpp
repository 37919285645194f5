#include "model/edit/stale_shapes.h"

#include "model/edit/patch_builder.h"
#include "model/walk/walk.h"

#include <algorithm>

namespace graft {
namespace {
bool computesTheSame(const Op& before, const Op& after)
{
    const auto agrees = [&](const Attrs::Entry& entry) {
        return entry.first.starts_with('_') || sameAttr(before.attr(entry.first), after.attr(entry.first));
    };
    return before.type == after.type && before.dataInputs() == after.dataInputs() &&
           std::ranges::all_of(before.attrs, agrees) && std::ranges::all_of(after.attrs, agrees);
}

std::vector<OpId> reshapedOps(const Graph& graph, const GraphEdits& edits)
{
    std::vector<OpId> ops(edits.reshaped.begin(), edits.reshaped.end());
    for (const auto& [id, before] : edits.before) {
        if (!graph.contains(id))
            continue;
        const auto original = edits.originals.find(id);
        const bool isCopy = original != edits.originals.end() && graph.contains(original->second);
        const Op* earlier = isCopy ? &graph.op(original->second) : before.get();
        if (earlier && !computesTheSame(*earlier, graph.op(id)))
            ops.push_back(id);
    }
    std::erase_if(ops, [&](OpId id) { return !graph.contains(id); });
    return ops;
}
} // namespace

void dropStaleShapes(PatchBuilder& patch)
{
    for (const auto& [function, edits] : patch.edits()) {
        patch.enter(function);
        for (const OpId id : walkForward(patch.graph(), reshapedOps(patch.graph(), edits), {}).ids())
            if (patch.op(id).attrs.contains("_output_shapes"))
                patch.edit(id).attrs.erase("_output_shapes");
    }
}
} // namespace graft
