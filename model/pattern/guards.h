#pragma once
#include "model/pattern/pattern.h"
#include "model/pattern/subject.h"

namespace graft {
/// A condition on the tensors of a match that no pattern can state.
struct Guard {
    std::string_view name;
    bool (*holds)(Subject& subject, std::span<const Tensor> tensors);
};

/// For a bundled pattern, which may end with ` if NAME(a, b)`. `parse` reads what comes before that.
[[nodiscard]] Pattern readGuarded(std::string_view text, const std::function<Pattern(std::string_view)>& parse);
} // namespace graft
