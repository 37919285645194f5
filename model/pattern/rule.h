#pragma once
#include "model/pattern/pattern.h"

#include <optional>

namespace graft {
/// A line `name: PATTERN if GUARD(a, b) => EXPRESSION ! reason`. Only the name and the pattern must be there.
struct Rule {
    std::string name;
    Pattern pattern;
    /// Gives what the pattern gives, for every input.
    std::optional<Term> expression;
    /// Why a match is in a target's way. It goes on from the op's name.
    std::string reason;
};

[[nodiscard]] Rule readRule(std::string_view line);

/// Removes the separator and all after it from the line, and returns what came after it.
std::string takeEnd(std::string_view& line, std::string_view separator);
} // namespace graft
