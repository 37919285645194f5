#pragma once
#include "model/base/words.h"

#include <cstdint>
#include <optional>

namespace graft {
/// What gets a user past a diagnostic.
struct Remedy {
    enum class Kind : std::uint8_t {
        /// Any one of the words, each a flag.
        Flags,
        /// The step that the words spell.
        Step,
        /// The subcommand of that name.
        Command,
    };

    /// It leads up to the words: "name its outputs with".
    std::string advice;
    Words words;
    Kind kind = Kind::Flags;
};

/// Something that went wrong, or that a user should know. Each front end words it, and no code reads the result.
struct Diagnostic {
    /// It names no flag. If there are `ops`, it goes on from their names.
    std::string cause;
    std::optional<Remedy> remedy = {};
    /// Tells this kind from others, where some code needs to: `other-checkpoint`.
    std::string code = {};
    Words ops = {};
    /// The items of a list that the cause introduces.
    std::vector<Diagnostic> details = {};
    /// The step that could not be done, and where it stands: `recipe.txt, line 3`.
    Words step = {};
    std::string stepSource = {};
};

using Diagnostics = std::vector<Diagnostic>;

/// In the words of the command line, on one line.
[[nodiscard]] std::string commandLineText(const Diagnostic& diagnostic);
} // namespace graft
