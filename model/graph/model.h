#pragma once
#include "model/graph/library.h"
#include "model/proto/encoding.h"

#include <set>

namespace tensorflow {
class MetaGraphDef;
class SavedModel;
} // namespace tensorflow

namespace graft {
class Format;

/// What a file format can hold, and what its loaders do. This is all that the rooms below `formats` know of one.
struct Capabilities {
    /// It has a meta graph, with a saver, and a checkpoint beside it.
    bool holdsState = false;
    /// Its loaders restore the checkpoint, run the init op and serve the signatures, with no help from their user.
    bool isServable = false;
    /// It has TensorFlow.js's fused ops.
    bool holdsFusedOps = false;
};

struct FileFormat {
    /// Null for a model that comes from no file.
    const Format* type = nullptr;
    Encoding encoding = Encoding::Binary;
    bool gzipped = false;
    bool operator==(const FileFormat&) const = default;
};

struct FolderFiles;
struct HeldOutputs;
class OpenedModel;
struct StateEdits;
class StoredValues;
struct TfjsOrigin;

/// One reading of one file, known by its address. Trust is given to these.
struct Source {
    std::string path;
};

using Sources = std::vector<std::shared_ptr<const Source>>;

/// The path that was given to open, and the models in it if it is an archive or a folder of models.
struct Holder {
    std::string path;
    bool isArchive = false;
    /// Relative paths, the default first. Empty if `path` is itself the model.
    std::vector<std::string> members = {};
    /// The one that was taken.
    std::string member = {};
    /// Why, as in "the highest version". Empty if it was asked for.
    std::string reason = {};

    /// What is really read: a file, a SavedModel's folder or an archive.
    [[nodiscard]] std::string modelPath() const;
};

/// Where a model was read from.
struct Origin {
    /// The file that holds the graph, also for a SavedModel folder.
    std::string path;
    FileFormat format;
    Capabilities capabilities;
    /// Where its own checkpoint is, or would be. Empty if its format has none.
    std::string checkpointPrefix;
    /// Whether it is text with comments, which the model does not hold.
    bool hasComments = false;
    /// The whole SavedModel, with an empty meta graph at `metaIndex` in place of the one that is open.
    std::shared_ptr<const tf::SavedModel> savedModel;
    /// Which of the file's graphs is open.
    int metaIndex = 0;
    /// A label for each meta graph of a SavedModel, or each graph of an events file.
    std::vector<std::string> choices;
    /// Null for a file without a meta graph.
    std::shared_ptr<const OpenedModel> opened;
    /// The meta graph's stripped op list. May be null.
    std::shared_ptr<const OpTable> listedOps;
    /// Null for any other format.
    std::shared_ptr<const TfjsOrigin> tfjs;
    Holder holder;
};

/// What stands around the top-level graph. A step changes each part by exchanging it whole.
struct ModelParts {
    Library library;
    /// The GraphDef without its nodes and functions: versions, gradients, debug info, unknown fields. Never null.
    std::shared_ptr<const tf::GraphDef> graphHeader = std::make_shared<tf::GraphDef>();
    /// The MetaGraphDef without its graph: signatures, savers, collections. Null for a bare GraphDef.
    std::shared_ptr<const tf::MetaGraphDef> meta;
    /// The checkpoint of a SavedModel or of a .meta file. May be null.
    std::shared_ptr<const StoredValues> values;
    /// A SavedModel's assets and other files. May be null.
    std::shared_ptr<const FolderFiles> files;
    /// Null until a step has something to say.
    std::shared_ptr<const StateEdits> stateEdits;
    /// Null for a model with a signature, and before the first step.
    std::shared_ptr<const HeldOutputs> outputs;
    /// The file that was opened, and those that steps have joined to it.
    Sources sources;

    bool operator==(const ModelParts&) const = default;
};

/// An open file. A copy is a cheap snapshot that another thread may read.
struct Model : ModelParts {
    Graph top;
    Origin origin;

    /// The body of that function, or the top level for an empty name. Throws a Refusal that suggests names.
    [[nodiscard]] const Graph& graph(std::string_view function) const;
    /// The name itself or, if the library lacks it, that of the one function which differs only in its last number, or
    /// which has this plain name.
    [[nodiscard]] std::string functionMeantBy(const std::string& name) const;

    /// From the built-in table, the library or the file's own op list, in this order. Null if none has it.
    [[nodiscard]] OpDefPtr definition(std::string_view type) const;

    /// The GraphDef version of the program that wrote the file.
    [[nodiscard]] int producer() const { return graphHeader->versions().producer(); }
};

/// The Python function's name, without what tracing adds: `serve` for `__inference_serve_1321`.
[[nodiscard]] std::string_view plainFunctionName(std::string_view name);

/// What a graph needs, following every reference to a function.
struct Reach {
    std::set<std::string> functions;
    /// Types that are not functions.
    std::set<std::string> opTypes;
};

[[nodiscard]] Reach reachOf(const Model& model, const Graph& graph);
/// A model's one count of ops: those of the top level, and of the functions that it reaches.
[[nodiscard]] std::int64_t reachedOpCount(const Model& model);

/// The definitions of the op types that the top level reaches, sorted. An unknown type has only its name.
[[nodiscard]] tf::OpList strippedOpList(const Model& model);
} // namespace graft
