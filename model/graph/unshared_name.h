#pragma once
#include <string_view>

namespace graft {
/// TensorFlow's `shared_name` for a resource that is never shared.
constexpr std::string_view unsharedName = "cd2c89b7-88b7-44c8-ad83-06c2a9158347";
} // namespace graft
