#pragma once
#include "model/shapes/rule_table.h"

namespace graft {
void addElementwiseRules(RuleTable& table);
} // namespace graft
