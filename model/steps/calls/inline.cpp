#include "model/steps/calls/inline.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/graph/calls.h"
#include "model/graph/names.h"
#include "model/proto/limits.h"
#include "model/state/name_lookup.h"

#include <algorithm>

namespace graft {
InlineOutcome inlineRepeatedly(PatchBuilder& patch, Inliner& inliner, std::vector<OpId> calls,
                               const std::set<std::string>& left)
{
    const Graph& graph = patch.graph();
    InlineOutcome outcome;
    const auto stays = [&](OpId id) {
        const Function* callee = plainCallee(patch.original(), graph.op(id));
        if (!callee || left.contains(callee->name()))
            return true;
        const auto obstacle = inliner.inlinedSize(callee->name()) ? inliner.obstacleTo(id)
                                                                  : cat(callee->name(), " leads into a recursion");
        if (obstacle)
            outcome.skipped.push_back(cat(graph.op(id).name, " (", *obstacle, ')'));
        return obstacle.has_value();
    };
    std::erase_if(calls, stays);
    std::int64_t size = graph.idLimit();
    for (const OpId id : calls)
        size += *inliner.inlinedSize(plainCallee(patch.original(), graph.op(id))->name());
    if (size > maxOps)
        throw Refusal(cat("that would make more than ", counted(maxOps, "op"), " (name the calls to inline)"));
    outcome.hasInlined = !calls.empty();
    while (!calls.empty()) {
        calls = inliner.inlineCalls(calls);
        std::erase_if(calls, stays);
    }
    return outcome;
}

std::set<std::string> sharedFunctionsOf(const Model& model)
{
    std::set<std::string> shared;
    if (model.library.functions().empty())
        return shared;
    const OpSet served = servedOps(model);
    const std::set<std::string> run = functionsRunBy(model, served);
    const auto isRunCall = [&](const Caller& caller) {
        return (caller.function.empty() ? served.contains(caller.op) : run.contains(caller.function)) &&
               plainCallee(model, model.graph(caller.function).op(caller.op));
    };
    for (const FunctionPtr& function : model.library.functions())
        if (std::ranges::count_if(callersOf(model, function->name()), isRunCall) > 1)
            shared.insert(function->name());
    return shared;
}

namespace {
void inlineAllCalls(PatchBuilder& patch, Inliner& inliner)
{
    const auto [hasInlined, skipped] = inlineRepeatedly(patch, inliner, patch.graph().nodes(), {});
    if (!skipped.empty())
        patch.warn(cat("left ", counted(std::ssize(skipped), "call"), " in place: ", listSome(skipped, 3)));
    else if (!hasInlined)
        patch.warn("there is no call to inline");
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
