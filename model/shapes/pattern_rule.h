#pragma once
#include "model/shapes/rule_table.h"

namespace graft {
/// A rule from a pattern such as `[B,m,k] [B,k,n] -> [B,m,n]`: a term for each of the first inputs, then for the
/// outputs, of which the last repeats. A term is `_` for any shape, or a list of:
///
///     3      that size
///     ?      any size
///     k      a size that is the same wherever the letter stands
///     B      a run of dimensions, likewise; at most one in an input
///
/// and, in outputs only:
///
///     $1     the value of input 1, a scalar
///     #1     the shape that input 1 spells
///     @key   the value of an int attr
[[nodiscard]] ShapeRule patternRule(std::string_view pattern);
/// The same for what holds when the op runs, but is unknown to TensorFlow's importer.
[[nodiscard]] ShapeRule runTimeRule(std::string_view pattern);
} // namespace graft
