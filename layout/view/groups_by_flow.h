#pragma once
#include "layout/view/siblings.h"

namespace graft {
/// Siblings off the data path that work towards one result, such as the arithmetic of a shape.
[[nodiscard]] std::vector<Siblings::Group> helpersAmong(const Siblings& siblings);
/// Each convolution or product with its bias, norm and activation, and other short runs that have one way out.
[[nodiscard]] std::vector<Siblings::Group> layersAmong(const Siblings& siblings);
/// What lies between two points through which all paths go, such as a residual block.
[[nodiscard]] std::vector<Siblings::Group> spansBetweenCuts(const Siblings& siblings);
/// A few spans of similar length, which end where the fewest tensors pass. None if many pass everywhere.
[[nodiscard]] std::vector<Siblings::Group> evenSpans(const Siblings& siblings);
} // namespace graft
