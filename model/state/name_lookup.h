#pragma once
#include "model/graph/model.h"

namespace graft {
/// The top-level ops that a signature runs. An empty key means the default one; without any, they are all.
[[nodiscard]] OpSet servedOps(const Model& model, const std::string& signature = {});
/// The functions that these top-level ops run, at any depth.
[[nodiscard]] std::set<std::string> functionsRunBy(const Model& model, const OpSet& ops);

/// Whether the graph has an op, a tensor or a scope that is written so.
[[nodiscard]] bool hasName(const Graph& graph, std::string_view name);

/// Where a name is that a user gave without saying where: at the top level, which is the empty name, or else in the one
/// function that has it among those that the signature runs. Nothing if there is none. Throws a Refusal that lists
/// them if there are several.
[[nodiscard]] std::optional<std::string> graphWithName(const Model& model, std::string_view name,
                                                       const std::string& signature = {});
} // namespace graft
