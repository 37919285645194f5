#pragma once
#include "model/shapes/rule_table.h"

namespace graft {
void addLayerRules(RuleTable& table);
} // namespace graft
