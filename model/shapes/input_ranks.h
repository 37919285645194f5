#pragma once
#include "model/shapes/rule_table.h"

namespace graft {
/// Makes each type of op refuse the ranks that TensorFlow always refuses for its inputs, ahead of any rule that it has.
void addInputRankChecks(RuleTable& table);
} // namespace graft
