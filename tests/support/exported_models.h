#pragma once
#include "model/graph/model.h"

namespace graft::test {
/// As Keras 3 exports them: twin signatures from `x` to `y` around the method `serve`. Its function `layer` multiplies
/// by the variable `w`. There is no saver and no checkpoint.
[[nodiscard]] Model modelWithObjects();

/// Writes a SavedModel of the same form, with the stored value [2, 3] under the Keras name `dense/kernel`. Its function
/// `layer` has the layers `dense` (read, mul), `relu` (Relu) and `head` (scale, mul), the last with the constant [5,
/// 7].
void writeLayeredModel(const std::string& path);
} // namespace graft::test
