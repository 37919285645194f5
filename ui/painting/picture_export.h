#pragma once
#include "ui/painting/marks.h"
#include "ui/painting/theme.h"

namespace graft {
enum class PictureFormat : std::uint8_t { Svg, Png, Pdf, Dot, Json };

/// By the name's extension. Throws UsageError.
[[nodiscard]] PictureFormat pictureFormatOf(const std::string& path);

/// Writes the whole scene atomically. A PNG or PDF that would be too large is scaled down. Throws FileError.
void exportPicture(const Scene& scene, const Marks& marks, const Theme& theme, const std::string& path);
} // namespace graft
