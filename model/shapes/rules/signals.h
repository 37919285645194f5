#pragma once
#include "model/shapes/rule_table.h"

namespace graft {
void addSignalRules(RuleTable& table);
} // namespace graft
