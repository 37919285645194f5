#include "model/steps/state/signature_steps.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/edit/signatures.h"
#include "model/graph/loop_frames.h"
#include "model/graph/names.h"
#include "model/proto/containers.pb.h"
#include "model/state/serving.h"

namespace graft {
namespace {
void requireSignatureScope(const PatchBuilder& patch, const std::string& key)
{
    if (!patch.function().empty())
        throw Refusal("signatures belong to the top level, not to a function");
    if (key.empty() || key.starts_with("__saved_model_"))
        throw Refusal(key.empty() ? "a signature needs a key" : "that key is TensorFlow's own");
}

void describeSignatureSide(const Graph& graph, const std::vector<Arguments::Entry>& pairs, const Shapes& shapes,
                           google::protobuf::Map<std::string, tf::TensorInfo>& infos)
{
    const LoopFrames frames(graph);
    for (const auto& [key, name] : pairs) {
        const Tensor tensor = resolveTensor(graph, name);
        if (key.empty() || infos.contains(key))
            throw UsageError(key.empty() ? cat(name, " has no key") : cat("the key ", key, " is given twice"));
        if (graph.find(graph.op(tensor.op).name) != tensor.op || graph.op(tensor.op).kind != OpKind::Node)
            throw Refusal(cat("no signature can name ", name, " (mend the graph's problems first)"));
        if (frames.outputFrame(tensor.op) != LoopFrames::root)
            throw Refusal(cat(name, " is ", frames.describe(frames.outputFrame(tensor.op)),
                              ", so it can be neither fed nor fetched"));
        infos[key] = tensorInfoOf(graph, tensor, shapes.of(tensor));
    }
}

void setSignature(PatchBuilder& patch, const StepInput& input)
{
    const std::string key = input.one("KEY");
    requireSignatureScope(patch, key);
    const Graph& graph = patch.graph();
    const Shapes shapes = shapesOf(patch.model(), {}, patch.progress());
    tf::SignatureDef signature;
    describeSignatureSide(graph, input.pairs("--input"), shapes, *signature.mutable_inputs());
    describeSignatureSide(graph, input.pairs("--output"), shapes, *signature.mutable_outputs());
    const Ends ends = signatureEnds(graph, signature);
    if (const std::vector<OpId> unfed = unfedPlaceholders(graph, ends); !unfed.empty())
        throw Refusal(cat("the outputs also need ", listSome(opNames(graph, unfed)),
                          " (give each with --input, or pin it to a value)"));
    for (std::set<Tensor> fed; const End& end : ends.inputs)
        if (!fed.insert(end.tensor).second)
            throw Refusal(cat(tensorName(graph, end.tensor), " is given for two inputs"));

    tf::SignatureDef& stored = (*patch.editMeta().mutable_signature_def())[key];
    signature.set_method_name(
        input.optional("--method")
            .value_or(stored.method_name().empty() ? "tensorflow/serving/predict" : stored.method_name()));
    for (const auto& [name, value] : stored.defaults())
        if (signature.inputs().contains(name) && signature.inputs().at(name).dtype() == value.dtype())
            (*signature.mutable_defaults())[name] = value;
    stored = std::move(signature);
    patch.partTwins();
}

void removeSignature(PatchBuilder& patch, const StepInput& input)
{
    const std::string key = input.one("KEY");
    requireSignatureScope(patch, key);
    requireSignature(patch.model(), key);
    patch.editMeta().mutable_signature_def()->erase(key);
    patch.partTwins();
}
} // namespace

std::vector<StepKind> signatureSteps()
{
    return {{{"set-signature",
              "Adds or replaces a signature, by which a SavedModel is served.",
              "set-signature serving_default --input image=input:0 --output scores=Softmax:0",
              {{"KEY", Arity::One, "Its key. Servers look for serving_default."},
               {"--input", Arity::Any, "A tensor to feed, and its key.", "K=TENSOR", Takes::Names},
               {"--output", Arity::OneOrMore, "A tensor to fetch, and its key.", "K=TENSOR", Takes::Names},
               {"--method", Arity::Optional, "Default: what it had, or tensorflow/serving/predict.", "NAME"}}},
             setSignature},
            {{"remove-signature",
              "Removes a signature. Its ops stay.",
              "remove-signature classify",
              {{"KEY", Arity::One, "Its key."}}},
             removeSignature}};
}
} // namespace graft
