#include "model/steps/calls/inline.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/graph/calls.h"
#include "model/graph/names.h"
#include "model/proto/limits.h"
#include "model/steps/calls/inliner.h"

#include <algorithm>

namespace graft {
namespace {
void inlineAllCalls(PatchBuilder& patch, Inliner& inliner)
{
    const Graph& graph = patch.graph();
    std::vector<OpId> calls = graph.nodes();
    std::vector<std::string> skipped;
    const auto stays = [&](OpId id) {
        const Function* callee = plainCallee(patch.original(), graph.op(id));
        if (!callee)
            return true;
        const auto obstacle = inliner.inlinedSize(callee->name()) ? inliner.obstacleTo(id)
                                                                  : cat(callee->name(), " leads into a recursion");
        if (obstacle)
            skipped.push_back(cat(graph.op(id).name, " (", *obstacle, ')'));
        return obstacle.has_value();
    };
    std::erase_if(calls, stays);
    std::int64_t size = graph.idLimit();
    for (const OpId id : calls)
        size += *inliner.inlinedSize(plainCallee(patch.original(), graph.op(id))->name());
    if (size > maxOps)
        throw Refusal(cat("that would make more than ", counted(maxOps, "op"), " (name the calls to inline)"));
    if (calls.empty() && skipped.empty())
        patch.warn("there is no call to inline");
    while (!calls.empty()) {
        calls = inliner.inlineCalls(calls);
        std::erase_if(calls, stays);
    }
    if (!skipped.empty())
        patch.warn(cat("left ", counted(std::ssize(skipped), "call"), " in place: ", listSome(skipped, 3)));
}

void inlineCalls(PatchBuilder& patch, const StepInput& input)
{
    Inliner inliner(patch);
    if (input.has("OP"))
        inliner.inlineCalls(OpSet(resolveOps(patch.graph(), input.all("OP"))).ids());
    else
        inlineAllCalls(patch, inliner);
    inliner.removeInlinedFunctions();
}
} // namespace

StepKind inlineStep()
{
    return {{"inline",
             "Replaces function calls by their bodies. Each call's outputs keep their names.",
             "inline StatefulPartitionedCall",
             {{"OP", Arity::Any, "A call. Default: all that can be, and the calls in those.", {}, Takes::Op}}},
            inlineCalls};
}
} // namespace graft
