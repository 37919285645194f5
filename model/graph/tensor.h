#pragma once
#include <compare>
#include <cstdint>

namespace graft {
/// Stable for as long as the model is open, through renames, undo and redo. Ids ascend in file order.
using OpId = std::int32_t;
constexpr OpId noOp = -1;

/// The port that control edges leave from.
constexpr int controlPort = -1;

/// One output of an op.
struct Tensor {
    OpId op = noOp;
    int port = 0;

    [[nodiscard]] bool isControl() const { return port == controlPort; }

    auto operator<=>(const Tensor&) const = default;
};

/// An edge as its producer sees it: input number `slot` of `op` reads the producer's output `port`.
struct Use {
    OpId op = noOp;
    int slot = 0;
    int port = 0;

    [[nodiscard]] bool isControl() const { return port == controlPort; }

    auto operator<=>(const Use&) const = default;
};
} // namespace graft
