#pragma once
#include "model/base/progress.h"
#include "model/graph/model.h"

namespace graft {
struct Detected {
    Container container = Container::GraphDef;
    Encoding encoding = Encoding::Binary;
    /// A GraphDef, a MetaGraphDef or a SavedModel, on an arena.
    std::shared_ptr<google::protobuf::Message> message;
};

/// Parses unpacked bytes as whatever they are. Throws an Error that says what is wrong, or what they look like.
[[nodiscard]] Detected detect(std::string_view bytes, const Progress& progress = {});

/// Parses binary bytes whose type is known. Null if they are malformed or hold no op.
[[nodiscard]] std::shared_ptr<google::protobuf::Message> parseContainer(std::string_view bytes, Container container);
} // namespace graft
