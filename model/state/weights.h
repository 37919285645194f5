#pragma once
#include "model/base/progress.h"
#include "model/graph/model.h"

namespace graft {
using ValuePtr = std::shared_ptr<const tf::TensorProto>;

/// Whether valueOf may have something for the op: it is a constant or a variable.
[[nodiscard]] bool holdsValue(const Op& op);
/// A constant's value, shared with the op, or a variable's, read from the model's checkpoint. Read it with Elements.
/// Throws an Error that names the op and says why it has none.
[[nodiscard]] ValuePtr valueOf(const Model& model, std::string_view function, OpId id, const Progress& progress = {});

/// A constant or a stored variable that holds a NaN or an infinity.
struct NonFinite {
    /// Empty for the top level.
    std::string function;
    OpId op = noOp;
    std::int64_t nans = 0;
    std::int64_t infinities = 0;
};

struct NonFiniteSearch {
    /// The top level, then each function, in file order.
    std::vector<NonFinite> found;
    /// A sentence for each floating-point value that could not be read.
    std::vector<std::string> unread;
};

[[nodiscard]] NonFiniteSearch findNonFinite(const Model& model, const Progress& progress = {});
} // namespace graft
