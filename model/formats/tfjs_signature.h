#pragma once
#include "model/graph/model.h"

#include <QJsonObject>

// Programs pass a TensorFlow.js model its inputs, and take its outputs, by the order of the keys in its JSON. Neither a
// QJsonObject nor a SignatureDef keeps an order.

namespace graft {
/// Keys, each with its TensorInfo as JSON.
using TfjsEnds = std::vector<std::pair<std::string, QJsonObject>>;

struct TfjsSignature {
    TfjsEnds inputs;
    TfjsEnds outputs;
};

/// `root` is the parsed `json`. A key that is a tensor's name loses its `:0`, which a SavedModel would not take. If the
/// file has only one side, the other is the one that TensorFlow.js would find in the topology.
[[nodiscard]] TfjsSignature readTfjsSignature(std::string_view json, const QJsonObject& root,
                                              const tf::GraphDef& topology);

/// TensorFlow.js keeps one key for each op. So an output that shares its op with another end gets an Identity.
[[nodiscard]] Model withAnOpForEachOutput(Model model);

/// The text of the JSON file: `root` with the model's default signature. Ends keep the places that they had in the
/// model's own file, and new ones follow in the order of their keys.
[[nodiscard]] std::string printTfjsJson(QJsonObject root, const Model& model);

/// Protobuf's JSON for a message.
[[nodiscard]] QJsonObject jsonOf(const google::protobuf::Message& message);
} // namespace graft
