#pragma once
#include "model/graph/model.h"

namespace graft {
/// The message that a file of this container holds: a GraphDef, a MetaGraphDef or a SavedModel. Like graphDefOf, it
/// borrows from the model. A graph that did not come from a SavedModel, and has no tags, is tagged `serve` in one.
[[nodiscard]] std::shared_ptr<const google::protobuf::Message> messageOf(const Model& model, Container container);
} // namespace graft
