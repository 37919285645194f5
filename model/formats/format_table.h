#pragma once
#include "model/graph/model.h"

namespace graft {
/// What is known of one kind of file. Help, file dialogs, detection and saving all go by this.
struct FormatEntry {
    Container container;
    /// For scripts and journals.
    std::string key;
    /// For people.
    std::string name;
    /// What the name of a binary file ends in, after its last dot. A format without any is a folder, or is not written.
    std::vector<std::string> suffixes = {};
    /// The same for a text file, if a name can say so.
    std::string textSuffix = {};
    /// Gives the message that a file is, on an arena. Null for a format that is no single message.
    std::shared_ptr<google::protobuf::Message> (*emptyMessage)() = nullptr;
    bool isFolder = false;
    bool holdsSeveralGraphs = false;

    [[nodiscard]] bool isWritable() const { return isFolder || !suffixes.empty(); }
};

/// In the order of Container.
[[nodiscard]] const std::vector<FormatEntry>& formatTable();
[[nodiscard]] const FormatEntry& formatEntry(Container container);
/// Null if no format has that key.
[[nodiscard]] const FormatEntry* formatWithKey(std::string_view key);

/// For people: "text GraphDef, gzipped".
[[nodiscard]] std::string describeFormat(FileFormat format);
/// For help: "graphdef, metagraph or savedmodel".
[[nodiscard]] std::string writableFormatKeys();
/// For help: ".pb, .graphdef, .pbtxt or .meta".
[[nodiscard]] std::string writableSuffixes();
} // namespace graft
