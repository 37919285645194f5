#pragma once
#include <QString>

namespace graft {
/// A message of the model's, which may speak of the command line, in the words of the window's menus and fields.
[[nodiscard]] QString inWindowWords(QString message);
} // namespace graft
