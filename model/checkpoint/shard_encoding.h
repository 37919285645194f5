#pragma once
#include "model/values/dtype.h"

#include <optional>

namespace graft {
/// A tensor's elements as a checkpoint's shard holds them.
struct ShardBytes {
    std::string bytes;
    /// Masked, as the index has it.
    std::uint32_t checksum = 0;
};

/// Takes any encoding. Throws a Refusal if the tensor is malformed or too large.
[[nodiscard]] ShardBytes shardBytesOf(const tf::TensorProto& tensor);

/// Adds `count` stored strings to the tensor, and returns their masked checksum; or nothing if the bytes are not
/// stored strings.
[[nodiscard]] std::optional<std::uint32_t> unpackStoredStrings(std::string_view bytes, std::int64_t count,
                                                               tf::TensorProto& tensor);
} // namespace graft
