#include "model/steps/state/freeze.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/edit/held_outputs.h"
#include "model/edit/twins.h"
#include "model/graph/names.h"
#include "model/graph/summary.h"
#include "model/platform/files.h"
#include "model/proto/containers.pb.h"
#include "model/state/meta_references.h"
#include "model/state/method_list.h"
#include "model/state/serving.h"
#include "model/state/variables.h"
#include "model/steps/operands.h"
#include "model/steps/state/initial_values.h"
#include "model/steps/state/variable_reads.h"
#include "model/steps/wiring/lasting_writes.h"
#include "model/walk/walk.h"

#include <algorithm>
#include <ranges>

// Freezing prunes first, so that only variables which the outputs need are read from the checkpoint. Then all that took
// a variable by handle is rewritten to take its value (variable_reads.h), and each variable becomes a Const of its
// name.

namespace graft {
namespace {
/// Empty where outputs were chosen instead.
std::string signatureToFreeze(const Model& model, const StepInput& input)
{
    if (input.has("--to") && input.has("--signature"))
        throw UsageError("both a signature and outputs were chosen", {"give either", {"--signature", "--to"}});
    if (input.has("--to"))
        return {};
    const std::vector<std::string> keys = signatureKeys(model);
    if (keys.empty() && model.outputs && model.outputs->areChosen)
        return {};
    if (keys.empty())
        throw lackOfSignature(model);
    std::string key = input.optional("--signature").value_or(keys.size() == 1 ? keys[0] : "serving_default");
    requireSignature(model, key);
    if (key.empty())
        throw Refusal("the signature's key is empty", {"name its outputs with", {"--to"}});
    return key;
}

std::vector<OpId> rootsToFreeze(const Model& model, const std::string& key, const StepInput& input)
{
    std::vector<OpId> roots;
    for (const std::string& name : input.all("--to"))
        roots.push_back(resolveName(model.top, name).op);
    if (key.empty() && roots.empty()) {
        std::ranges::transform(model.outputs->tensors, std::back_inserter(roots), &Tensor::op);
        std::ranges::copy(addedOutputs(model), std::back_inserter(roots));
    }
    if (key.empty()) {
        std::ranges::copy(writesOwedTo(model, roots, {.control = true}), std::back_inserter(roots));
        return roots;
    }
    tf::MetaGraphDef alone;
    (*alone.mutable_signature_def())[key] = model.meta->signature_def().at(key);
    visitMetaReferences(
        alone, [&](const MetaReference& reference) { roots.push_back(resolveName(model.top, reference.name).op); });
    return roots;
}

/// A frozen graph has no saver, so such a table would be empty.
void refuseStoredTables(const ModelState& state, const OpSet& kept)
{
    for (const ResourceId id : std::views::keys(state.flow().accessesOf(kept)))
        if (const Binding& binding = state.binding(id);
            state.resources()[id].kind != ResourceKind::Variable && (binding.wasRestored || !binding.names.empty()))
            throw Refusal(cat("the outputs need ", state.describe(id),
                              ", whose content is in the checkpoint and cannot become a constant"));
}

void keepOnly(PatchBuilder& patch, const OpSet& kept)
{
    for (const OpId id : patch.graph().ops())
        if (!kept.contains(id))
            patch.remove(id);
    removeUnreachedFunctions(patch);
    for (const FunctionPtr& function : patch.model().library.functions())
        for (const OpId id : function->body.nodes())
            if (isVariable(function->body.op(id)))
                throw Refusal(cat(function->name(), " has the variable ", function->body.op(id).name,
                                  " in its body (inline first)"));
}

void requireRoomFor(const Model& model, std::int64_t valueBytes)
{
    std::int64_t total = valueBytes;
    const auto add = [&](const Graph& graph) {
        for (const OpId id : graph.nodes())
            if (isConst(graph.op(id)))
                total += static_cast<std::int64_t>(graph.op(id).attr("value").ByteSizeLong());
    };
    add(model.top);
    for (const FunctionPtr& function : model.library.functions())
        add(function->body);
    if (total > maxFileBytes)
        throw Refusal(
            cat("its constants would take at least ", counted(total, "byte"), ", and a GraphDef holds at most 2 GiB"),
            {"freeze a part with", {"--to"}});
}

void becomeValue(PatchBuilder& patch, OpId variable, Op value)
{
    const Op& old = patch.graph().op(variable);
    value.device = old.device;
    value.inputs.insert(value.inputs.end(), old.inputs.begin(), old.inputs.end());
    patch.edit(variable) = std::move(value);
}

void storeValues(PatchBuilder& patch, const StoredVariables& stored, const std::vector<OpId>& variables,
                 std::int64_t total)
{
    std::int64_t done = 0;
    for (const OpId id : variables) {
        const std::int64_t size = stored.byteSize(id);
        const auto report = [&](double share) {
            patch.progress().report((static_cast<double>(done) + share * static_cast<double>(size)) /
                                    static_cast<double>(total + 1));
        };
        becomeValue(patch, id, makeConst(patch.graph().op(id).name, stored.read(id, {{}, report})));
        done += size;
    }
}

void keepOneSignature(PatchBuilder& patch, const std::string& key)
{
    if (!patch.model().meta)
        return;

    std::vector<std::string> others = key.empty() ? Words() : signatureKeys(patch.model());
    const Words twins = twinsOf(patch.model(), key);
    std::erase(others, key);
    tf::MetaGraphDef& meta = patch.editMeta();
    for (const std::string& other : others)
        meta.mutable_signature_def()->erase(other);
    meta.clear_saver_def();
    // Its twins come back as copies of it.
    std::erase_if(others, [&](const std::string& other) { return std::ranges::count(twins, other) > 0; });
    if (!others.empty())
        patch.warn(cat("dropped the other signatures: ", listSome(others)));
}

void freeze(PatchBuilder& patch, const StepInput& input)
{
    const Model& original = patch.original();
    const std::string key = signatureToFreeze(original, input);
    const OpSet served = walkBackward(original.top, rootsToFreeze(original, key, input), {.control = true});
    if (input.has("--to")) {
        std::vector<Tensor> outputs;
        for (const std::string& name : input.all("--to"))
            outputs.push_back(resolveName(original.top, name).tensor());
        chooseOutputs(patch, std::move(outputs));
    }
    patch.keepShapes();
    patch.editStateEdits().isTrimmed = true;
    keepOneSignature(patch, key);
    inlineInitialAssignments(patch, served);

    const Model unfrozen = patch.model();
    const ModelState state(unfrozen);
    const OpSet kept = unionOf(served, walkBackward(unfrozen.top, state.initialisersFor(served), {.control = true}));
    refuseStoredTables(state, kept);
    keepOnly(patch, kept);
    InitialValues initial = takeInitialValues(patch, unfrozen, state, served);
    std::vector<OpId> variables = patch.graph().nodes();
    std::erase_if(variables,
                  [&](OpId id) { return !isVariable(patch.graph().op(id)) || initial.assetPaths.contains(id); });
    readVariablesByValue(patch, variables);
    for (auto& [id, value] : initial.values)
        becomeValue(patch, id, std::move(value));
    std::erase_if(variables, [&](OpId id) { return initial.values.contains(id); });
    if (variables.empty())
        return;

    const StoredVariables stored(original,
                                 input.has("--checkpoint") ? input.checkpointPath(input.one("--checkpoint")) : "");
    std::int64_t total = 0;
    for (const OpId id : variables)
        total += std::min(stored.byteSize(id), maxFileBytes + 1);
    requireRoomFor(patch.model(), total);
    storeValues(patch, stored, variables, total);
}
} // namespace

StepKind freezeStep()
{
    return {{"freeze",
             "Turns variables into constants with their stored values, and keeps what the outputs need.",
             "freeze --checkpoint model.ckpt-1000 --to logits",
             {{"--checkpoint", Arity::Optional, "Default: the SavedModel's or the .meta file's own.", "PREFIX",
               Takes::Checkpoint},
              {"--signature", Arity::Optional, "Keep this signature. Default: serving_default.", "KEY"},
              {"--to", Arity::Any, "Keep this op or tensor instead of a signature.", "X", Takes::Op}}},
            freeze,
            WorksIn::TopLevel};
}
} // namespace graft
