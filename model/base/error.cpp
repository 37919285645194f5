#include "model/base/error.h"

namespace graft {
Error::Error(Diagnostic diagnostic) : m_diagnostic(std::move(diagnostic)), m_text(commandLineText(m_diagnostic)) {}

Diagnostic Error::within(std::string_view context) const
{
    Diagnostic wider = m_diagnostic;
    wider.cause.insert(0, context);
    return wider;
}
} // namespace graft
