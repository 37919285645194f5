#include "model/edit/references.h"

#include "model/base/text.h"
#include "model/edit/name_changes.h"
#include "model/edit/object_graph.h"
#include "model/edit/patch_builder.h"
#include "model/edit/signatures.h"
#include "model/graph/colocation.h"
#include "model/proto/containers.pb.h"
#include "model/state/meta_references.h"
#include "model/state/serving.h"

namespace graft {
namespace {
void followColocation(PatchBuilder& patch, const NameChanges& names)
{
    for (const OpId id : patch.graph().opsColocatedWith(names.formerNames()))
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

void followMeta(PatchBuilder& patch, const NameChanges& names)
{
    tf::MetaGraphDef meta = *patch.model().meta;
    bool changed = false;
    const std::vector<std::string> losses = mapMetaReferences(meta, [&](const MetaReference& reference) {
        std::string name = reference.kind == MetaReference::Kind::Value ? names.reference(reference.name)
                                                                        : names.exactReference(reference.name);
        changed = changed || name != reference.name;
        return name;
    });
    if (changed)
        patch.editMeta() = std::move(meta);
    if (changed && !losses.empty())
        patch.warn(cat("dropped what named ops that are gone: ", listSome(losses, 12)));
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
    for (const auto& [function, edits] : patch.edits()) {
        patch.enter(function);
        const NameChanges names(patch.graph(), edits);
        if (names.empty())
            continue;
        followColocation(patch, names);
        if (function.empty() && patch.original().meta)
            followMeta(patch, names);
    }
    forgetRemovedFunctions(patch);
    updateSignatures(patch);
    keepLoadersAgreeing(patch);
}
} // namespace graft
