#pragma once
#include "model/graph/model.h"
#include "model/graph/problem.h"

namespace graft {
/// One graph under inspection, and where its problems go.
struct Inspection {
    const Model& model;
    const Graph& graph;
    std::string function;
    Problems problems = {};

    Problem& error(OpId op, std::string code, std::string message);
    Problem& warning(OpId op, std::string code, std::string message);
};

/// A fix of these steps, run in the graph under inspection.
[[nodiscard]] Fix fixIn(const Inspection& inspection, std::string label, std::vector<Words> steps);
} // namespace graft
