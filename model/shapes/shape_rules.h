#pragma once
#include "model/shapes/rule_table.h"

namespace graft {
/// The rules of every family in `rules/`.
[[nodiscard]] const RuleTable& shapeRules();
} // namespace graft
