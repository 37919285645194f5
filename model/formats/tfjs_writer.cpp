#include "model/formats/tfjs_writer.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/eval/packed_weights.h"
#include "model/formats/graph_writer.h"
#include "model/formats/tfjs_reader.h"
#include "model/formats/tfjs_signature.h"
#include "model/graph/ends.h"
#include "model/graph/summary.h"
#include "model/platform/file_status.h"
#include "model/platform/files.h"
#include "model/proto/containers.pb.h"
#include "model/walk/walk.h"

#include <QCryptographicHash>
#include <QJsonDocument>
#include <QRegularExpression>

#include <filesystem>

// The weight files are named after the JSON file and after their content. So the new ones never replace those of the
// model that is there, and writing the JSON file, which is atomic, is what makes the change.

namespace graft {
namespace {

std::string scopeOfConstants(const Function& function)
{
    // An op's name cannot start with an underscore.
    return cat(function.name().starts_with('_') ? "function" : "", function.name(), '/');
}

/// All weights share one set of names, so a function's constants take the function's name as a scope.
Model withScopedConstants(Model model)
{
    std::set<std::string> taken;
    for (const OpId id : model.top.nodes())
        taken.insert(model.top.op(id).name);
    const Library unscoped = model.library;
    for (const FunctionPtr& function : unscoped.functions()) {
        const std::string scope = scopeOfConstants(*function);
        Function scoped = *function;
        std::vector<OpChange> changes;
        for (const OpId id : scoped.body.nodes()) {
            Op op = scoped.body.op(id);
            if (!isConst(op) || (op.name.starts_with(scope) && taken.insert(op.name).second))
                continue;
            op.name = scope + op.name;
            while (scoped.body.find(op.name) != noOp || !taken.insert(op.name).second)
                op.name += '_';
            changes.push_back({id, scoped.body.record(id), std::make_shared<const Op>(std::move(op))});
        }
        scoped.body.apply(changes, Direction::Forward);
        model.library.set(std::make_shared<const Function>(std::move(scoped)));
    }
    return model;
}

using Quantisations = std::map<std::string, QJsonObject>;

Quantisations quantisationsIn(const QJsonObject& header)
{
    Quantisations found;
    for (const auto& group : header["weightsManifest"].toArray())
        for (const auto& entry : group.toObject().value("weights").toArray())
            found[entry.toObject().value("name").toString().toStdString()] =
                entry.toObject().value("quantization").toObject();
    return found;
}

/// TensorFlow.js has no Dequantize, but unpacks weights as it loads them. So each becomes the constant that it gives,
/// with a note of how to pack that again. `scope` is what the names of the graph's constants will start with.
Graph withUnpackedBytes(Graph graph, const std::string& scope, Quantisations& quantisations)
{
    for (const OpId id : graph.nodes()) {
        const std::optional<PackedBytes> packed = graph.contains(id) ? packedBytesAt(graph, id) : std::nullopt;
        if (!packed)
            continue;
        const Elements codes(graph.op(packed->codes).attr("value").tensor());
        Array value(tf::DT_FLOAT, codes.dims());
        for (std::int64_t index = 0; index < value.size(); ++index)
            value.set(index, codes.real(index) * packed->step + packed->least);
        Op constant = makeConst(graph.op(id).name, value.toProto());
        constant.inputs = graph.op(packed->codes).inputs;
        quantisations[scope + constant.name] = {{"dtype", "uint8"}, {"scale", packed->step}, {"min", packed->least}};
        std::vector<OpChange> changes{{id, graph.record(id), std::make_shared<const Op>(std::move(constant))}};
        for (const Tensor part : graph.op(id).dataInputs())
            if (graph.uses(part.op).size() == 1)
                changes.push_back({part.op, graph.record(part.op), nullptr});
        graph.apply(changes, Direction::Forward);
    }
    return graph;
}

Model withUnpackedBytes(Model model, Quantisations& quantisations)
{
    model.top = withUnpackedBytes(model.top, {}, quantisations);
    const Library packed = model.library;
    for (const FunctionPtr& function : packed.functions()) {
        Function unpacked = *function;
        unpacked.body = withUnpackedBytes(function->body, scopeOfConstants(*function), quantisations);
        model.library.set(std::make_shared<const Function>(std::move(unpacked)));
    }
    return model;
}

class TopologyWriter {
public:
    TopologyWriter(const Model& model, Quantisations quantisations)
        : m_model(model)
        , m_quantisations(std::move(quantisations))
    {
    }

