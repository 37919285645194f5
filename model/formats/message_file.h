#pragma once
#include "model/formats/format.h"

// What the formats that are one protobuf message share.

namespace graft {
/// Notes what a text form of the message would lose, and objects to losing the comments of the model's own file.
void planMessageFile(Saving& saving, const std::function<MessagePtr()>& makeMessage);

/// Whether the message itself has fields that the schema lacks.
[[nodiscard]] bool hasOwnUnknownFields(const google::protobuf::Message& message);
} // namespace graft
