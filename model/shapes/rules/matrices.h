#pragma once
#include "model/shapes/rule_table.h"

namespace graft {
void addMatrixRules(RuleTable& table);
} // namespace graft
