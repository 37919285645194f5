#pragma once
#include "model/shapes/rule_table.h"

namespace graft {
void addBlockRules(RuleTable& table);
} // namespace graft
