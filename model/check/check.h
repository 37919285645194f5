#pragma once
#include "model/base/progress.h"
#include "model/check/problem.h"
#include "model/graph/model.h"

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

/// What can be told from one op and its producers: name, attrs, inputs, dtypes, colocation.
void checkOp(Inspection& inspection, OpId id);
/// What takes the whole graph: cycles and loop frames.
void checkStructure(Inspection& inspection);
/// Shapes that conflict.
void checkShapes(Inspection& inspection);
/// The names in signatures, savers, assets and collections. For the top level only.
void checkContainer(Inspection& inspection);

/// Every problem of the top level and of each function.
[[nodiscard]] Problems checkModel(const Model& model, const Progress& progress = {});
/// The same, and as errors the op types, attrs and attr values that the runtime with this op list would refuse.
[[nodiscard]] Problems checkAgainst(const Model& model, const tf::OpList& runtime, const Progress& progress = {});
} // namespace graft
