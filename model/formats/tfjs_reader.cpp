#include "model/formats/tfjs_reader.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/formats/graph_reader.h"
#include "model/formats/spelling.h"
#include "model/formats/tfjs_signature.h"
#include "model/graph/fused_ops.h"
#include "model/graph/names.h"
#include "model/platform/file_status.h"
#include "model/platform/files.h"
#include "model/proto/arena.h"
#include "model/proto/containers.pb.h"
#include "model/proto/limits.h"
#include "model/proto/messages.h"

#include <QJsonDocument>

#include <google/protobuf/util/json_util.h>

#include <filesystem>

// The topology is a GraphDef in protobuf's JSON, whose constants have their values in the weight files. What else the
// JSON file says is kept as it is, for saving it again.

namespace graft {
namespace {
/// TensorFlow.js also takes a string as an array of bytes, where protobuf wants base64.
QJsonValue withBase64Strings(const QJsonValue& value, bool holdsStrings, int depth)
{
    if (depth > maxNesting)
        throw Error("its JSON is nested too deeply");
    if (value.isObject()) {
        QJsonObject object = value.toObject();
        for (auto field = object.begin(); field != object.end(); ++field)
            if (field->isObject() || field->isArray())
                *field = withBase64Strings(*field, field.key() == "s", depth + 1);
        return object;
    }
    QJsonArray array = value.toArray();
    if (holdsStrings && !array.empty() && array[0].isDouble()) {
        QByteArray bytes;
        for (const auto& byte : array)
            bytes += static_cast<char>(byte.toInt());
        return QString(bytes.toBase64());
    }
    for (auto item : array)
        if (item.isObject() || item.isArray())
            item = withBase64Strings(item, holdsStrings, depth + 1);
    return array;
}

void parseJsonInto(const QJsonValue& json, const char* what, google::protobuf::Message& message)
{
    google::protobuf::util::JsonParseOptions options;
    options.ignore_unknown_fields = true;
    const QByteArray text =
        QJsonDocument(withBase64Strings(json.toObject(), false, 0).toObject()).toJson(QJsonDocument::Compact);
    if (const auto status = google::protobuf::util::JsonStringToMessage(text.toStdString(), &message, options);
        !status.ok())
        throw Error(cat("its ", what, " is malformed: ", std::string(status.message())));
}

QJsonObject parseRoot(std::string_view bytes)
{
    if (std::ssize(bytes) > maxTfjsJsonBytes)
        throw Error("its JSON is larger than 64 MiB, which is the most that Graft reads");
    QJsonParseError error;
    const QJsonObject root =
        QJsonDocument::fromJson(QByteArray::fromStdString(decodeText(std::string(bytes))), &error).object();
    if (error.error != QJsonParseError::NoError)
        throw Error(cat("its JSON is malformed at byte ", error.offset, ": ", error.errorString().toStdString()));
    return root;
}

void fillNode(tf::NodeDef& node, const std::map<std::string, tf::TensorProto>& weights)
{
    auto& attrs = *node.mutable_attr();
    if (node.op() == "_FusedConv2D" && !attrs.contains("TArgs")) {
        const auto count =
            std::ranges::count_if(node.input(), [](const std::string& input) { return !input.starts_with('^'); });
        for (int index = 2; index < count; ++index)
            attrs["TArgs"].mutable_list()->add_type(tf::DT_FLOAT);
    }
    if (node.op() != "Const")
        return;
    const auto weight = weights.find(node.name());
    if (weight == weights.end())
        throw Error(cat("its manifest has no weight for the constant ", node.name()));
    *attrs["value"].mutable_tensor() = withNodeDtype(weight->second, attrs["dtype"].type());
    attrs["dtype"].set_type(attrs["value"].tensor().dtype());
}

void requireOpsWithinLimit(const QJsonObject& root)
{
    std::int64_t count = 0;
    for (const char* graph : {"modelTopology", "modelInitializer"}) {
        count += root[graph]["node"].toArray().size();
        for (const auto& function : root[graph]["library"]["function"].toArray())
            for (const char* nodes : {"nodeDef", "node_def"})
                count += function.toObject().value(nodes).toArray().size();
    }
    if (count > maxOps)
        throw Error(cat("it holds more than ", counted(maxOps, "op")));
}

std::string producerNamedIn(std::string_view input)
{
    return std::string(parseInput(input, Spelling::TopLevel).op);
}

/// The two graphs name their ops apart. Returns a new name for each op of the initialiser that has a namesake which is
/// another op, or that reads one.
std::map<std::string, std::string> renamesFor(const tf::GraphDef& initialiser,
                                              const std::map<std::string, tf::NodeDef*>& known)
{
    std::multimap<std::string, const tf::NodeDef*> sharedReaders;
    std::vector<const tf::NodeDef*> pending;
    std::set<std::string> taken;
    for (const tf::NodeDef& node : initialiser.node()) {
        taken.insert(node.name());
        const auto same = known.find(node.name());
        if (same == known.end())
            continue;
        if (same->second->op() != node.op() || !std::ranges::equal(same->second->input(), node.input()))
            pending.push_back(&node);
        for (const std::string& input : node.input())
            sharedReaders.emplace(producerNamedIn(input), &node);
    }
    std::map<std::string, std::string> renames;
    while (!pending.empty()) {
        const std::string& name = pending.back()->name();
        pending.pop_back();
        if (renames.contains(name))
            continue;
        std::string& renamed = renames[name] = "initializer/" + name;
        while (known.contains(renamed) || !taken.insert(renamed).second)
            renamed += '_';
        for (auto [reader, end] = sharedReaders.equal_range(name); reader != end; ++reader)
            pending.push_back(reader->second);
    }
    return renames;
}

/// A table is in both graphs under one name, or reaches the topology through a Placeholder that has its resource's
/// number.
void joinInitialiser(const QJsonObject& root, tf::GraphDef& graph, TfjsEnds& inputs)
{
    tf::GraphDef initialiser;
    parseJsonInto(root["modelInitializer"], "modelInitializer", initialiser);
    std::map<std::string, tf::NodeDef*> known;
    for (tf::NodeDef& node : *graph.mutable_node())
        known.emplace(node.name(), &node);
    const std::map<std::string, std::string> renames = renamesFor(initialiser, known);
    const auto renamed = [&](std::string input) {
        const auto found = renames.find(producerNamedIn(input));
        return found == renames.end()
                   ? input
                   : input.replace(input.starts_with('^') ? 1 : 0, found->first.size(), found->second);
    };
    std::map<std::string, std::string> passedOn;
    for (tf::NodeDef& node : *initialiser.mutable_node()) {
        node.set_name(renamed(node.name()));
        for (std::string& input : *node.mutable_input())
            input = renamed(input);
        if (node.op() == "Identity" && node.input_size() > 0)
            passedOn[node.name()] = node.input(0);
        if (!known.contains(node.name()))
            *graph.add_node() = node;
    }
    for (const auto& output : root["initializerSignature"]["outputs"].toObject()) {
        // The Identity waits for the table to be filled, which the topology must not do at every call.
        std::string table = renamed(output.toObject().value("name").toString().toStdString());
        if (const auto found = passedOn.find(producerNamedIn(table)); found != passedOn.end())
            table = found->second;
        for (auto input = inputs.begin(); input != inputs.end(); ++input) {
            const QJsonValue id = input->second.value("resourceId");
            const auto placeholder = known.find(producerNamedIn(input->second.value("name").toString().toStdString()));
            if (id.isUndefined() || id != output.toObject().value("resourceId") || placeholder == known.end())
                continue;
            tf::NodeDef& node = *placeholder->second;
            node.set_op("Identity");
            node.clear_attr();
            (*node.mutable_attr())["T"].set_type(tf::DT_RESOURCE);
            node.add_input(table);
            inputs.erase(input);
            break;
        }
    }
}

} // namespace

bool looksLikeTfjs(std::string_view bytes)
{
    const std::string start = looksLikeText(bytes) ? decodeText(std::string(bytes.substr(0, 1024))) : "";
    return trimmed(start).starts_with('{') &&
           decodeText(std::string(bytes)).find("\"modelTopology\"") != std::string::npos;
}

ShardReader shardsBeside(const std::string& jsonPath)
{
    return [folder = std::filesystem::path(jsonPath).parent_path()](const std::string& path) {
        if (!staysInsideFolder(path))
            throw Error(cat("the weight file ", path, " lies outside the model's folder"));
        if (!statusOf(folder / path).isFile())
            throw Error(cat("the weight file ", path, " is missing"));
        return readFile(folder / path);
    };
}

std::vector<std::string> shardPathsOf(const std::string& jsonPath)
try {
    std::vector<std::string> paths;
    const std::string json =
        looksLikeText(startOfFile(jsonPath, 1024)) && trimmed(decodeText(startOfFile(jsonPath, 1024))).starts_with('{')
            ? startOfFile(jsonPath, maxTfjsJsonBytes)
            : "{}";
    for (const auto& group : parseRoot(json).value("weightsManifest").toArray())
        for (const auto& entry : group.toObject().value("paths").toArray())
            if (const std::string path = entry.toString().toStdString(); staysInsideFolder(path))
                paths.push_back(std::filesystem::path(jsonPath).parent_path() / path);
    return paths;
} catch (const Error&) {
    return {};
}

Model readTfjs(std::string_view json, const ShardReader& readShard, const Progress& progress)
{
    QJsonObject root = parseRoot(json);
    if (root.value("modelTopology")["node"].toArray().empty())
        throw Error(
            root.value("format") == "graph-model"
                ? "it holds no ops"
                : "it is a TensorFlow.js layers model, not a graph model (tensorflowjs_converter makes one of it)");
    requireOpsWithinLimit(root);
    const auto graph = makeOnArena<tf::GraphDef>();
    parseJsonInto(root.value("modelTopology"), "modelTopology", *graph);
    TfjsSignature signature = readTfjsSignature(json, root, *graph);
    if (root.value("modelInitializer").isObject())
        joinInitialiser(root, *graph, signature.inputs);
    progress.throwIfCancelled();
    const std::map<std::string, tf::TensorProto> weights =
        readTfjsWeights(root.value("weightsManifest").toArray(), readShard);
    std::int64_t room = maxFileBytes;
    const auto fill = [&](tf::NodeDef& node) {
        fillNode(node, weights);
        room -= static_cast<std::int64_t>(node.ByteSizeLong());
        if (room < 0)
            throw Error("its weights take more than the 2 GiB that a graph can hold");
    };
    std::ranges::for_each(*graph->mutable_node(), fill);
    for (int index = 0; index < graph->library().function_size(); ++index)
        std::ranges::for_each(*graph->mutable_library()->mutable_function(index)->mutable_node_def(), fill);

    Model model;
    const auto origin = std::make_shared<TfjsOrigin>();
    if (!signature.outputs.empty()) {
        const auto byKey = [](const TfjsEnds& ends, Words& keys) {
            QJsonObject object;
            for (const auto& [key, info] : ends)
                object[toQt(keys.emplace_back(key))] = info;
            return object;
        };
        const auto meta = std::make_shared<tf::MetaGraphDef>();
        tf::SignatureDef& served = (*meta->mutable_signature_def())["serving_default"];
        parseJsonInto(QJsonObject{{"inputs", byKey(signature.inputs, origin->inputKeys)},
                                  {"outputs", byKey(signature.outputs, origin->outputKeys)}},
                      "signature", served);
        served.set_method_name("tensorflow/serving/predict");
        model.meta = meta;
    }
    for (const char* key : {"modelTopology", "modelInitializer", "initializerSignature", "signature"})
        root.remove(key);
    origin->header = QJsonDocument(root).toJson(QJsonDocument::Compact).toStdString();
    model.origin.listedOps = tfjsOnlyOps();
    model.origin.capabilities.holdsFusedOps = true;
    readGraph(graph, model, progress);
    origin->opened = model;
    model.origin.tfjs = origin;
    return model;
}
} // namespace graft
