#pragma once
#include "ui/inspector/property_list.h"

namespace graft {
/// For the selection, or for the graph if nothing is selected.
[[nodiscard]] PropertyList propertiesOf(const Inspected& inspected);
} // namespace graft
