#include "model/formats/container_writer.h"

#include "model/formats/graph_writer.h"
#include "model/proto/arena.h"
#include "model/proto/containers.pb.h"

namespace graft {
std::shared_ptr<const google::protobuf::Message> messageOf(const Model& model, Container container)
{
    if (container == Container::GraphDef)
        return graphDefOf(model);

    struct Parts {
        std::shared_ptr<tf::GraphDef> graph;
        std::shared_ptr<tf::SavedModel> saved = makeOnArena<tf::SavedModel>();
    };

    const auto parts = std::make_shared<Parts>(Parts{graphDefOf(model)});
    tf::SavedModel& saved = *parts->saved;
    tf::MetaGraphDef& meta = *tf::MetaGraphDef::default_instance().New(saved.GetArena());
    if (model.meta)
        meta = *model.meta;
    meta.unsafe_arena_set_allocated_graph_def(parts->graph.get());
    if (container == Container::MetaGraph)
        return {parts, &meta};

    const tf::SavedModel* original = model.origin.savedModel.get();
    saved.set_saved_model_schema_version(original ? original->saved_model_schema_version() : 1);
    if (!original) {
        if (meta.meta_info_def().tags().empty())
            meta.mutable_meta_info_def()->add_tags("serve");
        saved.mutable_meta_graphs()->UnsafeArenaAddAllocated(&meta);
        return {parts, &saved};
    }
    for (int index = 0; index < original->meta_graphs_size(); ++index)
        saved.mutable_meta_graphs()->UnsafeArenaAddAllocated(
            index == model.origin.metaIndex ? &meta : const_cast<tf::MetaGraphDef*>(&original->meta_graphs(index)));
    tf::SavedModel::GetReflection()->MutableUnknownFields(&saved)->MergeFrom(
        tf::SavedModel::GetReflection()->GetUnknownFields(*original));
    return {parts, &saved};
}
} // namespace graft
