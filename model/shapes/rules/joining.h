#pragma once
#include "model/shapes/rule_table.h"

namespace graft {
void addJoiningRules(RuleTable& table);
} // namespace graft
