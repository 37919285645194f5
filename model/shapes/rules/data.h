#pragma once
#include "model/shapes/rule_table.h"

namespace graft {
void addDataRules(RuleTable& table);
} // namespace graft
