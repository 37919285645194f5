#include "model/steps/state/freeze.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/edit/object_graph.h"
#include "model/graph/calls.h"
#include "model/graph/names.h"
#include "model/graph/summary.h"
#include "model/platform/files.h"
#include "model/proto/containers.pb.h"
#include "model/state/meta_references.h"
#include "model/state/serving.h"
#include "model/state/table_initialisers.h"
#include "model/state/variables.h"
#include "model/steps/operands.h"
#include "model/steps/state/variable_reads.h"
#include "model/walk/walk.h"

#include <algorithm>

// Freezing prunes first, so that only variables which the outputs need are read from the checkpoint. Then all that took
// a variable by handle is rewritten to take its value (variable_reads.h), and each variable becomes a Const of its
// name.

namespace graft {
namespace {
std::string signatureToFreeze(const Model& model, const StepInput& input)
{
    if (input.has("--to") && input.has("--signature"))
        throw UsageError("give either --signature or --to");
    if (input.has("--to"))
        return {};
    const std::vector<std::string> keys = signatureKeys(model);
    if (keys.empty())
        throw Refusal("the model has no signature (name its outputs with --to)");
    std::string key = input.optional("--signature").value_or(keys.size() == 1 ? keys[0] : "serving_default");
    requireSignature(model, key);
    return key;
}

std::vector<OpId> rootsToFreeze(const Model& model, const std::string& key, const StepInput& input)
{
    std::vector<OpId> roots;
    for (const std::string& name : input.all("--to"))
        roots.push_back(resolveName(model.top, name).op);
    if (key.empty())
        return roots;
    tf::MetaGraphDef alone;
    (*alone.mutable_signature_def())[key] = model.meta->signature_def().at(key);
    mapMetaReferences(alone, [&](const MetaReference& reference) {
        roots.push_back(resolveName(model.top, reference.name).op);
        return reference.name;
    });
    return roots;
}

/// What the init op assigns to variables. It runs after restoring, so these values win over stored ones.
std::map<OpId, OpId> initialAssignments(const Model& model)
{
    std::map<OpId, OpId> assignments;
    for (const OpId id : walkBackward(model.top, initialisersOf(model), {.control = true}).ids()) {
        const Op& op = model.top.op(id);
        if (op.has(Trait::AssignsVariable) && op.dataInputs().size() == 2 && isVariable(model.top.op(op.inputs[0].op)))
            assignments[op.inputs[0].op] = id;
    }
    return assignments;
}

/// A frozen graph has no saver, so such a table would be empty.
void refuseRestoredTables(const Model& model, const OpSet& kept)
{
    const OpId restore = model.meta ? model.top.find(model.meta->saver_def().restore_op_name()) : noOp;
    if (restore != noOp)
        for (const OpId id : intersection(kept, walkBackward(model.top, {&restore, 1}, {.control = true})).ids())
            if (const Op& op = model.top.op(id); op.has(Trait::MutableTable))
                throw Refusal(cat("the outputs need the table ", op.name,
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
        throw Refusal(cat("its constants would take at least ", counted(total, "byte"),
                          ", and a GraphDef holds at most 2 GiB (freeze a part with --to)"));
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

/// Lets each variable that the init op assigns stand for the assigned tensor, and returns those variables' new ops.
std::map<OpId, Op> shortCutAssignments(PatchBuilder& patch, const OpSet& served)
{
    const Graph& graph = patch.graph();
    std::map<OpId, Op> values;
    for (const auto& [variable, assign] : initialAssignments(patch.original())) {
        if (!graph.contains(variable))
            continue;
        const Graph& before = patch.original().top;
        const Tensor value = before.op(assign).inputs[1];
        const Op& source = before.op(behindIdentities(before, value).op);
        if (served.contains(assign) || (served.contains(variable) && !isConst(source)))
            throw Refusal(cat("the outputs need ", graph.op(variable).name, ", which ", before.op(assign).name,
                              " writes when the model is loaded"));
        const DType type = before.dtype(value);
        values[variable] = makeIdentity(graph.op(variable).name, value, type);
        if (graph.contains(assign))
            patch.edit(assign) = makeIdentity(graph.op(assign).name, value, type);
    }
    return values;
}

void keepOneSignature(PatchBuilder& patch, const std::string& key)
{
    if (!patch.model().meta)
        return;
    dropObjectGraph(patch, "a frozen model has no variables for it");
    std::vector<std::string> others = key.empty() ? Words() : signatureKeys(patch.model());
    std::erase(others, key);
    tf::MetaGraphDef& meta = patch.editMeta();
    for (const std::string& other : others)
        meta.mutable_signature_def()->erase(other);
    meta.clear_saver_def();
    if (!others.empty())
        patch.warn(cat("dropped the other signatures: ", listSome(others)));
}

void freeze(PatchBuilder& patch, const StepInput& input)
{
    if (!patch.function().empty())
        throw Refusal("variables belong to the top level, not to a function");
    const Model& original = patch.original();
    const std::string key = signatureToFreeze(original, input);
    const OpSet served = walkBackward(original.top, rootsToFreeze(original, key, input), {.control = true});
    refuseRestoredTables(original, served);
    OpSet kept = unionOf(served, walkBackward(original.top, tableInitialisersFor(original, served), {.control = true}));
    for (const auto& [variable, assign] : initialAssignments(original))
        if (kept.contains(variable))
            kept = unionOf(kept,
                           walkBackward(original.top, {&original.top.op(assign).inputs[1].op, 1}, {.control = true}));

    patch.keepShapes();
    keepOneSignature(patch, key);
    keepOnly(patch, kept);
    std::vector<OpId> variables = patch.graph().nodes();
    std::erase_if(variables, [&](OpId id) { return !isVariable(patch.graph().op(id)); });
    std::map<OpId, Op> assigned = shortCutAssignments(patch, served);
    readVariablesByValue(patch, variables);
    for (auto& [id, value] : assigned)
        becomeValue(patch, id, std::move(value));
    std::erase_if(variables, [&](OpId id) { return assigned.contains(id); });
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
            freeze};
}
} // namespace graft
