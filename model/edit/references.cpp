#include "model/edit/references.h"

#include "model/base/text.h"
#include "model/edit/name_changes.h"
#include "model/edit/patch_builder.h"
#include "model/edit/signatures.h"
#include "model/edit/stale_shapes.h"
#include "model/edit/twins.h"
#include "model/graph/colocation.h"
#include "model/graph/ends.h"
#include "model/graph/summary.h"
#include "model/proto/containers.pb.h"
#include "model/state/bindings.h"
#include "model/state/meta_references.h"
#include "model/state/serving.h"

namespace graft {
namespace {
void followColocation(PatchBuilder& patch, const NameChanges& names)
{
    const Graph& graph = patch.graph();
    for (const OpId id : graph.opsColocatedWith(names.formerNames()))
        if (auto attrs = mapColocation(patch.op(id), [&](const std::string& name) { return names.op(name); }))
            patch.edit(id).attrs = std::move(*attrs);
}

/// Without an init op, no loader would fill the tables that a step has kept.
void regroupInitialisers(PatchBuilder& patch)
{
    const Model& before = patch.original();
    const OpId init = initOpOf(before);
    if (init == noOp || patch.model().top.contains(init) || patch.model().top.find(before.top.op(init).name) != noOp)
        return;
    patch.enter({});
    Op group = makeOp(before.top.op(init).name, "NoOp");
    for (const OpId id : initialisersOf(before))
        if (patch.graph().contains(id))
            group.inputs.push_back({id, controlPort});
    if (!group.inputs.empty())
        patch.add(std::move(group));
    patch.commit();
}

/// Returns a phrase for each thing that it had to drop.
std::vector<MetaLoss> followMeta(PatchBuilder& patch, const NameChanges& names)
{
    tf::MetaGraphDef meta = *patch.model().meta;
    bool changed = false;
    const std::vector<MetaLoss> losses = mapMetaReferences(meta, [&](const MetaReference& reference) {
        std::string name = reference.kind == MetaReference::Kind::Value ? names.reference(reference.name)
                                                                        : names.exactReference(reference.name);
        changed = changed || name != reference.name;
        return name;
    });
    if (changed)
        patch.setMeta(std::move(meta));
    return changed ? losses : std::vector<MetaLoss>();
}

/// Saving rebuilds the saver, the init op and the lists of variables, and a twin signature has come back by now.
void warnOfLosses(PatchBuilder& patch, const std::vector<MetaLoss>& losses)
{
    Words labels;
    for (const auto& [part, label, isWhole] : losses) {
        const bool isBack =
            isWhole && part.kind == MetaPart::Kind::Signature && patch.model().meta->signature_def().contains(part.key);
        if (!part.isForLoading() && !isBack)
            labels.push_back(label);
    }
    if (!labels.empty())
        patch.noteBookkeeping(cat("these were removed, because their ops are gone: ", listSome(labels, 12)));
}

/// Whether a signature no longer has one of the tensors that it took or gave.
bool movesAnEnd(const Model& before, const Model& after)
{
    for (const std::string& key : before.meta == after.meta ? Words() : signatureKeys(before)) {
        if (!after.meta->signature_def().contains(key))
            continue;
        const Ends old = signatureEnds(before.top, before.meta->signature_def().at(key));
        const Ends now = signatureEnds(after.top, after.meta->signature_def().at(key));
        for (const auto side : {&Ends::inputs, &Ends::outputs})
            for (const End& end : old.*side)
                if (std::ranges::count(now.*side, end.tensor, &End::tensor) == 0)
                    return true;
    }
    return false;
}

/// Only then need saving look for methods that would still give the old numbers.
void noteChangedResults(PatchBuilder& patch)
{
    const Model& model = patch.model();
    if (patch.keepsShapes() || !model.meta || !model.meta->has_object_graph_def() ||
        (model.stateEdits && model.stateEdits->changesResults))
        return;
    const auto changesAnOp = [&](const auto& entry) {
        return !changedOps(model.graph(entry.first), entry.second).empty();
    };
    if (std::ranges::any_of(patch.edits(), changesAnOp) || movesAnEnd(patch.original(), model))
        patch.editStateEdits().changesResults = true;
}

void forgetRemovedFunctions(PatchBuilder& patch)
{
    const auto isGone = [&](const std::string& name) {
        return patch.original().library.find(name) && !patch.model().library.find(name);
    };
    const auto dangles = [&](const tf::GradientDef& entry) {
        return isGone(entry.function_name()) || isGone(entry.gradient_func());
    };
    const auto lacksFunction = [&](const tf::RegisteredGradient& entry) { return isGone(entry.gradient_func()); };
    const tf::FunctionDefLibrary& stored = patch.model().graphHeader->library();
    if (std::ranges::any_of(stored.gradient(), dangles) ||
        std::ranges::any_of(stored.registered_gradients(), lacksFunction)) {
        tf::FunctionDefLibrary& library = *patch.editGraphHeader().mutable_library();
        auto& plain = *library.mutable_gradient();
        plain.erase(std::ranges::remove_if(plain, dangles).begin(), plain.end());
        auto& registered = *library.mutable_registered_gradients();
        registered.erase(std::ranges::remove_if(registered, lacksFunction).begin(), registered.end());
    }
    if (const std::shared_ptr<const tf::MetaGraphDef> meta = patch.model().meta)
        for (const auto& [function, alias] : meta->meta_info_def().function_aliases())
            if (isGone(function))
                patch.editMeta().mutable_meta_info_def()->mutable_function_aliases()->erase(function);
}
} // namespace

void followReferences(PatchBuilder& patch)
{
    patch.commit();
    regroupInitialisers(patch);
    const bool editsMeta = patch.model().meta != patch.original().meta;
    std::vector<MetaLoss> losses;
    for (const auto& [function, edits] : patch.edits()) {
        patch.enter(function);
        const NameChanges names(patch.graph(), edits);
        if (names.empty())
            continue;
        followColocation(patch, names);
        if (function.empty() && patch.original().meta)
            losses = followMeta(patch, names);
    }
    const std::shared_ptr<const tf::MetaGraphDef> followed = patch.model().meta;
    if (!patch.partsTwins())
        keepTwinsAlike(patch);
    warnOfLosses(patch, losses);
    forgetRemovedFunctions(patch);
    updateSignatures(patch, editsMeta || !losses.empty() || patch.model().meta != followed);
    noteChangedResults(patch);
}
} // namespace graft
