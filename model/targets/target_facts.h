#pragma once
#include "model/targets/target.h"

namespace graft {
/// For each key, some words. As a line of a target's list, it stands for every combination of them, and a key without
/// words, or one that is left out, may have any.
using FormWords = std::map<std::string, Words, std::less<>>;

/// What `resources/targets` says of one target.
struct TargetFacts {
    /// The lines for each type. A TensorFlow has one, with all of the op's attrs.
    std::map<std::string, std::vector<FormWords>, std::less<>> ops;
    /// Whatever matches one of these runs, whichever ops it has.
    std::vector<Pattern> wholes;
    /// The target's own come before the equivalents that all share. One without a reason only cures an op that is in
    /// the way for another.
    std::vector<Rule> rules;
    /// Types that can take the place of others.
    std::map<std::string, std::string, std::less<>> retypes;
    /// Attrs whose value changes no result.
    Words hints;
    /// Attrs that are in the way, each with the reason.
    std::map<std::string, std::string, std::less<>> refusedAttrs;
};

/// Read when they are first asked for.
[[nodiscard]] const TargetFacts& factsOf(const Target& target);
} // namespace graft
