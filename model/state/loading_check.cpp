#include "model/state/loading_check.h"

#include "model/base/text.h"
#include "model/graph/names.h"
#include "model/graph/summary.h"
#include "model/proto/containers.pb.h"
#include "model/state/model_state.h"
#include "model/state/serving.h"
#include "model/walk/walk.h"

namespace graft {
namespace {
/// Why the checkpoint cannot fill the resource. Empty if it can, or need not.
std::string storedFault(const Model& model, const Resource& resource, const Binding& binding)
{
    const auto lacks = [&](const StoredName& name) { return !model.values || !model.values->contains(name.key); };
    if (std::ranges::any_of(binding.names, lacks))
        return model.values ? "the checkpoint has no value for it" : "there is no checkpoint with its value";
    if (resource.kind != ResourceKind::Variable || binding.names.empty() || !binding.names[0].slice.empty())
        return {};
    const auto stored = model.values->typeOf(binding.names[0].key);
    const Shape declared =
        resource.maker->type == "Variable" ? Shape() : shapeFromProto(resource.maker->attr("shape").shape());
    if (!stored ||
        (stored->first == baseType(resource.maker->attr("dtype").type()) && compatible(stored->second, declared)))
        return {};
    return cat("the checkpoint holds ", dtypeName(stored->first), ' ', shapeText(stored->second), " for it");
}

/// By resource: who is the first to read it.
std::map<ResourceId, std::string> readersOf(const Model& model, const ModelState& state)
{
    std::map<ResourceId, std::string> readers;
    const auto note = [&](const OpSet& ops, const std::string& reader) {
        for (const auto& [id, access] : state.flow().accessesOf(ops))
            if (access.reads && !access.fills)
                readers.emplace(id, reader);
    };
    for (const std::string& key : signatureKeys(model))
        note(opsBehind(model.top, signatureEnds(model.top, model.meta->signature_def().at(key))), "signature " + key);
    note(walkBackward(model.top, initialisersOf(model), {.control = true}), "the init op");
    return readers;
}

void checkFillings(Inspection& inspection)
{
    const Model& model = inspection.model;
    const ModelState state(model);
    if (state.resources().empty())
        return;
    const std::vector<Filling> fillings = state.fillings();
    for (const auto& [id, reader] : readersOf(model, state)) {
        const Resource& resource = state.resources()[id];
        const std::string reads = cat(reader, " reads ", state.describe(id));
        const std::string fault = storedFault(model, resource, state.binding(id));
        // A checkpoint that was incomplete on opening is no fault of the graph.
        const bool isMissing =
            !model.values || (!fault.empty() && !model.values->contains(state.binding(id).names[0].key));
        if (fillings[id] == Filling::None)
            inspection.error(resource.handle.op, "unfilled",
                             cat(reads, ", which no saver restores and no init op fills"));
        else if (fillings[id] == Filling::OnlyInPython)
            inspection.warning(
                resource.handle.op, "filled-in-python",
                cat(reads, ", which only tf.saved_model.load fills: in a session or a server it is empty"));
        else if (!fault.empty())
            inspection.error(resource.handle.op, "stored-value", cat(reads, ", but ", fault)).severity =
                isMissing && model.origin.capabilities.isServable ? Severity::Warning : Severity::Error;
    }
}

void checkLoadersOps(Inspection& inspection)
{
    for (const auto& [root, work] : {std::pair(restoreOpOf(inspection.model), "restoring the checkpoint"),
                                     {initOpOf(inspection.model), "the init op"}})
        if (root != noOp)
            for (const OpId id : unfedOnLoading(inspection.model, root))
                inspection.error(id, cat("unfed-on-loading/", work),
                                 cat(work, " needs ", opName(inspection.graph, id), ", which no loader feeds"));
}

/// Without an object graph, Python copies the ops of a signature under names that are distinct whatever their case,
/// and then looks for the outputs under their old names.
void checkNamesByCase(Inspection& inspection)
{
    const Model& model = inspection.model;
    if (model.meta->has_object_graph_def())
        return;
    std::unordered_map<std::string, std::vector<OpId>> namesakes;
    std::vector<Ends> signatures;
    for (const std::string& key : signatureKeys(model))
        for (const End& end :
             signatures.emplace_back(signatureEnds(model.top, model.meta->signature_def().at(key))).outputs)
            namesakes[lowerCase(model.top.op(end.tensor.op).name)];
    for (const OpId id : signatures.empty() ? std::vector<OpId>() : model.top.nodes())
        if (const auto group = namesakes.find(lowerCase(model.top.op(id).name)); group != namesakes.end())
            group->second.push_back(id);
    for (const Ends& ends : signatures) {
        for (const End& end : ends.outputs) {
            const OpId id = end.tensor.op;
            for (const OpId other : namesakes[lowerCase(model.top.op(id).name)])
                if (model.top.op(other).name != model.top.op(id).name &&
                    walkBackward(model.top, {&id, 1}, {.control = true}).contains(other))
                    inspection.error(
                        id, "case",
                        cat("the output ", model.top.op(id).name, " and ", model.top.op(other).name,
                            " differ only in case, which tf.saved_model.load cannot tell apart (rename one)"));
        }
    }
}
} // namespace

void checkLoading(Inspection& inspection)
{
    if (!inspection.model.meta)
        return;
    checkFillings(inspection);
    checkLoadersOps(inspection);
    checkNamesByCase(inspection);
}

} // namespace graft
