#pragma once
#include "model/graph/ends.h"

namespace graft {
/// The top-level ops that compute some outputs from some inputs.
struct Computation {
    const Model& model;
    Ends ends;
};

enum class Depth {
    /// Functions of one name count as the same.
    TopLevel,
    /// Functions count as the same if their bodies do, whatever their names.
    Functions,
};

/// Whether two computations have the same keys and are wired alike from ops that do the same. Names and recorded shapes
/// do not count. Both are of one model, or of two states of it, and must use the very same resources.
[[nodiscard]] bool sameComputation(const Computation& a, const Computation& b, Depth depth);

/// A hash of its keys and its kinds of ops, which the same computations share and most others do not.
[[nodiscard]] std::size_t fingerprintOf(const Computation& computation);
} // namespace graft
