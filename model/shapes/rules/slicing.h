#pragma once
#include "model/shapes/rule_table.h"

namespace graft {
void addSlicingRules(RuleTable& table);
} // namespace graft
