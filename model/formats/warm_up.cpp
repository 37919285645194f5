#include "model/formats/warm_up.h"

#include "model/formats/records.h"
#include "model/graph/summary.h"
#include "model/proto/containers.pb.h"
#include "model/proto/messages.h"
#include "model/proto/wire.h"

namespace graft {
namespace {
const tf::SignatureDef* findSignature(const Model& model, const std::string& key)
{
    const auto found = model.meta->signature_def().find(key);
    return found == model.meta->signature_def().end() ? nullptr : &found->second;
}

/// Whether its callers would notice no difference: only the tensors behind the keys may be others.
bool keepsInterface(const Model& opened, const Model& edited, const std::string& key)
{
    const auto interface = [&](const Model& model) {
        tf::SignatureDef signature = *findSignature(model, key);
        for (auto* side : {signature.mutable_inputs(), signature.mutable_outputs()})
            for (auto& [name, info] : *side)
                info.clear_name();
        return printBinary(signature);
    };
    return findSignature(edited, key) && interface(opened) == interface(edited);
}

std::string firstFieldAt(std::string_view message, std::initializer_list<int> numbers)
{
    const std::vector<std::string_view> found = fieldsAt(message, numbers);
    return std::string(found.empty() ? "" : found[0]);
}

/// The numbers of the fields in Serving's PredictionLog, PredictLog, PredictRequest and ModelSpec, and in a map.
namespace prediction {
constexpr int predictLog = 6;
constexpr int request = 1;
constexpr int modelSpec = 1;
constexpr int inputs = 2;
constexpr int outputFilter = 3;
constexpr int signatureName = 3;
constexpr int mapKey = 1;
constexpr int mapValue = 2;
} // namespace prediction

bool requestFits(std::string_view request, const Model& model)
{
    const std::string key = firstFieldAt(request, {prediction::modelSpec, prediction::signatureName});
    const tf::SignatureDef* signature = findSignature(model, key.empty() ? "serving_default" : key);
    if (!signature)
        return false;
    std::set<std::string> given;
    for (const std::string_view entry : fieldsAt(request, {prediction::inputs})) {
        const auto input = signature->inputs().find(*given.insert(firstFieldAt(entry, {prediction::mapKey})).first);
        tf::TensorProto value;
        if (input == signature->inputs().end() || !parseBinary(firstFieldAt(entry, {prediction::mapValue}), value))
            return false;
        const tf::TensorInfo& info = input->second;
        if (value.dtype() != baseType(info.dtype()) ||
            (info.has_tensor_shape() &&
             !compatible(shapeFromProto(value.tensor_shape()), shapeFromProto(info.tensor_shape()))))
            return false;
    }
    for (const auto& [name, info] : signature->inputs())
        if (!given.contains(name) && !signature->defaults().contains(name))
            return false;
    return std::ranges::all_of(fieldsAt(request, {prediction::outputFilter}),
                               [&](std::string_view name) { return signature->outputs().contains(std::string(name)); });
}
} // namespace

std::optional<std::string> fittingWarmUpRequests(const HeldFile& file, const Model& opened, const Model& edited)
{
    if (std::ranges::all_of(signatureKeys(opened),
                            [&](const std::string& key) { return keepsInterface(opened, edited, key); }))
        return std::nullopt;
    const std::string bytes = file.bytes();
    std::string kept;
    for (std::string_view rest = bytes; const std::optional<Record> record = takeRecord(rest);)
        for (const std::string_view request : fieldsAt(record->content, {prediction::predictLog, prediction::request}))
            if (requestFits(request, edited) || !requestFits(request, opened))
                kept += record->whole;
    return kept == bytes ? std::nullopt : std::optional(kept);
}
} // namespace graft
