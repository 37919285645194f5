#pragma once
#include "model/values/shape.h"

#include <functional>

namespace tensorflow {
class TensorSliceProto;
}

namespace graft {
/// A box within a larger tensor: the part that one piece of a partitioned variable holds.
struct Slice {
    Dims start;
    Dims size;

    [[nodiscard]] static Slice whole(const Dims& dims) { return {Dims(dims.size()), dims}; }

    /// Whether it has the tensor's rank and lies within it.
    [[nodiscard]] bool fits(const Dims& dims) const;
    bool operator==(const Slice&) const = default;
};

/// With -1 for the size of a whole dimension, as in the slice's key.
[[nodiscard]] Slice sliceAsListed(const tf::TensorSliceProto& listed);
/// Reads RestoreV2's `shape_and_slices` spelling, such as `4 3 0,2:-`. Throws an Error if it is not of such a tensor.
[[nodiscard]] Slice parseSlice(const std::string& text, const Dims& dims);

/// The key under which a checkpoint stores one slice of a tensor. A size of -1 stands for a whole dimension.
[[nodiscard]] std::string sliceKey(std::string_view name, const Slice& slice);

/// How many elements two slices of one tensor share.
[[nodiscard]] std::int64_t overlapSize(const Slice& a, const Slice& b);
/// Calls `copy` with the first element in each slice, and the length, of every contiguous run that they share.
void forEachSharedRun(const Slice& from, const Slice& to,
                      const std::function<void(std::int64_t, std::int64_t, std::int64_t)>& copy);

/// Copies what two slices share. Both tensors have their numbers as `tensor_content`, or every string by itself.
void copySharedElements(const tf::TensorProto& piece, const Slice& from, tf::TensorProto& tensor, const Slice& to);
} // namespace graft
