#pragma once
#include "model/shapes/rule_table.h"

namespace graft {
void addStateRules(RuleTable& table);
} // namespace graft
