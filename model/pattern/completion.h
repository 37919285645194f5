#pragma once
#include <string>
#include <vector>

namespace graft {
/// Where the word begins that ends the text.
[[nodiscard]] std::size_t lastWordStart(std::string_view text);
/// What that word may be the start of, in a pattern that is being typed: an attr of the op around it as `key=`, a
/// named form or an op type as `Type(`. Case is ignored.
[[nodiscard]] std::vector<std::string> patternCompletions(std::string_view text);
} // namespace graft
