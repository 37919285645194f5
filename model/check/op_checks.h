#pragma once
#include "model/check/check.h"

namespace graft {
/// The op's type, and its attrs against its definition.
void checkOpType(Inspection& inspection, OpId id);
/// The op's attrs against a definition. `runtime` names whose it is, and makes an attr that it lacks an error.
void checkAttrsAgainst(Inspection& inspection, OpId id, const tf::OpDef& definition, std::string_view runtime = {});
/// What the op names outside its inputs: its device, the ops that it is colocated with, and functions.
void checkOpReferences(Inspection& inspection, OpId id);
/// Versions, and the library as a whole.
void checkVersionsAndLibrary(Inspection& inspection);

/// A fix of these steps, run in the graph under inspection.
[[nodiscard]] Fix fixIn(const Inspection& inspection, std::string label, std::vector<Words> steps);
} // namespace graft
