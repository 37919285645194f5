#pragma once
#include "model/graph/model.h"

namespace graft {
/// In all graphs and functions of a file together. An empty node takes two bytes on disk and hundreds in memory, so
/// the size of a file alone bounds nothing.
constexpr std::int64_t maxOps = 2'000'000;

/// These count before anything is built, and throw an Error past maxOps.
void requireFewOpsInBinary(std::string_view bytes, Container container);
void requireFewOpsInText(std::string_view text);
} // namespace graft
