#pragma once
#include "model/base/diagnostic.h"

#include <QString>

namespace graft {
/// Its last parts, which are enough to find the op.
[[nodiscard]] std::string shortOpName(const std::string& name);
/// With a capital, unless it starts with a name, and a full stop.
[[nodiscard]] QString asSentence(QString text);

/// A diagnostic in the words of the window, which has fields and buttons where the command line has flags. Its details
/// are a list below it.
[[nodiscard]] QString windowText(const Diagnostic& diagnostic);

/// The same for a dialog that shows the step itself.
[[nodiscard]] QString windowTextWithoutStep(Diagnostic diagnostic);

/// One paragraph for each.
[[nodiscard]] QStringList windowTexts(const Diagnostics& diagnostics);
} // namespace graft
