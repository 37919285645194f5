#include "model/formats/tfjs_signature.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/formats/spelling.h"
#include "model/formats/tfjs_reader.h"
#include "model/graph/ends.h"
#include "model/graph/graph_builder.h"
#include "model/proto/containers.pb.h"
#include "model/proto/wire.h"

#include <QJsonArray>
#include <QJsonDocument>

#include <google/protobuf/struct.pb.h>
#include <google/protobuf/util/json_util.h>
#include <google/protobuf/util/type_resolver_util.h>

namespace graft {
namespace {
/// Protobuf turns JSON into the bytes of a Struct as it reads, so there the members are in the order of the text.
std::string asStructBytes(std::string_view json)
{
    const std::unique_ptr<google::protobuf::util::TypeResolver> types(
        google::protobuf::util::NewTypeResolverForDescriptorPool(
            "type.googleapis.com", google::protobuf::Struct::descriptor()->file()->pool()));
    std::string bytes;
    if (const auto status = google::protobuf::util::JsonToBinaryString(
            types.get(), "type.googleapis.com/google.protobuf.Struct", decodeText(std::string(json)), &bytes);
        !status.ok())
        throw Error(cat("its JSON is malformed: ", std::string(status.message())));
    return bytes;
}

/// Each key of a Struct, with the Struct that is its value. That is empty for any other kind of value.
std::vector<std::pair<std::string_view, std::string_view>> membersOfStruct(std::string_view bytes)
{
    const auto first = [](const std::vector<std::string_view>& found) {
        return found.empty() ? std::string_view() : found[0];
    };
    std::vector<std::pair<std::string_view, std::string_view>> members;
    for (const std::string_view entry : fieldsAt(bytes, {google::protobuf::Struct::kFieldsFieldNumber}))
        members.emplace_back(first(fieldsAt(entry, {1})),
                             first(fieldsAt(entry, {2, google::protobuf::Value::kStructValueFieldNumber})));
    return members;
}

Words keysOfObjectAt(std::string_view bytes, const Words& path)
{
    for (const std::string& key : path)
        for (const auto& [name, value] : membersOfStruct(std::exchange(bytes, {})))
            if (name == key)
                bytes = value;
    Words keys;
    for (const auto& [name, value] : membersOfStruct(bytes))
        keys.emplace_back(name);
    return keys;
}

void addPlainEnd(TfjsEnds& ends, const std::string& key, QJsonObject info)
{
    const QString name = info.value("name").toString(toQt(key));
    info["name"] = name.contains(':') ? name : name + ":0";
    ends.emplace_back(key.ends_with(":0") ? key.substr(0, key.size() - 2) : key, info);
}

void completeSignature(TfjsSignature& signature, const tf::GraphDef& topology)
{
    const bool lacksInputs = signature.inputs.empty();
    const bool lacksOutputs = signature.outputs.empty();
    if (lacksInputs == lacksOutputs)
        return;
    std::set<std::string_view> read;
    for (const tf::NodeDef& node : topology.node())
        for (const std::string& input : node.input())
            read.insert(parseInput(input, Spelling::TopLevel).op);
    for (const tf::NodeDef& node : topology.node())
        if (lacksInputs ? infoOfType(node.op()).has(Trait::Feedable)
                        : !read.contains(node.name()) && node.op() != "NoOp")
            addPlainEnd(lacksInputs ? signature.inputs : signature.outputs, node.name(), {});
}

/// For each of the file's keys, the key that has taken its place, or an empty one; then the keys that are new.
Words keysInOldPlaces(const Words& oldKeys, const std::vector<End>& oldEnds, std::vector<End> ends)
{
    Words keys(oldKeys.size());
    const auto placeBy = [&](const std::function<bool(const End& old, const End& end)>& isSuccessor) {
        for (std::size_t place = 0; place < keys.size(); ++place) {
            const auto old = std::ranges::find(oldEnds, oldKeys[place], &End::key);
            const auto end = std::ranges::find_if(
                ends, [&](const End& each) { return old != oldEnds.end() && isSuccessor(*old, each); });
            if (keys[place].empty() && end != ends.end()) {
                keys[place] = end->key;
                ends.erase(end);
            }
        }
    };
    placeBy([](const End& old, const End& end) { return old.key == end.key && old.tensor == end.tensor; });
    placeBy([](const End& old, const End& end) { return old.tensor == end.tensor; });
    placeBy([](const End& old, const End& end) { return old.key == end.key; });
    placeBy([](const End&, const End&) { return true; });
    for (const End& end : ends)
        keys.push_back(end.key);
    return keys;
}

std::string compactJson(const QJsonObject& object)
{
    return QJsonDocument(object).toJson(QJsonDocument::Compact).toStdString();
}

/// The members of two objects in one, those of `first` first.
std::string joinedObjects(std::string first, const std::string& second)
{
    first.pop_back();
    return cat(first, first == "{" || second == "{}" ? "" : ",", second.substr(1));
}

std::string objectInOrder(const QJsonObject& object, const Words& keys)
{
    std::string text = "{}";
    for (const std::string& key : keys)
        if (!key.empty())
            text = joinedObjects(std::move(text), compactJson({{toQt(key), object[toQt(key)]}}));
    return text;
}

/// `predict` returns an object with these keys, which go by the outputs' places.
QJsonArray structuredKeysFor(const QJsonArray& before, const Words& oldKeys, const Words& keys)
{
    QJsonArray names;
    for (qsizetype place = 0; place < std::ssize(keys); ++place) {
        const bool isKept = place < before.size() && place < std::ssize(oldKeys) && oldKeys[place] == keys[place];
        if (!keys[place].empty())
            names.append(isKept ? before[place] : QJsonValue(toQt(keys[place])));
    }
    return names;
}
} // namespace

TfjsSignature readTfjsSignature(std::string_view json, const QJsonObject& root, const tf::GraphDef& topology)
{
    // The one under `userDefinedMetadata` wins.
    const QJsonValue own = root["userDefinedMetadata"]["signature"];
    const QJsonObject stored = (own.isObject() ? own : root["signature"]).toObject();
    const bool hasOrder = stored["inputs"].toObject().size() > 1 || stored["outputs"].toObject().size() > 1;
    const std::string bytes = hasOrder ? asStructBytes(json) : asStructBytes(compactJson({{"signature", stored}}));
    TfjsSignature signature;
    for (const auto& [side, ends] : {std::pair("inputs", &signature.inputs), {"outputs", &signature.outputs}}) {
        const QJsonObject infos = stored[side].toObject();
        const Words path =
            hasOrder && own.isObject() ? Words{"userDefinedMetadata", "signature", side} : Words{"signature", side};
        for (const std::string& key : keysOfObjectAt(bytes, path))
            addPlainEnd(*ends, key, infos[toQt(key)].toObject());
    }
    completeSignature(signature, topology);
    return signature;
}

Model withAnOpForEachOutput(Model model)
{
    const std::string key = servingSignatureKey(model);
    if (key.empty())
        return model;
    const Ends ends = endsOf(model);
    std::map<OpId, int> endCounts;
    for (const std::vector<End>* side : {&ends.inputs, &ends.outputs})
        for (const End& end : *side)
            ++endCounts[end.tensor.op];
    const auto meta = std::make_shared<tf::MetaGraphDef>(*model.meta);
    GraphBuilder builder(model.top);
    for (const End& end : ends.outputs) {
        tf::TensorInfo& info = meta->mutable_signature_def()->at(key).mutable_outputs()->at(end.key);
        if (endCounts[end.tensor.op] == 1 || info.name().empty())
            continue;
        const std::string name = cat(model.top.op(end.tensor.op).name, "/output_", end.tensor.port);
        info.set_name(builder.op(builder.add(makeIdentity(name, end.tensor, model.top.dtype(end.tensor)))).name + ":0");
    }
    model.top = builder.finish();
    model.meta = meta;
    return model;
}

std::string printTfjsJson(QJsonObject root, const Model& model)
{
    QJsonObject own = root.take("userDefinedMetadata").toObject();
    const bool hadOwnSignature = !own.take("signature").isUndefined();
    std::string signature = "{}";
    if (const std::string key = servingSignatureKey(model); !key.empty()) {
        const TfjsOrigin none;
        const TfjsOrigin& origin = model.origin.tfjs ? *model.origin.tfjs : none;
        const Ends old = origin.opened.meta ? endsOf(origin.opened) : Ends();
        const Ends ends = endsOf(model);
        const Words outputKeys = keysInOldPlaces(origin.outputKeys, old.outputs, ends.outputs);
        const QJsonObject infos = jsonOf(model.meta->signature_def().at(key));
        signature =
            cat(R"({"signature":{"inputs":)",
                objectInOrder(infos["inputs"].toObject(), keysInOldPlaces(origin.inputKeys, old.inputs, ends.inputs)),
                R"(,"outputs":)", objectInOrder(infos["outputs"].toObject(), outputKeys), "}}");
        if (constexpr auto structured = "structuredOutputKeys"; own.contains(structured))
            own[structured] = structuredKeysFor(own.value(structured).toArray(), origin.outputKeys, outputKeys);
    }
    const std::string metadata = joinedObjects(compactJson(own), hadOwnSignature ? signature : "{}");
    const std::string text = joinedObjects(compactJson(root), signature);
    return metadata == "{}" ? text : joinedObjects(text, cat(R"({"userDefinedMetadata":)", metadata, '}'));
}

QJsonObject jsonOf(const google::protobuf::Message& message)
{
    std::string text;
    if (const auto status = google::protobuf::util::MessageToJsonString(message, &text); !status.ok())
        throw Error(std::string(status.message()));
    return QJsonDocument::fromJson(QByteArray::fromStdString(text)).object();
}
} // namespace graft
