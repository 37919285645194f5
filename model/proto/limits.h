#pragma once
#include "model/proto/schema.h"

namespace graft {
/// In all graphs and functions of a file together. A function counts as one too.
constexpr std::int64_t maxOps = 2'000'000;
/// The memory that parsing may take beyond the size of the file. An empty message is two bytes on disk and up to
/// hundreds in memory, so the size of a file alone bounds nothing.
constexpr std::int64_t maxStructureBytes = std::int64_t{1} << 31;
/// In a function, a few bytes such as `split:output` can stand for a million edges.
constexpr std::int64_t maxListedEdges = 10'000'000;
/// Protobuf's own limit for binary messages.
constexpr int maxNesting = 100;

/// These estimate before anything is built, and throw an Error past a limit.
/// Malformed input is left for the parser to refuse.
void requireAffordableBinary(std::string_view bytes, const google::protobuf::Descriptor& schema);
void requireAffordableText(std::string_view text, const google::protobuf::Descriptor& schema);
} // namespace graft
