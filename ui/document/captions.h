#pragma once
#include "layout/view/view_options.h"
#include "model/graph/calls.h"

namespace graft {
/// A body's arguments are captioned with the variables and tensors that reach them.
[[nodiscard]] inline Captions captionsOf(const Model& model, const std::string& function)
{
    return function.empty() ? Captions() : argumentOrigins(model, function);
}
} // namespace graft
