#pragma once
#include "model/graph/graph.h"

namespace graft {
/// What a user's name refers to: `a` is an op, and `a:1` one of its tensors.
struct OpOrTensor {
    OpId op = noOp;
    std::optional<int> port;

    [[nodiscard]] Tensor tensor() const { return {op, port.value_or(0)}; }

    auto operator<=>(const OpOrTensor&) const = default;
};

/// These read what users type: `a`, `a:1`, and `a#2` for the second op named `a`.
/// They throw a Refusal that suggests the nearest names.
[[nodiscard]] OpOrTensor resolveName(const Graph& graph, std::string_view name);
[[nodiscard]] OpId resolveOp(const Graph& graph, std::string_view name);
/// `a` means `a:0`.
[[nodiscard]] Tensor resolveTensor(const Graph& graph, std::string_view name);
[[nodiscard]] std::vector<OpId> resolveOps(const Graph& graph, const std::vector<std::string>& names);
[[nodiscard]] std::vector<Tensor> resolveTensors(const Graph& graph, const std::vector<std::string>& names);

/// These write what the functions above read. A control port is written `^a`.
[[nodiscard]] std::string opName(const Graph& graph, OpId id);
[[nodiscard]] std::string tensorName(const Graph& graph, Tensor tensor);
[[nodiscard]] std::string nameOf(const Graph& graph, OpOrTensor item);
[[nodiscard]] std::vector<std::string> opNames(const Graph& graph, std::span<const OpId> ids);

/// `a:1` as `a` and 1. Anything but digits after the last colon belongs to the name.
[[nodiscard]] std::pair<std::string_view, std::optional<int>> splitPort(std::string_view name);
/// Whether TensorFlow accepts it as a node's name.
[[nodiscard]] bool isLegalName(std::string_view name);
/// Why it does not, as a sentence.
[[nodiscard]] std::string illegalNameMessage(std::string_view name);
/// `wanted`, or the first of `wanted_1`, `wanted_2` that is neither an op nor a scope of the graph.
[[nodiscard]] std::string freeScope(const Graph& graph, const std::string& wanted);

/// The part after the last slash.
[[nodiscard]] std::string_view baseName(std::string_view name);
/// Whether TensorFlow has named it after a call: `StatefulPartitionedCall_1`.
[[nodiscard]] bool isCallName(std::string_view name);
/// Without the outer scopes that inlining names after such calls.
[[nodiscard]] std::string_view withoutCallScopes(std::string_view name);
/// The names that an op may have had before inlining put those of calls in front: `a/b/c`, `b/c` and `c`.
[[nodiscard]] std::vector<std::string_view> namesBeforeInlining(std::string_view name);
/// The part up to and with the last slash; empty if there is none.
[[nodiscard]] std::string_view scopePrefix(std::string_view name);
} // namespace graft
