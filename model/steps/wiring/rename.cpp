#include "model/steps/wiring/rename.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/graph/names.h"
#include "model/steps/operands.h"

namespace graft {
namespace {
/// Inputs that dangled under the new name read the op from now on.
void renameOneOp(PatchBuilder& patch, OpId id, const std::string& name)
{
    const Graph& graph = patch.graph();
    if (graph.op(id).name == name)
        return;
    if (!isLegalName(name))
        throw Refusal(illegalNameMessage(name));
    if (const OpId holder = graph.find(name); holder != noOp && graph.op(holder).kind == OpKind::Missing) {
        for (const Use& use : graph.uses(holder))
            patch.setInput(use, {id, use.port});
        patch.remove(holder);
    }
    patch.rename(id, name);
}

void renameOpOrScope(PatchBuilder& patch, const StepInput& input)
{
    const Graph& graph = patch.graph();
    const std::string old = input.one("OLD");
    std::string name = input.one("NEW");
    if (!old.ends_with('/') || graph.find(old) != noOp) {
        if (name.ends_with('/'))
            throw Refusal(cat(name, " is a scope, and ", old, " is not (a scope ends with a slash)"));
        const OpId id = resolveOp(graph, old);
        renameOneOp(patch, graph.op(id).kind == OpKind::Argument ? id : resolveNode(graph, old), name);
        return;
    }
    name.erase(name.find_last_not_of('/') + 1);
    if (!name.empty())
        name += '/';
    for (const OpId id : resolveSelection(graph, {old}))
        renameOneOp(patch, id, name + graph.op(id).name.substr(old.size()));
}
} // namespace

StepKind renameStep()
{
    return {{"rename",
             "Renames an op or a scope, and every reference to it.",
             "rename import/ detector/",
             {{"OLD", Arity::One, "An op, or a scope with its slash.", {}, Takes::Op},
              {"NEW", Arity::One, "The new name. For a scope, / moves its ops to the top."}}},
            renameOpOrScope};
}
} // namespace graft
