#pragma once
#include "model/steps/simplify/work_graph.h"

// Ops that scale or shift a float tensor by a constant. Amounts are shaped so that they broadcast as Mul and Add do.

namespace graft {
struct AffineOp {
    OpId id = noOp;
    Tensor input;
    /// The factor, or what is added.
    Array amount;
    /// Where the constant comes in.
    int slot = 0;
};

/// For Add, Sub and BiasAdd; and for Mul and RealDiv. Only of open ops on float32 or float64, with finite amounts.
[[nodiscard]] std::optional<AffineOp> shiftAt(WorkGraph& graph, OpId id);
[[nodiscard]] std::optional<AffineOp> scaleAt(WorkGraph& graph, OpId id);

/// These give the op another amount, and whatever type that takes.
void setShift(WorkGraph& graph, const AffineOp& shift, const Array& amount);
void setScale(WorkGraph& graph, const AffineOp& scale, const Array& amount);

/// The result of a binary op on two amounts, if it is finite and no larger than they are.
[[nodiscard]] std::optional<Array> combineAmounts(const char* type, const Array& a, const Array& b);

/// The shift to add if the factor is applied first. Nothing if that would blow up the rounding where the two cancel.
[[nodiscard]] std::optional<Array> scaledShift(const Array& shift, const Array& factor);

/// Two shifts in a row become one, also with a scale between them.
bool mergeShifts(WorkGraph& graph, OpId id);
} // namespace graft
