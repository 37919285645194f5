#pragma once
#include "model/base/words.h"
#include "model/graph/tensor.h"

#include <optional>

namespace graft {
enum class Severity {
    Warning,
    /// TensorFlow would refuse the model.
    Error,
};

/// Steps that mend a problem, to be applied as one.
struct Fix {
    std::string label;
    std::vector<Words> steps;
};

struct Problem {
    Severity severity = Severity::Error;
    /// Empty for the top level.
    std::string function;
    /// noOp for a problem of the whole file or function.
    OpId op = noOp;
    /// Tells the problems of one op apart, and stays the same when ops are renamed: `input-dtype/1`.
    std::string code;
    /// A sentence that names the op.
    std::string message;
    std::optional<Fix> fix = {};
};

using Problems = std::vector<Problem>;
} // namespace graft
