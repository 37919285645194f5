#pragma once
#include "model/graph/op.h"
#include "model/pattern/pattern.h"

namespace graft {
// For code that makes an expression of its own.

/// The tensor at that place among the bindings.
[[nodiscard]] Term boundTerm(std::size_t slot);
/// These take the dtype that their reader needs.
[[nodiscard]] Term numberTerm(std::int64_t number);
[[nodiscard]] Term listTerm(const Dims& numbers);
/// A matrix with two numbers in each row, as Pad takes it.
[[nodiscard]] Term pairsTerm(const Dims& numbers);
[[nodiscard]] Term opTerm(std::string type, std::vector<Term> inputs);
/// A later value for the same key wins.
[[nodiscard]] Term withAttr(Term op, std::string key, tf::AttrValue value);

/// The size of one axis as the model runs, as a scalar.
[[nodiscard]] Term runningSizeTerm(Term tensor, int axis, DType type = tf::DT_INT32);
/// A list of scalars.
[[nodiscard]] Term packTerm(std::vector<Term> sizes, DType type = tf::DT_INT32);
/// An op like this one on other inputs, with the attrs that do not follow from those, less one.
[[nodiscard]] Term termLike(const Op& op, std::vector<Term> inputs, std::string_view leftOut = {});
} // namespace graft
