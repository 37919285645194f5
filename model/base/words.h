#pragma once
#include <string>
#include <string_view>
#include <vector>

namespace graft {
using Words = std::vector<std::string>;

/// Splits a line as a shell does, with `'`, `"`, `\` and `#`, and expands nothing. Throws UsageError on an open quote.
[[nodiscard]] Words splitWords(std::string_view line);

/// A line that splitWords, and any POSIX shell, splits into exactly these words.
[[nodiscard]] std::string joinWords(const Words& words);
} // namespace graft
