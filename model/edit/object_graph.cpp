#include "model/edit/object_graph.h"

#include "model/base/text.h"
#include "model/edit/patch_builder.h"
#include "model/edit/stale_shapes.h"
#include "model/proto/containers.pb.h"
#include "model/state/serving.h"
#include "model/walk/walk.h"

namespace graft {
namespace {
/// What the session loaders run to initialise and to serve, and the inputs that they feed.
OpSet servedOps(const Model& model)
{
    std::vector<OpId> roots = initialisersOf(model);
    for (const auto& [key, signature] : model.meta->signature_def()) {
        const Ends ends = signatureEnds(model.top, signature);
        for (const std::vector<End>* side : {&ends.inputs, &ends.outputs})
            for (const End& end : *side)
                roots.push_back(end.tensor.op);
    }
    return walkBackward(model.top, roots, {.control = true});
}

std::string reasonToDropObjects(const PatchBuilder& patch)
{
    const Model& before = patch.original();
    const Model& after = patch.model();
    std::set<std::string> captured;
    for (const tf::SavedObject& object : after.meta->object_graph_def().nodes())
        if (object.has_constant())
            captured.insert(object.constant().operation());
    if (captured.contains("") || after.meta->asset_file_def_size() < before.meta->asset_file_def_size())
        return "it needs ops that are gone";
    for (const std::string& function : objectGraphFunctions(after))
        if (before.library.find(function) && !after.library.find(function))
            return "it needs functions that are gone";
    const auto edits = patch.edits().find({});
    if (edits == patch.edits().end() || edits->second.before.empty())
        return {};
    const OpSet served = servedOps(before);
    for (const auto& [id, old] : edits->second.before) {
        if (!served.contains(id))
            continue;
        const Op* now = after.top.record(id).get();
        // That loader reads a captured Const from the top level.
        const bool isSeen =
            now && ((now->type == "Const" && captured.contains(now->name)) || computesTheSame(*old, *now));
        if (!isSeen || now->inputs != old->inputs)
            return "tf.saved_model.load would have ignored this edit of the top level";
    }
    return {};
}
} // namespace

void dropObjectGraph(PatchBuilder& patch, std::string_view reason)
{
    if (!patch.model().meta || !patch.model().meta->has_object_graph_def())
        return;
    tf::MetaGraphDef& meta = patch.editMeta();
    meta.clear_object_graph_def();
    // That loader would now take the init op's signature for a real one, and miss the assets among its inputs.
    if (const auto init = meta.signature_def().find(initSignatureKey); init != meta.signature_def().end()) {
        if (init->second.outputs().contains(initSignatureKey)) {
            auto& names = *(*meta.mutable_collection_def())[mainOpCollection].mutable_node_list();
            names.clear_value();
            names.add_value(init->second.outputs().at(initSignatureKey).name());
        }
        meta.mutable_signature_def()->erase(initSignatureKey);
    }
    patch.warn(cat("dropped the object graph, since ", reason,
                   ". The signatures work in every loader, but the loaded object has no other methods or attributes, "
                   "and Keras cannot load it"));
}

void keepLoadersAgreeing(PatchBuilder& patch)
{
    patch.commit();
    if (!patch.original().meta || !patch.model().meta->has_object_graph_def())
        return;
    if (const std::string reason = reasonToDropObjects(patch); !reason.empty())
        dropObjectGraph(patch, reason);
}
} // namespace graft
