#pragma once

#include "model/run/session.h"

namespace graft {
/// The op inside a loop that first makes a NaN or an Inf, where `end` gives that loop's result in the flat graph. It
/// runs the loop again. Nothing if the op is no such end, or if none is found.
[[nodiscard]] std::optional<OpInModel> firstNonFiniteInLoop(RunTask& task, const Program& program, const Feeds& feeds,
                                                            Tensor end);
} // namespace graft
