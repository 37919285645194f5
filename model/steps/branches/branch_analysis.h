#pragma once
#include "model/eval/constant_folder.h"
#include "model/graph/op_set.h"

#include <map>

namespace graft {
using KnownValues = std::map<OpId, Array>;

struct BranchOptions {
    /// Follows the values through whatever has a kernel, given the graph's other constants. Without it, only through
    /// logic and what passes them on.
    bool folds = false;
    bool resolvesSelects = false;
    /// A resolved Select still runs after the inputs that it no longer reads.
    bool keepsOrder = false;
    /// Callers may feed these, so no value passes through them.
    OpSet fed = {};
    /// These stay even if they only carried a value to what is resolved.
    OpSet kept = {};
};

/// What follows from the values of some ops: the values that they imply, the branches that they decide, and the ops
/// that can then never run. Loop conditions decide nothing, so loops stay whole or go whole.
class BranchAnalysis {
public:
    struct Known {
        Array value;
        /// It may be dead or in a loop frame, or waits for other ops: so reading it means more than its value.
        bool guarded = false;
        /// Every element is this one, but the shape is not known.
        bool lacksShape = false;

        /// The number by which it would steer a branch, if it is a scalar.
        [[nodiscard]] std::optional<double> selector() const;
    };

    /// `graph` must outlive this.
    BranchAnalysis(const Graph& graph, const KnownValues& values, BranchOptions options);

    /// Null if the values do not imply the tensor's.
    [[nodiscard]] const Known* known(Tensor tensor) const;
    /// The predicate of a Switch, If or Case that is decided; else null.
    [[nodiscard]] const Known* decision(OpId id) const;
    /// For a Select whose condition is the same everywhere, and only if that was asked for: the input that it takes.
    [[nodiscard]] std::optional<int> selectedSlot(OpId id) const;

    [[nodiscard]] bool isDead(OpId id) const { return m_dead.contains(id); }

    [[nodiscard]] bool isDead(Tensor tensor) const;
    /// Whether it is a control edge that is always live and orders nothing.
    [[nodiscard]] bool isIdle(Tensor edge) const;

    /// Producers before consumers.
    [[nodiscard]] const std::vector<OpId>& order() const { return m_order; }

private:
    [[nodiscard]] bool diesWithInputs(OpId id) const;
    [[nodiscard]] std::optional<Known> follow(OpId id);
    [[nodiscard]] std::optional<Known> settledLogic(const Op& op, std::span<const Tensor> inputs) const;
    [[nodiscard]] std::optional<Known> computed(const Op& op, std::span<const Tensor> inputs);

    const Graph& m_graph;
    BranchOptions m_options;
    ConstantFolder m_constants;
    std::vector<OpId> m_order;
    std::unordered_map<OpId, Known> m_known;
    OpSet m_dead;
};

[[nodiscard]] inline bool isIfOrCase(const Op& op)
{
    return op.has(Trait::If) || op.has(Trait::Case);
}

/// The constants, but for `fed` ones, that reach the predicate of a Switch, an If, a Case or a Select unchanged.
[[nodiscard]] KnownValues decidingConstants(const Graph& graph, const OpSet& fed);
} // namespace graft
