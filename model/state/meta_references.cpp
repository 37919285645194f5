#include "model/state/meta_references.h"

#include "model/base/text.h"
#include "model/proto/containers.pb.h"
#include "model/proto/messages.h"
#include "model/state/serving.h"

#include <algorithm>

namespace graft {
namespace {
template <typename Map>
std::set<std::string> sortedKeysOf(const Map& map)
{
    std::set<std::string> keys;
    for (const auto& [key, value] : map)
        keys.insert(key);
    return keys;
}

MetaPart::Kind kindOfCollection(const std::string& key)
{
    if (key == mainOpCollection)
        return MetaPart::Kind::InitOp;
    if (key == "cond_context" || key == "while_context")
        return MetaPart::Kind::Context;
    return std::ranges::count(variableCollections, key) > 0 ? MetaPart::Kind::VariableList
                                                            : MetaPart::Kind::OtherCollection;
}

/// Each `follow` maps the names in one part, and tells whether the part can stay.
class MetaMapper {
public:
    explicit MetaMapper(const ReferenceMap& map) : m_map(map) {}

    std::vector<MetaLoss> run(tf::MetaGraphDef& meta)
    {
        using enum MetaPart::Kind;
        for (const std::string& key : sortedKeysOf(meta.signature_def())) {
            m_part = {key == initSignatureKey ? InitOp : Signature, "signature " + key, key};
            if (!follow(meta.mutable_signature_def()->at(key))) {
                meta.mutable_signature_def()->erase(key);
                m_losses.push_back({m_part, m_part.label, true});
            }
        }
        m_part = {Saver, "the saver"};
        if (meta.has_saver_def() && !follow(*meta.mutable_saver_def())) {
            meta.clear_saver_def();
            m_losses.push_back({m_part, m_part.label, true});
        }
        m_part = {Asset, "an asset"};
        if (const int lost = keepIf(*meta.mutable_asset_file_def(), [this](auto& asset) { return follow(asset); }))
            m_losses.push_back({m_part, counted(lost, "asset")});
        for (const std::string& key : sortedKeysOf(meta.collection_def())) {
            m_part = {kindOfCollection(key), "collection " + key, key};
            const auto [lost, left] = followCollection(key, meta.mutable_collection_def()->at(key));
            if (lost > 0)
                m_losses.push_back(
                    {m_part, left == 0 ? m_part.label : cat(counted(lost, "item"), " of ", m_part.label), left == 0});
            if (lost > 0 && left == 0)
                meta.mutable_collection_def()->erase(key);
        }
        m_part = {ObjectGraph, "the object graph"};
        if (meta.has_object_graph_def())
            for (tf::SavedObject& object : *meta.mutable_object_graph_def()->mutable_nodes())
                if (object.has_constant())
                    follow(object.mutable_constant()->mutable_operation(), Kind::Op);
        return std::move(m_losses);
    }

private:
    using Kind = MetaReference::Kind;
    template <typename Item>
    using List = google::protobuf::RepeatedPtrField<Item>;

    /// Returns how many went. `stays` may change the item.
    template <typename Item, typename Stays>
    static int keepIf(List<Item>& items, const Stays& stays)
    {
        int kept = 0;
        for (int at = 0; at < items.size(); ++at)
            if (stays(items[at]))
                items.SwapElements(at, kept++);
        const int lost = items.size() - kept;
        items.DeleteSubrange(kept, lost);
        return lost;
    }

    bool follow(std::string* name, Kind kind = Kind::Value, bool isResolved = true)
    {
        if (name->empty())
            return true;
        std::string mapped = m_map({*name, kind, m_part, isResolved});
        m_changed = m_changed || mapped != *name;
        *name = std::move(mapped);
        return !name->empty();
    }

    int followEach(List<std::string>* names, Kind kind)
    {
        return keepIf(*names, [&](std::string& name) { return follow(&name, kind); });
    }

    bool follow(tf::TensorInfo& info)
    {
        if (info.has_coo_sparse()) {
            tf::TensorInfo::CooSparse& parts = *info.mutable_coo_sparse();
            return follow(parts.mutable_indices_tensor_name()) && follow(parts.mutable_values_tensor_name()) &&
                   follow(parts.mutable_dense_shape_tensor_name());
        }
        if (info.has_composite_tensor())
            return std::ranges::all_of(*info.mutable_composite_tensor()->mutable_components(),
                                       [this](tf::TensorInfo& part) { return follow(part); });
        return info.name().empty() || follow(info.mutable_name());
    }

    bool follow(tf::SignatureDef& signature)
    {
        std::vector<MetaLoss> losses;
        const bool hadOutputs = !signature.outputs().empty();
        for (const bool isInput : {true, false}) {
            auto& infos = isInput ? *signature.mutable_inputs() : *signature.mutable_outputs();
            for (const std::string& key : sortedKeysOf(infos)) {
                if (follow(infos.at(key)))
                    continue;
                infos.erase(key);
                if (isInput)
                    signature.mutable_defaults()->erase(key);
                losses.push_back({m_part, cat(isInput ? "input " : "output ", key, " of ", m_part.label)});
            }
        }
        if (hadOutputs && signature.outputs().empty())
            return false;
        m_losses.insert(m_losses.end(), losses.begin(), losses.end());
        return true;
    }

