#pragma once
#include "model/pattern/pattern.h"

namespace graft {
/// The named forms that users can type, in the order of `resources/patterns/forms.txt`.
[[nodiscard]] const std::vector<const Form*>& namedForms();

/// These know those forms, and throw PatternError.
[[nodiscard]] Pattern readPattern(std::string_view text);
/// This one also knows the forms that users cannot type.
[[nodiscard]] Pattern readInnerPattern(std::string_view text);
/// It may use only these names, and those that it gives with `@`. They are the first of the result's.
[[nodiscard]] Pattern readExpression(std::string_view text, const std::vector<std::string>& names);

/// Of a file in `resources/`, without comments and empty lines.
[[nodiscard]] std::vector<std::string> bundledLines(const std::string& file);
} // namespace graft
