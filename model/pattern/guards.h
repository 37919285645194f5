#pragma once
#include "model/pattern/subject.h"

namespace graft {
/// A condition on the tensors of a match that no pattern can state. A form's spelling ends with ` if NAME(a, b)`.
struct Guard {
    std::string_view name;
    bool (*holds)(Subject& subject, std::span<const Tensor> tensors);
};

/// Throws an Error if there is none.
[[nodiscard]] const Guard& guardNamed(std::string_view name);
} // namespace graft