    bool follow(tf::SaverDef& saver)
    {
        return follow(saver.mutable_filename_tensor_name()) && follow(saver.mutable_restore_op_name(), Kind::Op) &&
               follow(saver.mutable_save_tensor_name(), Kind::Op, false);
    }

    bool follow(tf::AssetFileDef& asset) { return !asset.has_tensor_info() || follow(*asset.mutable_tensor_info()); }

    bool follow(tf::VariableDef& variable)
    {
        follow(variable.mutable_initial_value_name());
        const bool hasSnapshot =
            follow(variable.mutable_snapshot_name(), variable.is_resource() ? Kind::Op : Kind::Value);
        return follow(variable.mutable_variable_name(), Kind::Op) &&
               follow(variable.mutable_initializer_name(), Kind::Op) && hasSnapshot;
    }

    bool follow(tf::QueueRunnerDef& runner)
    {
        followEach(runner.mutable_enqueue_op_name(), Kind::Op);
        return follow(runner.mutable_queue_name(), Kind::Op) && follow(runner.mutable_close_op_name(), Kind::Op) &&
               follow(runner.mutable_cancel_op_name(), Kind::Op) && !runner.enqueue_op_name().empty();
    }

    /// The tensors of a context. Those from outside are listed too, and are the keys of `external_values`.
    void follow(tf::ValuesDef& values)
    {
        const std::map<std::string, std::string> external(values.external_values().begin(),
                                                          values.external_values().end());
        std::set<std::string> dropped;
        values.clear_external_values();
        for (const auto& [key, value] : external) {
            std::string outer = key;
            std::string inner = value;
            if (follow(&inner, Kind::Op) && follow(&outer, Kind::Op, false))
                (*values.mutable_external_values())[outer] = inner;
            else
                dropped.insert(key);
        }
        keepIf(*values.mutable_values(), [&](std::string& name) {
            const bool isResolved = !external.contains(name);
            return !dropped.contains(name) && follow(&name, Kind::Op, isResolved);
        });
    }

    template <typename Context>
    void followInside(Context& context)
    {
        if (context.has_values_def())
            follow(*context.mutable_values_def());
        keepIf(*context.mutable_nested_contexts(), [this](tf::ControlFlowContextDef& nested) {
            return nested.has_cond_ctxt() ? follow(*nested.mutable_cond_ctxt())
                                          : !nested.has_while_ctxt() || follow(*nested.mutable_while_ctxt());
        });
    }

    bool follow(tf::CondContextDef& context)
    {
        followInside(context);
        return follow(context.mutable_pred_name()) && follow(context.mutable_pivot_name(), Kind::Op);
    }

    bool follow(tf::WhileContextDef& context)
    {
        followInside(context);
        followEach(context.mutable_loop_enter_names(), Kind::Op);
        followEach(context.mutable_loop_exit_names(), Kind::Op);
        follow(context.mutable_maximum_iterations_name());
        return follow(context.mutable_pivot_name(), Kind::Op) &&
               follow(context.mutable_pivot_for_pred_name(), Kind::Op) &&
               follow(context.mutable_pivot_for_body_name(), Kind::Op);
    }

    template <typename Message>
    bool followSerialised(std::string& bytes)
    {
        Message message;
        m_changed = false;
        if (!parseBinary(bytes, message))
            return true;
        const bool stays = follow(message);
        if (m_changed)
            bytes = printBinary(message);
        return stays;
    }

    /// Only the key tells what the bytes are. Under any other key they are opaque.
    bool followBytes(std::string_view key, std::string& bytes)
    {
        if (std::ranges::find(variableCollections, key) != variableCollections.end())
            return followSerialised<tf::VariableDef>(bytes);
        if (key == "cond_context")
            return followSerialised<tf::CondContextDef>(bytes);
        if (key == "while_context")
            return followSerialised<tf::WhileContextDef>(bytes);
        if (key == "queue_runners")
            return followSerialised<tf::QueueRunnerDef>(bytes);
        return key != "savers" || followSerialised<tf::SaverDef>(bytes);
    }

    /// How many items went, and how many are left.
    std::pair<int, int> followCollection(const std::string& key, tf::CollectionDef& collection)
    {
        int lost = 0;
        if (collection.has_node_list())
            lost = followEach(collection.mutable_node_list()->mutable_value(), Kind::Value);
        else if (collection.has_bytes_list())
            lost = keepIf(*collection.mutable_bytes_list()->mutable_value(),
                          [&](std::string& bytes) { return followBytes(key, bytes); });
        else if (collection.has_any_list() && key == "saved_model_assets")
            lost = keepIf(*collection.mutable_any_list()->mutable_value(), [this](google::protobuf::Any& packed) {
                return followSerialised<tf::AssetFileDef>(*packed.mutable_value());
            });
        return {lost, collection.node_list().value_size() + collection.bytes_list().value_size() +
                          collection.any_list().value_size()};
    }

    const ReferenceMap& m_map;
    MetaPart m_part;
    bool m_changed = false;
    std::vector<MetaLoss> m_losses;
};
} // namespace

std::vector<MetaLoss> mapMetaReferences(tf::MetaGraphDef& meta, const ReferenceMap& map)
{
    return MetaMapper(map).run(meta);
}

void visitMetaReferences(const tf::MetaGraphDef& meta, const std::function<void(const MetaReference&)>& visit)
{
    tf::MetaGraphDef copy = meta;
    mapMetaReferences(copy, [&](const MetaReference& reference) {
        visit(reference);
        return reference.name;
    });
}
} // namespace graft
