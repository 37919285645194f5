#pragma once
#include "model/shapes/rule_table.h"

namespace graft {
void addFlowRules(RuleTable& table);
} // namespace graft
