#pragma once
#include "model/base/diagnostic.h"
#include "model/base/progress.h"
#include "model/graph/model.h"

namespace graft {
using MessagePtr = std::shared_ptr<google::protobuf::Message>;

struct LoadOptions {
    /// Chooses a SavedModel's meta graph. Default: the one tagged `serve`, else the first.
    std::vector<std::string> tags;
    /// An index into Origin::choices, which wins over the tags. Default for an events file: the last graph.
    std::optional<int> choice = {};
    /// One of Holder::members, or empty for the default. It is ignored where the path is itself a model.
    std::string member = {};

    /// The choice among that many graphs, or else `otherwise`. Throws an Error if there is no such graph.
    [[nodiscard]] int choiceAmong(std::size_t count, int otherwise) const;
};

/// A graph's file, as a format is given it.
struct FileContent {
    std::string path;
    /// No longer gzipped.
    std::string_view bytes;
    /// The bytes as parsed, for a format that is one message.
    MessagePtr message = {};
};

/// What one save writes where, and what comes of that.
struct Saving {
    /// With all that is derived from its top level.
    Model model;
    std::string path;
    FileFormat format;
    /// Whether the path is the one that the model was read from.
    bool isOwnPath = false;
    /// What the model has and the format cannot hold, such as "2 signatures".
    Words leftBehind = {};
    /// Why the save is refused, unless it is forced.
    Diagnostics objections = {};
    /// What it leaves out, replaces or removes.
    Diagnostics warnings = {};
    /// What else a user may like to know afterwards.
    Diagnostics notes = {};
};

/// Where a model reads its values and files from once it has been saved.
enum class AfterSaving : std::uint8_t { ReadFromThere, ReadAsBefore };

/// What help, file dialogs and scripts know of a format.
struct FormatFacts {
    /// For scripts and journals.
    std::string key;
    /// For people.
    std::string name;
    /// What the name of a binary file ends in, after its last dot. A format without any is a folder, or is not written.
    Words suffixes = {};
    /// The same for a text file, if a name can say so.
    std::string textSuffix = {};
    /// What the graph's file is named where a folder stands for the model. The first that exists counts.
    Words namesInFolder = {};
    bool isFolder = false;
    bool holdsSeveralGraphs = false;
    Capabilities capabilities = {};

    [[nodiscard]] bool isWritable() const { return isFolder || !suffixes.empty(); }
};

/// One kind of file, with its detection, reading, writing and losses. To add one, derive from this in a file of its
/// own, and list it in format_table.cpp. Failures are an Error that gives the cause; callers add the path.
class Format : public FormatFacts {
public:
    explicit Format(FormatFacts facts) : FormatFacts(std::move(facts)) {}

    virtual ~Format() = default;
    Format(const Format&) = delete;
    Format& operator=(const Format&) = delete;

    /// For a format with a sure sign. Those that are one message have none, and are told apart by parsing.
    [[nodiscard]] virtual bool recognises(std::string_view /*bytes*/) const { return false; }

    /// The message that a file is, on an arena. Null for a format that is no single message, and so has no text form.
    [[nodiscard]] virtual MessagePtr emptyMessage() const { return nullptr; }

    [[nodiscard]] virtual Model read(const FileContent& file, const LoadOptions& options,
                                     const Progress& progress) const = 0;

    /// Where the checkpoint of that graph's file is. Empty for a format without one.
    [[nodiscard]] virtual std::string checkpointPrefixOf(const std::string& /*graphFile*/) const { return {}; }

    /// The other files of the model on disk, in or below the folder of its graph's file. None if that file is
    /// evidently of another format.
    [[nodiscard]] virtual Words companionFilesOf(const std::string& /*graphFile*/) const { return {}; }

    /// Adds what this format would lose or replace, and may take files from the model that are not to go along.
    virtual void plan(Saving& /*saving*/, const Progress& /*progress*/) const {}

    /// Deterministic. On any failure the path is as it was. It may also throw a `filesystem_error`.
    virtual void write(const Saving& saving, AfterSaving after, const Progress& progress) const = 0;
};
} // namespace graft
