#pragma once
#include "model/graph/model.h"

#include <QString>

#include <map>

namespace graft::test {
/// Text for one function, from a head like `f(x, w: resource) -> (y = m:z:0, ^effect)` and
/// statements for its body. A dtype left out is float32, and inputs are spelt as a function stores them.
[[nodiscard]] std::string functionText(const std::string& head, std::string_view statements);
/// Text GraphDef with those functions.
[[nodiscard]] std::string libraryText(const std::vector<std::string>& functions);
/// A statement for a StatefulPartitionedCall with one float32 output. `types` is a list like `DT_FLOAT DT_RESOURCE`.
[[nodiscard]] std::string callStatement(const std::string& name, const std::string& function, const std::string& inputs,
                                        const std::string& types = "DT_FLOAT");

/// A binary MetaGraphDef of the statements. `meta` is text MetaGraphDef, and `extra` text GraphDef, to merge in.
[[nodiscard]] std::string metaGraphBytes(std::string_view statements, std::string_view meta,
                                         std::string_view extra = {});
[[nodiscard]] Model metaModelFrom(std::string_view statements, std::string_view meta, std::string_view extra = {});
/// Text MetaGraphDef for a signature with the input `x` and the output `y`.
[[nodiscard]] std::string signatureText(const std::string& key, const std::string& input, const std::string& output);

/// Writes a checkpoint of float32 vectors, with one shard for each.
void writeCheckpoint(const std::string& prefix, const std::map<std::string, std::vector<float>>& values);

/// Every file below the path, by relative name.
[[nodiscard]] std::map<std::string, std::string> filesBelow(const std::string& path);
} // namespace graft::test
