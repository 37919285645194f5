#pragma once
#include "model/graph/inspection.h"

namespace graft {
/// The op's type, and its attrs against its definition.
void checkOpType(Inspection& inspection, OpId id);
/// The op's attrs against a definition. `runtime` names whose it is, and makes an attr that it lacks an error.
void checkAttrsAgainst(Inspection& inspection, OpId id, const tf::OpDef& definition, std::string_view runtime = {});
} // namespace graft
