#include "model/steps/wiring/import.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/formats/load.h"
#include "model/graph/names.h"
#include "model/state/resource_flow.h"
#include "model/steps/operands.h"
#include "model/steps/state/state_copying.h"
#include "model/steps/wiring/copying.h"
#include "model/steps/wiring/joining.h"

#include <algorithm>

namespace graft {
namespace {
Model modelToJoin(PatchBuilder& patch, const StepInput& input)
{
    const std::string file = input.one("FILE");
    return input.model(file, patch.progress());
}

void mapImportedInputs(const Graph& graph, const Graph& theirs, const StepInput& input, JoinPlan& plan)
{
    for (const auto& [theirName, ourName] : input.pairs("--map")) {
        Tensor from;
        try {
            from = resolveTensor(theirs, theirName);
        } catch (const Refusal& refusal) {
            throw Refusal(cat("in ", input.one("FILE"), ", ", refusal.what()));
        }
        const Tensor to = resolveTensor(graph, ourName);
        if (plan.inputs.emplace(from, to).first->second != to)
            throw Refusal(cat(theirName, " is mapped twice"));
        if (isPlaceholder(theirs.op(from.op)) && !theirs.uses(from).empty()) {
            plan.skipped.insert(from.op);
            plan.inputs[{from.op, controlPort}] = {to.op, controlPort};
        }
    }
}

void importGraph(PatchBuilder& patch, const StepInput& input)
{
    std::string wanted = input.one("--scope");
    wanted.erase(wanted.find_last_not_of('/') + 1);
    if (!isLegalName(wanted))
        throw Refusal(cat('"', wanted, "\" is not a legal name for a scope"));
    const Model theirs = modelToJoin(patch, input);
    const std::string scope = freeScope(patch.graph(), wanted);
    if (scope != wanted)
        patch.warn(cat("the name ", wanted, " is in use, so the scope is ", scope));
    JoinPlan plan{.prefix = scope + '/'};
    mapImportedInputs(patch.graph(), theirs.top, input, plan);
    const std::vector<OpId> joined = joinModel(patch, theirs, plan);
    const CopyOf copyOf = [&](OpId id) { return joined[id]; };
    if (patch.function().empty()) {
        copyStoredValues(patch, theirs, copyOf);
        copyAssetsAndInitialisers(patch, theirs, copyOf);
    } else if (!ResourceFlow(theirs).resources().empty()) {
        throw Refusal(
            cat(input.one("FILE"), " has variables or tables, which only the top level can keep (import it there)"));
    }
}

/// What the pasted ops read from outside: the op of that name here, or else a Placeholder if that can stand in.
void connectPastedInputs(PatchBuilder& patch, const Graph& theirs, JoinPlan& plan)
{
    const Graph& graph = patch.graph();
    std::vector<std::string> fed;
    for (const OpId missing : theirs.ops(OpKind::Missing)) {
        const std::string& name = theirs.op(missing).name;
        const OpId here = graph.find(name);
        for (const Use& use : theirs.uses(missing)) {
            const Tensor tensor{missing, use.port};
            if (here != noOp)
                plan.inputs[tensor] = {here, use.port};
            if (use.isControl() || plan.inputs.contains(tensor) || !patch.function().empty() || !isLegalName(name))
                continue;
            const DType type = evidentType(theirs, tensor);
            if (type == tf::DT_INVALID || isRef(type))
                continue;
            fed.push_back(patch.freeName(use.port == 0 ? name : cat(name, '_', use.port)));
            plan.inputs[tensor] = {patch.add(makePlaceholder(fed.back(), type, std::nullopt)), 0};
        }
    }
    if (!fed.empty())
        patch.warn(cat("Placeholders stand in for what the pasted ops read: ", listSome(fed)));
}

void pasteGraph(PatchBuilder& patch, const StepInput& input)
{
    const Model theirs = modelToJoin(patch, input);
    JoinPlan plan;
    connectPastedInputs(patch, theirs.top, plan);
    const std::vector<OpId> joined = joinModel(patch, theirs, plan);
    for (const OpId stored : theirs.top.nodes())
        if (const OpId id = joined[stored];
            theirs.top.op(stored).name != patch.op(id).name && theirs.top.portCount(stored) > 0)
            patch.report().moved.emplace_back(tensorName(theirs.top, {stored, 0}), patch.op(id).name + ":0");
}
} // namespace

std::vector<StepKind> joiningSteps()
{
    return {
        {{"import",
          "Joins another graph in, with its frames, resources and clashing functions renamed.",
          "import decoder.pb --scope decoder --map code=encoder/output",
          {{"FILE", Arity::One, "Any model that Graft opens.", {}, Takes::File},
           {"--scope", Arity::One, "The scope for its ops.", "S"},
           {"--map", Arity::Any, "The consumers of their tensor read ours.", "THEIRS=OURS", Takes::Names}}},
         importGraph},
        {{"paste",
          "Adds a GraphDef's ops under free names. Inputs that it lacks read the op of that name here.",
          "paste head.pbtxt",
          {{"FILE", Arity::One, "A text or binary GraphDef.", {}, Takes::File}}},
         pasteGraph},
    };
}
} // namespace graft
