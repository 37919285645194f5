#pragma once
#include "model/values/shape.h"

namespace graft {
/// A typed-in value before it has a dtype: a word, or rectangular nested lists of words.
struct Literal {
    struct Word {
        std::string text;
        bool quoted = false;
    };

    Dims dims;
    /// Row-major.
    std::vector<Word> words;
};

/// Outside a list, the whole text is one word. Throws UsageError for ragged or unbalanced lists.
[[nodiscard]] Literal parseLiteral(std::string_view text);
} // namespace graft
