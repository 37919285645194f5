#include "model/steps/wiring/delete.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/graph/branches.h"
#include "model/graph/names.h"
#include "model/shapes/shapes.h"
#include "model/steps/operands.h"
#include "model/steps/wiring/stand_ins.h"
#include "model/walk/walk.h"

#include <algorithm>

namespace graft {
namespace {
void feedRemainingReaders(PatchBuilder& patch, const std::set<Tensor>& stillRead)
{
    StandIns standIns(patch);
    const Shapes shapes = shapesUpTo(patch.model(), producersOf(stillRead), patch.progress());
    for (const Tensor tensor : stillRead)
        standIns.add(tensor, standIns.nameBeside(tensor), shapes.of(tensor));
}

void deleteOps(PatchBuilder& patch, const StepInput& input)
{
    const Graph& graph = patch.graph();
    OpSet gone(resolveSelection(graph, input.all("OP")));
    if (input.has("--with-readers"))
        gone = walkForward(graph, gone.ids(), {.admits = [&](OpId id) { return graph.op(id).kind == OpKind::Node; }});

    std::set<Tensor> stillRead;
    OpSet readers;
    OpSet untied;
    for (const OpId id : gone.ids()) {
        patch.remove(id);
        for (const Use& use : graph.uses(id)) {
            if (gone.contains(use.op))
                continue;
            if (!use.isControl()) {
                stillRead.insert({id, use.port});
                readers.insert(use.op);
            } else if (isBranchPivot(graph, id) && graph.op(use.op).dataInputs().empty()) {
                untied.insert(use.op);
            }
        }
    }
    if (!untied.empty())
        patch.warn(cat("without their pivot, these run on both branches of their cond, and a Merge may take them "
                       "wrongly: ",
                       listSome(opNames(graph, untied.ids()))));
    if (patch.function().empty() && gone.size() == std::ssize(graph.nodes()))
        patch.warn("no op is left, and a file without ops cannot be opened again");
    if (stillRead.empty())
        return;
    if (input.has("--cut")) {
        feedRemainingReaders(patch, stillRead);
        return;
    }
    std::vector<std::string> names;
    names.reserve(stillRead.size());
    for (const Tensor tensor : stillRead)
        names.push_back(tensorName(graph, tensor));
    throw Refusal(cat(listSome(opNames(graph, readers.ids())), readers.size() == 1 ? " still reads " : " still read ",
                      listSome(names)),
                  {"bypass instead, or delete with", {"--cut", "--with-readers"}});
}
} // namespace

StepKind deleteStep()
{
    return {{"delete",
             "Removes ops, and the control edges from them.",
             "delete summaries/ check/Assert",
             {{"OP", Arity::OneOrMore, "An op, or a scope with its slash.", {}, Takes::Op},
              {"--cut", Arity::Flag, "Give their consumers a Placeholder in their place."},
              {"--with-readers", Arity::Flag, "Delete their consumers too, and all that needs those."}}},
            deleteOps};
}
} // namespace graft
