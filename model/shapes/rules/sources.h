#pragma once
#include "model/shapes/rule_table.h"

namespace graft {
void addSourceRules(RuleTable& table);
} // namespace graft
