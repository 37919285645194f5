#pragma once
#include "model/state/outliner.h"

namespace graft {
/// Gives a mutable table's object the two functions by which Python saves and restores it. Without them it would load
/// empty, and without a word.
void addTableSaveable(Outliner& outliner, ObjectGraph& objects, int table, const Op& maker);

/// Ops that give a table's keys and values, and that put such in.
[[nodiscard]] Op makeTableExport(std::string name, const Op& maker, Tensor handle);
[[nodiscard]] Op makeTableImport(std::string name, const Op& maker, std::vector<Tensor> handleKeysAndValues);
} // namespace graft
