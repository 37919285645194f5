#pragma once
#include <string>

namespace graft::test {
/// A MetaGraphDef in the manner of a Keras export. Twin signatures take `features` and give `scores`, each through a
/// wrapper of its own around the function `layers`. There the scope `dense_1` reads the variables that Keras calls
/// `dense/kernel` (3×2) and `dense/bias` (2, float16), and `scale_1/mul` a captured constant.
[[nodiscard]] std::string layeredModelBytes();
} // namespace graft::test
