#pragma once
#include "model/formats/format.h"

namespace graft {
/// Help, file dialogs, detection and saving all go by this list.
[[nodiscard]] const std::vector<const Format*>& allFormats();
/// Null if no format has that key.
[[nodiscard]] const Format* formatWithKey(std::string_view key);

/// For people: "text GraphDef, gzipped".
[[nodiscard]] std::string describeFormat(FileFormat format);
/// For help: "graphdef, metagraph or savedmodel".
[[nodiscard]] std::string writableFormatKeys();
/// For help: ".pb, .graphdef, .pbtxt or .meta".
[[nodiscard]] std::string writableSuffixes();
} // namespace graft
