#pragma once
#include "model/shapes/rule_table.h"

namespace graft {
void addReshapingRules(RuleTable& table);
} // namespace graft
