#pragma once
#include "model/base/progress.h"
#include "model/graph/model.h"

#include <map>

namespace graft {
/// A function's name in the first model, by its name in the second.
using FunctionPairs = std::map<std::string, std::string>;

/// Pairs the functions that two ops of one name run, from the top level down. The rest are paired by their names, and
/// last by their names without numbers, in the order of those numbers. Each function has at most one partner.
[[nodiscard]] FunctionPairs pairFunctions(const Model& a, const Model& b, const Progress& progress = {});

/// Whether the name in `b` stands for what the name in `a` does, and differs at most in its numbers.
[[nodiscard]] bool isSameFunction(const FunctionPairs& pairs, const std::string& inA, const std::string& inB);
} // namespace graft
