#pragma once

namespace graft {
/// Gives the whole application Graft's flat controls, and the light or the dark palette.
void applyStyle(bool isDark);
} // namespace graft
