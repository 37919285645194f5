#pragma once
#include "model/proto/messages.h"
#include "tests/fuzz/target.h"

namespace graft::fuzz {
/// Sets, adds, repeats or removes one field at any depth. Numbers come from the edges of their ranges, and strings
/// mostly from elsewhere in the message, which rewires a graph.
void mutateMessage(google::protobuf::Message& root, Random& random);

/// Bytes that are not such a message stay as they are.
template <typename Message>
[[nodiscard]] std::string mutatedAs(const std::string& bytes, Random& random)
{
    Message message;
    if (!parseBinary(bytes, message))
        return bytes;
    mutateMessage(message, random);
    return printBinary(message);
}
} // namespace graft::fuzz
