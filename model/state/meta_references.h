#pragma once
#include "model/graph/model.h"

#include <array>

namespace graft {
/// The collections whose items are VariableDefs.
inline constexpr std::array variableCollections{"variables",       "trainable_variables",      "local_variables",
                                                "model_variables", "moving_average_variables", "global_step",
                                                "metric_variables"};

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
    /// "the saver", "signature serving_default", "collection variables".
    const std::string& holder;
    /// Whether a loader fails if it names nothing.
    bool isResolved = true;
};

/// Gives the name to put in a reference's place; nothing if what it names is gone.
using ReferenceMap = std::function<std::string(const MetaReference&)>;

/// Maps every such name: in signatures, savers, assets, collections, the variables, contexts and queue runners that
/// are serialised in collections, and the object graph. Drops whatever cannot do without a name that is gone, but
/// for the object graph, and returns a phrase for each loss. Whatever does not change keeps its bytes.
std::vector<std::string> mapMetaReferences(tf::MetaGraphDef& meta, const ReferenceMap& map);
} // namespace graft
