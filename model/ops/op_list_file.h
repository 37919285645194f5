#pragma once
#include "model/ops/op_table.h"

namespace graft {
/// A text or binary OpList, gzipped or not. Throws a FileError that names the path and the cause.
[[nodiscard]] tf::OpList readOpList(const std::string& path);
/// The same for bytes at hand. `path` is used for messages.
[[nodiscard]] tf::OpList parseOpList(const std::string& bytes, const std::string& path);

/// Whether the entry has only its name, as a stripped op list gives a type that its writer did not know.
[[nodiscard]] bool isNameOnly(const tf::OpDef& definition);
} // namespace graft
