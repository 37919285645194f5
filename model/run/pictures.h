#pragma once
#include "model/values/shape.h"

namespace graft {
/// A picture's pixels, from 0 to 255, in the layout that the shape suggests.
struct Pixels {
    Dims dims;
    std::vector<std::uint8_t> values;
};

/// Resized to the shape's height and width; an open one stays the picture's. Nothing if the bytes are no picture.
/// Throws a Refusal if the picture is damaged, or if no picture has such a shape.
[[nodiscard]] std::optional<Pixels> decodePicture(std::string_view bytes, const Shape& shape);

/// For rows, columns and three channels.
[[nodiscard]] std::string encodePng(const Pixels& pixels);
} // namespace graft