    /// Without the values of its constants, which go to the weights.
    void add(const tf::NodeDef& node, tf::NodeDef& light)
    {
        light.set_name(node.name());
        light.set_op(node.op());
        light.set_device(node.device());
        *light.mutable_input() = node.input();
        auto& attrs = *light.mutable_attr();
        for (const auto& [key, value] : node.attr()) {
            if (node.op() != "Const" || key != "value") {
                attrs[key] = value;
                continue;
            }
            attrs[key].mutable_tensor()->set_dtype(value.tensor().dtype());
            *attrs[key].mutable_tensor()->mutable_tensor_shape() = value.tensor().tensor_shape();
            if (value.tensor().dtype() == tf::DT_HALF)
                m_quantisations[node.name()] = {{"dtype", "float16"}};
            if (m_written.insert(node.name()).second)
                entries.append(writeTfjsWeight(node.name(), value.tensor(), m_quantisations[node.name()], bytes));
        }
        // TensorFlow.js knows only some defaults. Its own files have those that it needs.
        const OpDefPtr definition = builtinOps().find(node.op());
        if (!definition || (m_model.origin.tfjs && node.op().starts_with('_')))
            return;
        for (const tf::OpDef::AttrDef& declared : definition->attr())
            if (declared.has_default_value() && !attrs.contains(declared.name()) &&
                (!m_model.origin.tfjs || declared.name() == "dilations"))
                attrs[declared.name()] = declared.default_value();
    }

    /// Those of the graph's top-level nodes that are in the set, and its functions.
    QJsonObject graphOf(const tf::GraphDef& whole, const OpSet& ops)
    {
        tf::GraphDef graph;
        *graph.mutable_versions() = whole.versions();
        for (int index = 0; const OpId id : m_model.top.nodes()) {
            if (ops.contains(id))
                add(whole.node(index), *graph.add_node());
            ++index;
        }
        for (const tf::FunctionDef& function : whole.library().function()) {
            tf::FunctionDef& light = *graph.mutable_library()->add_function();
            *light.mutable_signature() = function.signature();
            *light.mutable_ret() = function.ret();
            *light.mutable_control_ret() = function.control_ret();
            *light.mutable_attr() = function.attr();
            *light.mutable_arg_attr() = function.arg_attr();
            for (const tf::NodeDef& node : function.node_def())
                add(node, *light.add_node_def());
        }
        return jsonOf(graph);
    }

