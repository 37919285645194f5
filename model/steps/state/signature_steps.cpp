#include "model/steps/state/signature_steps.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/edit/expression_builder.h"
#include "model/edit/held_outputs.h"
#include "model/edit/signatures.h"
#include "model/graph/loop_frames.h"
#include "model/graph/names.h"
#include "model/pattern/forms.h"
#include "model/proto/containers.pb.h"
#include "model/state/serving.h"

namespace graft {
namespace {
void requireUsableKey(const std::string& key)
{
    if (key.empty() || key.starts_with("__saved_model_"))
        throw Refusal(key.empty() ? "a signature needs a key" : cat("TensorFlow keeps the key ", key, " for itself"));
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
    requireUsableKey(key);
    const Graph& graph = patch.graph();
    const Shapes shapes = shapesOf(patch.model(), {}, patch.progress());
    tf::SignatureDef signature;
    describeSignatureSide(graph, input.pairs("--input"), shapes, *signature.mutable_inputs());
    describeSignatureSide(graph, input.pairs("--output"), shapes, *signature.mutable_outputs());
    const Ends ends = signatureEnds(graph, signature);
    if (const std::vector<OpId> unfed = unfedPlaceholders(graph, ends); !unfed.empty())
        throw Refusal(cat("the outputs also need ", listSome(opNames(graph, unfed))),
                      {"pin each to a value, or give it with", {"--input"}});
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

ExpressionPlace placeBehind(Tensor source, const StepInput& input)
{
    return {.beside = source.op,
            .bindings = {source},
            .formerInputs = {source},
            .step = &input,
            .scope = input.optional("--scope").value_or("")};
}

/// Without a signature, an output is an op that callers fetch by its name.
void addNamedOutput(PatchBuilder& patch, const StepInput& input)
{
    const Tensor source = resolveTensor(patch.graph(), input.one("TENSOR"));
    Rewriter rewriter(patch);
    Op output = ExpressionBuilder(rewriter).build(readExpression(input.optional("--as").value_or("x"), {"x"}).root,
                                                  placeBehind(source, input));
    output.name = input.one("KEY");
    patch.add(std::move(output));
}

void addOutput(PatchBuilder& patch, const StepInput& input)
{
    if (servingSignatureKey(patch.model()).empty() && !input.has("--signature")) {
        addNamedOutput(patch, input);
        return;
    }
    const std::string key = chosenSignature(patch.model(), input.optional("--signature"));
    tf::SignatureDef signature = patch.model().meta->signature_def().at(key);
    if (signature.outputs().contains(input.one("KEY")))
        throw Refusal(cat("signature ", key, " already has an output ", input.one("KEY")));
    std::string name = input.one("TENSOR");
    if (input.has("--as")) {
        const Tensor source = resolveTensor(patch.graph(), name);
        const Tensor result =
            addExpression(patch, readExpression(input.one("--as"), {"x"}).root, placeBehind(source, input));
        patch.commit();
        name = tensorName(patch.graph(), result);
    }
    describeSignatureSide(patch.graph(), {{input.one("KEY"), name}}, shapesOf(patch.model(), {}, patch.progress()),
                          *signature.mutable_outputs());
    patch.editMeta().mutable_signature_def()->at(key) = std::move(signature);
}

void setOutputs(PatchBuilder& patch, const StepInput& input)
{
    if (!servingSignatureKey(patch.model()).empty())
        throw Refusal("the model's outputs are those of its signature",
                      {"change them with", {"set-signature", "add-output"}, Remedy::Kind::Step});
    std::vector<Tensor> outputs;
    for (const std::string& name : input.all("X"))
        outputs.push_back(resolveName(patch.graph(), name).tensor());
    chooseOutputs(patch, std::move(outputs));
}

void removeOutput(PatchBuilder& patch, const StepInput& input)
{
    const Model& model = patch.original();
    const std::string name = input.one("KEY");
    const bool hasKeys = !servingSignatureKey(model).empty() || input.has("--signature");
    const std::string key = hasKeys ? chosenSignature(model, input.optional("--signature")) : "";
    std::vector<End> rest =
        (hasKeys ? signatureEnds(model.top, model.meta->signature_def().at(key)) : endsOf(model)).outputs;
    const Tensor named = hasKeys ? Tensor() : resolveTensor(model.top, name);
    if (std::erase_if(rest, [&](const End& end) { return hasKeys ? end.key == name : end.tensor == named; }) == 0)
        throw Refusal(cat(name, " is no output"));
    if (rest.empty())
        throw Refusal(cat(name, " is the only output"));
    std::vector<Tensor> tensors(rest.size());
    std::ranges::transform(rest, tensors.begin(), &End::tensor);
    if (hasKeys)
        patch.editMeta().mutable_signature_def()->at(key).mutable_outputs()->erase(name);
    else
        chooseOutputs(patch, std::move(tensors));
}

void moveOutput(PatchBuilder& patch, const StepInput& input)
{
    const Graph& graph = patch.graph();
    const Tensor old = resolveTensor(graph, input.one("OLD"));
    const Tensor now = resolveTensor(graph, input.one("NEW"));
    const std::vector<End> outputs = endsOf(patch.model()).outputs;
    if (std::ranges::count(outputs, old, &End::tensor) == 0)
        throw Refusal(cat(input.one("OLD"), " is no output"));
    if (const LoopFrames frames(graph); frames.outputFrame(now.op) != LoopFrames::root)
        throw Refusal(
            cat(input.one("NEW"), " is ", frames.describe(frames.outputFrame(now.op)), ", so it cannot be fetched"));
    std::vector<Tensor> tensors(outputs.size());
    std::ranges::transform(outputs, tensors.begin(),
                           [&](const End& end) { return end.tensor == old ? now : end.tensor; });
    if (servingSignatureKey(patch.model()).empty())
        chooseOutputs(patch, std::move(tensors));
    else
        redirectOutputs(patch, {{old, now}});
}

void renameKey(PatchBuilder& patch, const StepInput& input)
{
    const std::string key = chosenSignature(patch.model(), input.optional("--signature"));
    const std::string old = input.one("OLD");
    const std::string name = input.one("NEW");
    if (name.empty())
        throw UsageError("a key cannot be empty");
    tf::SignatureDef& signature = patch.editMeta().mutable_signature_def()->at(key);
    if (!signature.inputs().contains(old) && !signature.outputs().contains(old)) {
        std::set<std::string> keys;
        for (const auto* side : {&signature.inputs(), &signature.outputs()})
            for (const auto& [each, info] : *side)
                keys.insert(each);
        throw Refusal(cat("signature ", key, " has no input or output ", old, " (it has ",
                          listSome({keys.begin(), keys.end()}, 10), ')'));
    }
    const auto rename = [&](auto& items) {
        if (!items.contains(old) || old == name)
            return;
        if (items.contains(name))
            throw Refusal(cat("signature ", key, " already has the key ", name));
        auto item = std::move(items.at(old));
        items.erase(old);
        items[name] = std::move(item);
    };
    rename(*signature.mutable_inputs());
    rename(*signature.mutable_defaults());
    rename(*signature.mutable_outputs());
}

void removeSignature(PatchBuilder& patch, const StepInput& input)
{
    const std::string key = input.one("KEY");
    requireUsableKey(key);
    requireSignature(patch.model(), key);
    patch.editMeta().mutable_signature_def()->erase(key);
    patch.partTwins();
}
} // namespace

std::vector<StepKind> signatureSteps()
{
    const Parameter signature{"--signature", Arity::Optional, "Default: serving_default, or else the first.", "KEY"};
    return {{{"set-signature",
              "Adds or replaces a signature, by which a SavedModel is served.",
              "set-signature serving_default --input image=input:0 --output scores=Softmax:0",
              {{"KEY", Arity::One, "Its key. Servers look for serving_default."},
               {"--input", Arity::Any, "A tensor to feed, and its key.", "K=TENSOR", Takes::KeyedTensor},
               {"--output", Arity::OneOrMore, "A tensor to fetch, and its key.", "K=TENSOR", Takes::KeyedTensor},
               {"--method", Arity::Optional, "Default: what it had, or tensorflow/serving/predict.", "NAME"}}},
             setSignature,
             WorksIn::TopLevel},
            {{"add-output",
              "Gives the model one more output. Without a signature, that is an op named KEY.",
              "add-output net/pool/Mean features",
              {{"TENSOR", Arity::One, "What to fetch.", {}, Takes::Tensor},
               {"KEY", Arity::One, "Its key."},
               {"--as", Arity::Optional, "Fetch this expression of the tensor x, such as Softmax(x).", "EXPR",
                Takes::Expression},
               {"--scope", Arity::Optional, "Put the ops of that expression in this scope.", "S"},
               signature}},
             addOutput,
             WorksIn::TopLevel},
            {{"remove-output",
              "Takes an output from the model. Its ops stay.",
              "remove-output logits",
              {{"KEY", Arity::One, "Its key; without a signature, its tensor."}, signature}},
             removeOutput,
             WorksIn::TopLevel},
            {{"move-output",
              "Makes an output give another tensor. In a signature it keeps its key.",
              "move-output scores head/Softmax",
              {{"OLD", Arity::One, "The output.", {}, Takes::Tensor},
               {"NEW", Arity::One, "What it is to give.", {}, Takes::Tensor}}},
             moveOutput,
             WorksIn::TopLevel},
            {{"set-outputs",
              "Says what the outputs of a model without a signature are, for later steps too.",
              "set-outputs logits boxes",
              {{"X", Arity::OneOrMore, "An op or a tensor.", {}, Takes::Op}}},
             setOutputs,
             WorksIn::TopLevel},
            {{"rename-key",
              "Renames an input or an output of a signature.",
              "rename-key output_0 scores",
              {{"OLD", Arity::One, "Its key."}, {"NEW", Arity::One, "The new key."}, signature}},
             renameKey,
             WorksIn::TopLevel},
            {{"remove-signature",
              "Removes a signature. Its ops stay.",
              "remove-signature classify",
              {{"KEY", Arity::One, "Its key."}}},
             removeSignature,
             WorksIn::TopLevel}};
}
} // namespace graft
