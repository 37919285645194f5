#pragma once

namespace graft {
/// The two ways in which protobuf stores a message.
enum class Encoding { Binary, Text };
} // namespace graft
