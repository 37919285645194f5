#pragma once
#include "model/shapes/rule_table.h"

namespace graft {
void addConvolutionRules(RuleTable& table);
} // namespace graft
