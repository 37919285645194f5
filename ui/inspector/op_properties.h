#pragma once
#include "ui/inspector/property_list.h"

namespace graft {
/// One op's name, attrs, inputs and outputs, with their editors.
[[nodiscard]] PropertyList opProperties(const Inspected& inspected, OpId id);
} // namespace graft
