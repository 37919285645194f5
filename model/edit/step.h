#pragma once
#include "model/base/words.h"

#include <map>
#include <memory>

namespace graft {
/// One edit. Its line of text is the undo label, the history entry, the recipe line and the command-line argument.
struct Step {
    /// The first is the step's name.
    Words words;
    /// Where relative paths start. Empty for the working directory.
    std::string folder = {};
    /// The content of the files that it reads, by path as written. Running it captures those that are not here yet.
    std::map<std::string, std::shared_ptr<const std::string>> files = {};
    /// For messages: `recipe.txt, line 3`.
    std::string source = {};

    [[nodiscard]] std::string text() const { return joinWords(words); }
};
} // namespace graft
