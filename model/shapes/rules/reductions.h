#pragma once
#include "model/shapes/rule_table.h"

namespace graft {
void addReductionRules(RuleTable& table);
} // namespace graft
