#pragma once
#include "model/shapes/rule_table.h"

namespace graft {
void addIndexingRules(RuleTable& table);
} // namespace graft
