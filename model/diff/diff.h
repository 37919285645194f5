#pragma once
#include "model/base/progress.h"
#include "model/graph/model.h"

namespace graft {
enum class Change { Added, Removed, Changed };

struct OpDifference {
    Change change = Change::Changed;
    /// As the second model calls it. Empty for the top level.
    std::string function = {};
    std::string name;
    /// Its id in the first model, or noOp if it was added.
    OpId before = noOp;
    /// Its id in the second model, or noOp if it was removed.
    OpId after = noOp;
    /// For a changed op, a short line for each difference: `input 1: a:0 -> b:0`.
    std::vector<std::string> details = {};
    /// It computes the same: only recorded shapes differ, or whether a default is written out.
    bool isMinor = false;
    /// Only recorded shapes differ.
    bool isOnlyShapes = false;
    /// What the first model calls the function.
    std::string functionBefore = {};
    /// Where a removed and an added op are one op that was renamed, each has the other's name here.
    std::string otherName = {};
};

struct ModelDiff {
    /// The top level, then each function that both have. Within one graph: removed, then the rest, in file order.
    std::vector<OpDifference> ops;
    /// For each function that both have: its name in the first model, by its name in the second.
    std::map<std::string, std::string> pairedFunctions;
    std::vector<std::string> addedFunctions;
    std::vector<std::string> removedFunctions;
    /// A line for each difference outside ops: versions, signatures, a function's attrs.
    std::vector<std::string> notes;
    /// The same for the shapes that functions record of their arguments.
    std::vector<std::string> shapeNotes;
    /// A line for each variable whose stored values could not be compared. These are no differences.
    std::vector<std::string> warnings;

    [[nodiscard]] bool isEmpty() const
    {
        return ops.empty() && addedFunctions.empty() && removedFunctions.empty() && notes.empty() && shapeNotes.empty();
    }
};

/// What turns `a` into `b`. Ops are paired by name, and functions by their callers. The order of ops and of control
/// inputs, the spelling of inputs and the encoding of values do not count, nor does what varies between two exports:
/// the numbers in generated names, the order in which a saver works, and seeds that nothing reads. What the two share
/// in memory is not read. Variables are compared by their stored values too, if each model has a checkpoint and it is
/// not the same one.
[[nodiscard]] ModelDiff diffModels(const Model& a, const Model& b, const Progress& progress = {});
} // namespace graft
