#pragma once
#include "model/formats/format.h"

namespace graft {
struct Detected {
    const Format* format = nullptr;
    Encoding encoding = Encoding::Binary;
    /// On an arena. Null for a format that is no single message.
    MessagePtr message = {};
    bool hasComments = false;
};

/// Finds the format of unpacked bytes, and parses them if that is one message. Throws an Error that says what is wrong,
/// or what they look like.
[[nodiscard]] Detected detect(std::string_view bytes, const Progress& progress = {});

/// Parses binary bytes whose type is known. Null if they are malformed or hold no op.
[[nodiscard]] MessagePtr parseAs(std::string_view bytes, const Format& format);
} // namespace graft