    QJsonArray entries;
    std::string bytes;

private:
    const Model& m_model;
    Quantisations m_quantisations;
    std::set<std::string> m_written;
};

/// TensorFlow.js fills tables in a graph of its own. Returns the ops of that, and those of the topology.
std::pair<OpSet, OpSet> initialiserAndRest(const Graph& graph)
{
    std::vector<OpId> fillers = graph.nodes();
    std::erase_if(fillers, [&](OpId id) { return !graph.op(id).has(Trait::FillsTable); });
    const OpSet initialiser = walkBackward(graph, fillers, {.control = true});
    const OpSet after = walkForward(graph, fillers, {.control = true});
    std::vector<OpId> others = graph.nodes();
    const auto onlyWaits = [&](OpId id) { return isNoOp(graph.op(id)) || graph.dtype({id, 0}) == tf::DT_RESOURCE; };
    std::erase_if(others, [&](OpId id) { return initialiser.contains(id) || (after.contains(id) && onlyWaits(id)); });
    return {initialiser, walkBackward(graph, others, {.control = true})};
}

/// The weight files that the other models in a folder name.
std::set<std::filesystem::path> shardsOfNeighbours(const std::filesystem::path& file)
{
    std::set<std::filesystem::path> shards;
    for (const std::string& name : namesIn(file.parent_path()))
        if (name != file.filename())
            for (const std::filesystem::path shard : shardPathsOf(file.parent_path() / name))
                shards.insert(shard.lexically_normal());
    return shards;
}

void writeFiles(const std::filesystem::path& file, QJsonObject root, const Model& model, const TopologyWriter& topology,
                const Progress& progress)
{
    constexpr std::size_t shardSize = 4 << 20;
    const std::string digest =
        QCryptographicHash::hash(QByteArrayView(topology.bytes), QCryptographicHash::Md5).toHex().left(8).toStdString();
    const std::size_t count = (topology.bytes.size() + shardSize - 1) / shardSize;
    const std::vector<std::string> before = shardPathsOf(file);
    std::vector<std::string> shards;
    std::set<std::string> existing;
    QJsonArray names;
    std::error_code ignored;
    try {
        for (std::size_t index = 0; index < count; ++index) {
            progress.report(1.0 * index / count);
            const std::string name = cat(file.stem().string(), '-', digest, '-', index + 1, "of", count, ".bin");
            names.append(toQt(name));
            if (statusOf(shards.emplace_back(file.parent_path() / name)).exists())
                existing.insert(shards.back());
            writeFile(shards.back(), std::string_view(topology.bytes).substr(index * shardSize, shardSize));
        }
        root["weightsManifest"] = QJsonArray{QJsonObject{{"paths", names}, {"weights", topology.entries}}};
        writeFile(file, printTfjsJson(root, model));
    } catch (...) {
        for (const std::string& shard : shards)
            if (!existing.contains(shard))
                std::filesystem::remove(shard, ignored);
        throw;
    }
    // Files under other names may serve another model too.
    const QRegularExpression own("^" + QRegularExpression::escape(toQt(file.stem().string())) +
                                 R"(-[0-9a-f]{8}-\d+of\d+\.bin$)");
    std::vector<std::filesystem::path> unused;
    for (const std::filesystem::path shard : before)
        if (std::ranges::count(shards, shard.string()) == 0 && toQt(shard.filename().string()).contains(own))
            unused.push_back(shard.lexically_normal());
    const auto wanted = unused.empty() ? std::set<std::filesystem::path>() : shardsOfNeighbours(file);
    for (const std::filesystem::path& shard : unused)
        if (!wanted.contains(shard))
            std::filesystem::remove(shard, ignored);
}
} // namespace

void writeTfjs(const Model& model, const std::string& path, const Progress& progress)
{
    QJsonObject root = model.origin.tfjs
                           ? QJsonDocument::fromJson(QByteArray::fromStdString(model.origin.tfjs->header)).object()
                           : QJsonObject{{"convertedBy", "Graft"}};
    Quantisations quantisations = quantisationsIn(root);
    const Model scoped = withScopedConstants(withUnpackedBytes(withAnOpForEachOutput(model), quantisations));
    const std::shared_ptr<const tf::GraphDef> graph = graphDefOf(scoped);
    TopologyWriter topology(scoped, std::move(quantisations));
    const auto [initialiser, rest] = initialiserAndRest(scoped.top);
    root["format"] = "graph-model";
    root["modelTopology"] = topology.graphOf(*graph, rest);
    if (!initialiser.empty())
        root["modelInitializer"] = topology.graphOf(*graph, initialiser);

    const FileStatus status = statusOf(path);
    const bool isFolder = status.isFolder() || (!status.exists() && !lowerCase(path).ends_with(".json"));
    const std::filesystem::path file =
        isFolder ? std::filesystem::path(path) / tfjsFileName : std::filesystem::path(path);
    const bool isNewFolder = isFolder && std::filesystem::create_directory(path);
    try {
        requireReplaceableFile(file);
        writeFiles(file, std::move(root), scoped, topology, progress);
    } catch (...) {
        std::error_code ignored;
        if (isNewFolder)
            std::filesystem::remove(path, ignored);
        throw;
    }
}

std::vector<std::string> lostInTfjs(const Model& model)
{
    std::vector<std::string> lost;
    std::vector<std::string> wide;
    const auto look = [&](const Graph& graph) {
        for (const OpId id : graph.nodes())
            if (isConst(graph.op(id)) && exceedsInt32(graph.op(id).attr("value").tensor()))
                wide.push_back(graph.op(id).name);
    };
    look(model.top);
    for (const FunctionPtr& function : model.library.functions())
        look(function->body);
    if (!wide.empty())
        lost.push_back(cat("the integers beyond 32 bits in ", listSome(wide, 3)));
    // A frozen model's twin signatures are one.
    const std::string served = servingSignatureKey(model);
    std::vector<std::string> others = signatureKeys(model);
    std::erase_if(others, [&](const std::string& key) {
        return jsonOf(model.meta->signature_def().at(key)) == jsonOf(model.meta->signature_def().at(served));
    });
    if (!others.empty())
        lost.push_back(cat(counted(std::ssize(others), "other signature"), " (", listSome(others, 3), ')'));
    return lost;
}
} // namespace graft
