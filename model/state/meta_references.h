#pragma once
#include "model/graph/model.h"

#include <array>

namespace graft {
/// The collections whose items are VariableDefs.
inline constexpr std::array variableCollections{"variables",       "trainable_variables",      "local_variables",
                                                "model_variables", "moving_average_variables", "global_step",
                                                "metric_variables"};

/// A part of a MetaGraphDef that names ops.
struct MetaPart {
    enum class Kind : std::uint8_t {
        Signature,
        /// The signature or the collection that names the init op.
        InitOp,
        Saver,
        Asset,
        VariableList,
        /// The context of a cond or a loop. It lists all their ops, and serves only to go on building the graph.
        Context,
        OtherCollection,
        ObjectGraph,
    };

    Kind kind = Kind::Signature;
    /// For people: "the saver", "signature serving_default", "collection variables".
    std::string label;
    /// Of a signature or a collection.
    std::string key = {};

    auto operator<=>(const MetaPart&) const = default;

    /// Whether loaders need what it names, and saving makes it anew if that is gone.
    [[nodiscard]] bool isForLoading() const
    {
        return kind == Kind::InitOp || kind == Kind::Saver || kind == Kind::VariableList;
    }
};

/// What a part has lost with the ops that it named.
struct MetaLoss {
    MetaPart part;
    /// For people: "2 items of collection variables".
    std::string label;
    bool isWhole = false;
};

/// A name of a top-level op or tensor in a MetaGraphDef.
struct MetaReference {
    enum class Kind {
        /// Stands for a value, so whatever takes over that value will do.
        Value,
        /// Stands for this very op.
        Op,
    };

    const std::string& name;
    Kind kind;
    const MetaPart& part;
    /// Whether a loader fails if it names nothing.
    bool isResolved = true;
};

/// Gives the name to put in a reference's place; nothing if what it names is gone.
using ReferenceMap = std::function<std::string(const MetaReference&)>;

/// Maps every such name: in signatures, savers, assets, collections, the variables, contexts and queue runners that
/// are serialised in collections, and the object graph. Drops whatever cannot do without a name that is gone, but
/// for the object graph, and returns each loss. Whatever does not change keeps its bytes.
std::vector<MetaLoss> mapMetaReferences(tf::MetaGraphDef& meta, const ReferenceMap& map);

/// The same without a change.
void visitMetaReferences(const tf::MetaGraphDef& meta, const std::function<void(const MetaReference&)>& visit);
} // namespace graft
