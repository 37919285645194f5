#pragma once

#include "model/base/progress.h"
#include "model/graph/model.h"

#include <functional>

namespace graft {
/// Whether the part of a model that ends with this tensor shows some fault. Nothing if that part cannot be tried.
using PartTest = std::function<std::optional<bool>(Tensor)>;

/// Among `candidates`, which are in topological order: one that fails the test, though none before it on its paths
/// does. Each try rules out about half of them. Nothing if none was seen to fail.
[[nodiscard]] std::optional<Tensor> earliestFailing(const Graph& graph, std::vector<Tensor> candidates,
                                                    const PartTest& fails);

/// The tensors that carry data to these, where the graph can be cut: outside loops and branches. In topological order.
[[nodiscard]] std::vector<Tensor> placesToCut(const Graph& graph, std::span<const Tensor> outputs);

/// What computes those top-level tensors from those stops. Throws a Refusal.
[[nodiscard]] Model partOf(const Model& model, std::span<const Tensor> targets, const std::set<Tensor>& stops,
                           const Progress& progress);

/// A small part that still fails, with Placeholders at its cuts. Nothing if the whole model does not fail. `fails` may
/// throw a Refusal for a part that it cannot try.
[[nodiscard]] std::optional<Model> reduceModel(const Model& model, const std::function<bool(const Model&)>& fails,
                                               const Progress& progress = {});
} // namespace graft
