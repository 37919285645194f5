#include "model/steps/wiring/import.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/edit/signatures.h"
#include "model/formats/load.h"
#include "model/graph/names.h"
#include "model/proto/containers.pb.h"
#include "model/state/model_state.h"
#include "model/state/serving.h"
#include "model/steps/operands.h"
#include "model/steps/state/state_copying.h"
#include "model/steps/wiring/copying.h"
#include "model/steps/wiring/joining.h"
#include "model/walk/walk.h"

#include <algorithm>

namespace graft {
namespace {
Model modelToJoin(PatchBuilder& patch, const StepInput& input)
{
    Model theirs = input.model(input.one("FILE"), patch.progress());
    patch.addSources(theirs.sources);
    return theirs;
}

void mapImportedInputs(const Graph& graph, const Graph& theirs, const StepInput& input, JoinPlan& plan)
{
    for (const auto& [theirName, ourName] : input.pairs("--map")) {
        Tensor from;
        try {
            from = resolveTensor(theirs, theirName);
        } catch (const Refusal& refusal) {
            throw Refusal(refusal.within(cat("in ", input.one("FILE"), ", ")));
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

/// With its slash.
std::string scopeForImport(PatchBuilder& patch, std::string wanted)
{
    wanted.erase(wanted.find_last_not_of('/') + 1);
    if (!isLegalName(wanted))
        throw Refusal(cat('"', wanted, "\" is not a legal name for a scope"));
    const std::string scope = freeScope(patch.graph(), wanted);
    if (scope != wanted)
        patch.warn(cat("the name ", wanted, " is in use, so the scope is ", scope));
    return scope + '/';
}

std::vector<OpId> joinWithState(PatchBuilder& patch, const Model& theirs, const JoinPlan& plan)
{
    std::vector<OpId> joined = joinModel(patch, theirs, plan);
    const CopyOf copyOf = [&](OpId id) { return joined[id]; };
    if (patch.function().empty()) {
        copyStoredValues(patch, theirs, copyOf);
        copyAssetsAndInitialisers(patch, theirs, copyOf);
    } else if (!ResourceFlow(theirs).resources().empty()) {
        throw Refusal({"it has variables or tables, which only the top level can keep",
                       Remedy{"leave out", {"--function"}}, "needs-top-level"});
    }
    return joined;
}

void importGraph(PatchBuilder& patch, const StepInput& input)
{
    JoinPlan plan{.prefix = scopeForImport(patch, input.one("--scope"))};
    const Model theirs = modelToJoin(patch, input);
    mapImportedInputs(patch.graph(), theirs.top, input, plan);
    joinWithState(patch, theirs, plan);
}

const End& endWithKey(const std::vector<End>& ends, const std::string& key, std::string_view what)
{
    const auto found = std::ranges::find(ends, key, &End::key);
    if (found == ends.end())
        throw Refusal(cat("there is no ", what, ' ', key, " (there is ",
                          join(ends, ", ", [](const End& end) { return end.key; }), ')'));
    return *found;
}

/// Their inputs, each with the output of ours that it reads: as given, else the only two, else those of one key.
std::map<Tensor, Tensor> pairEnds(const std::vector<End>& inputs, const std::vector<End>& outputs,
                                  const StepInput& input)
{
    std::map<Tensor, Tensor> pairs;
    for (const auto& [theirs, ours] : input.pairs("--map"))
        pairs[endWithKey(inputs, theirs, "input").tensor] = endWithKey(outputs, ours, "output").tensor;
    if (!pairs.empty())
        return pairs;
    for (const End& theirs : inputs)
        for (const End& ours : outputs)
            if (theirs.key == ours.key || (inputs.size() == 1 && outputs.size() == 1))
                pairs[theirs.tensor] = ours.tensor;
    const auto keys = [](const std::vector<End>& ends) {
        return join(ends, ", ", [](const End& end) { return end.key; });
    };
    if (pairs.empty())
        throw Refusal(cat("it takes ", keys(inputs), ", and this model gives ", keys(outputs)),
                      {"pair them with", {"--map"}});
    return pairs;
}

void appendModel(PatchBuilder& patch, const StepInput& input)
{
    const std::string key = chosenSignature(patch.model(), std::nullopt);
    const Model theirs = modelToJoin(patch, input);
    if (servingSignatureKey(theirs).empty())
        throw Refusal(cat(input.one("FILE"), " has no signature (join it with import)"));
    const Ends ends = endsOf(theirs);
    JoinPlan plan{.prefix = scopeForImport(patch, input.optional("--scope").value_or(freeScope(patch.graph(), "next"))),
                  .inputs = pairEnds(ends.inputs, endsOf(patch.model()).outputs, input)};
    const Shapes before = shapesOf(patch.model(), {}, patch.progress());
    for (const End& end : ends.inputs)
        if (plan.inputs.contains(end.tensor) && !compatible(end.declaredShape, before.of(plan.inputs[end.tensor])))
            throw Refusal(cat("its input ", end.key, " is ", shapeText(end.declaredShape), ", and this model gives ",
                              shapeText(before.of(plan.inputs[end.tensor]))));

    // Their saver and their other signatures stay behind.
    OpSet needed = opsBehind(theirs.top, ends);
    for (const End& end : ends.inputs)
        if (!plan.inputs.contains(end.tensor))
            needed.insert(end.tensor.op);
    needed = unionOf(needed, walkBackward(theirs.top, ModelState(theirs).initialisersFor(needed), {.control = true}));
    for (const OpId id : theirs.top.nodes())
        if (!needed.contains(id))
            plan.skipped.insert(id);
    const std::vector<OpId> joined = joinWithState(patch, theirs, plan);
    const std::set<std::string> reached = reachOf(patch.model(), patch.model().top).functions;
    patch.removeFunctionsIf([&](const Function& function) {
        return !reached.contains(function.name()) && !patch.original().library.find(function.name());
    });

    const Shapes shapes = shapesOf(patch.model(), {}, patch.progress());
    auto& outputs = *patch.editMeta().mutable_signature_def()->at(key).mutable_outputs();
    outputs.clear();
    for (const End& end : ends.outputs) {
        const Tensor tensor =
            plan.inputs.contains(end.tensor) ? plan.inputs[end.tensor] : Tensor{joined[end.tensor.op], end.tensor.port};
        if (!outputs.insert({end.key, tensorInfoOf(patch.graph(), tensor, shapes.of(tensor))}).second)
            throw Refusal(cat("its output ", end.key, " is a composite tensor (join it with import)"));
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
           {"--map", Arity::Any, "The consumers of their tensor read ours.", "THEIRS=OURS", Takes::KeyedTensor}}},
         importGraph,
         WorksIn::TopLevelByDefault},
        {{"append",
          "Joins another model behind this one, with its weights and tables. Its outputs become the signature's.",
          "append classifier --scope head",
          {{"FILE", Arity::One, "A model with a signature.", {}, Takes::File},
           {"--scope", Arity::Optional, "The scope for its ops. Default: next.", "S"},
           {"--map", Arity::Any, "Its input of this key reads our output of that key.", "THEIRS=OURS"}}},
         appendModel,
         WorksIn::TopLevel},
        {{"paste",
          "Adds a GraphDef's ops under free names. Inputs that it lacks read the op of that name here.",
          "paste head.pbtxt",
          {{"FILE", Arity::One, "A text or binary GraphDef.", {}, Takes::File}}},
         pasteGraph},
    };
}
} // namespace graft
