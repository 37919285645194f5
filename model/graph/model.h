#pragma once
#include "model/graph/library.h"
#include "model/proto/encoding.h"

#include <set>

namespace tensorflow {
class MetaGraphDef;
class SavedModel;
} // namespace tensorflow

namespace graft {
enum class Container { GraphDef, MetaGraph, SavedModel, Events, Tfjs };

struct FileFormat {
    Container container = Container::GraphDef;
    Encoding encoding = Encoding::Binary;
    bool gzipped = false;
    bool operator==(const FileFormat&) const = default;
};

struct FolderFiles;
class OpenedModel;
struct StateEdits;
class StoredValues;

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
    /// Of a TensorFlow.js model: its JSON without the graph and the signature. Else null.
    std::shared_ptr<const std::string> tfjsHeader;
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

    bool operator==(const ModelParts&) const = default;
};

/// An open file. A copy is a cheap snapshot that another thread may read.
struct Model : ModelParts {
    Graph top;
    Origin origin;

    /// The body of that function, or the top level for an empty name. Throws a Refusal that suggests names.
    [[nodiscard]] const Graph& graph(std::string_view function) const;
    /// From the built-in table, the library or the file's own op list, in this order. Null if none has it.
    [[nodiscard]] OpDefPtr definition(std::string_view type) const;

    /// The GraphDef version of the program that wrote the file.
    [[nodiscard]] int producer() const { return graphHeader->versions().producer(); }
};

/// What a graph needs, following every reference to a function.
struct Reach {
    std::set<std::string> functions;
    /// Types that are not functions.
    std::set<std::string> opTypes;
};

[[nodiscard]] Reach reachOf(const Model& model, const Graph& graph);

/// The definitions of the op types that the top level reaches, sorted. An unknown type has only its name.
[[nodiscard]] tf::OpList strippedOpList(const Model& model);
} // namespace graft
