#include "model/steps/branches/pin.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/edit/rewriter.h"
#include "model/edit/signatures.h"
#include "model/graph/branches.h"
#include "model/graph/loop_frames.h"
#include "model/graph/names.h"
#include "model/graph/ports.h"
#include "model/proto/containers.pb.h"
#include "model/shapes/shapes.h"
#include "model/steps/branches/call_folding.h"
#include "model/steps/operands.h"

namespace graft {
namespace {
/// The op itself becomes the constant, so that its name can still be fetched.
OpId pinInPlace(Rewriter& rewriter, OpId id, Op constant)
{
    const std::vector<Tensor> inputs = rewriter.inputs(id);
    const bool hasDefault = rewriter.op(id).has(Trait::Feedable) && !inputs.empty();
    rewriter.replace(id, std::move(constant));
    if (hasDefault && isConst(rewriter.op(inputs[0].op)))
        rewriter.release(inputs[0].op);
    rewriter.commit();
    return id;
}

/// The op stays, for its other outputs and for those that write to it.
OpId pinBeside(Rewriter& rewriter, Tensor tensor, Op constant, bool isConditional)
{
    const std::set<Use> readers = rewriter.readers(tensor.op);
    constant.name += "/pinned";
    if (isConditional)
        constant.addControlInput(rewriter.pivotOf(tensor));
    const Tensor pinned{rewriter.add(std::move(constant), noOp), 0};
    for (const Use& use : readers)
        if (use.port == tensor.port && !isRef(inputType(rewriter.op(use.op), use.slot)))
            rewriter.setInput(use.op, use.slot, pinned);
    rewriter.patch().standsFor(tensor, pinned);
    rewriter.commit();
    redirectOutputs(rewriter.patch(), {{tensor, pinned}});
    return pinned.op;
}

/// Feeding the constant would seem to work, but no longer choose a branch.
void dropPinnedSignatureInputs(PatchBuilder& patch, Tensor tensor)
{
    if (!patch.model().meta || !patch.function().empty())
        return;
    std::set<std::pair<std::string, std::string>> stale;
    for (const auto& [key, signature] : patch.model().meta->signature_def()) {
        for (const auto& [name, info] : signature.inputs()) {
            const auto [op, port] = splitPort(info.name());
            if (Tensor{patch.graph().find(op), port.value_or(0)} == tensor)
                stale.emplace(key, name);
        }
    }
    if (stale.empty())
        return;
    auto& signatures = *patch.editMeta().mutable_signature_def();
    for (const auto& [key, name] : stale) {
        tf::SignatureDef& signature = signatures.at(key);
        signature.mutable_inputs()->erase(name);
        signature.mutable_defaults()->erase(name);
        patch.noteBookkeeping(cat("the signature ", key, " no longer has the input ", name));
    }
}

void pinTensor(PatchBuilder& patch, const StepInput& input)
{
    const Graph& graph = patch.graph();
    const Tensor tensor = resolveTensor(graph, input.one("TENSOR"));
    const Op& op = graph.op(tensor.op);
    const DType type = baseType(evidentType(graph, tensor));
    if (type == tf::DT_RESOURCE)
        throw Refusal(cat(op.name, " is a handle, not a value (pin the op that reads it)"));
    tf::TensorProto value =
        input.value(input.one("VALUE"), type == tf::DT_INVALID ? std::nullopt : std::optional(type));
    const Shape given = shapeFromProto(value.tensor_shape());
    if (const Shape shape = storedShape(op, tensor.port, patch.model().producer()); !compatible(shape, given))
        patch.warn(cat(tensorName(graph, tensor), " had the shape ", shapeText(shape), ", and the value has ",
                       shapeText(given)));

    // A constant has no input to tie it to a loop frame or a branch, so there it must wait for the tensor.
    const bool isConditional =
        Branches(graph).hold(tensor) || LoopFrames(graph).outputFrame(tensor.op) != LoopFrames::root;
    const bool isSoleOutput = tensor.port == 0 && graph.portCount(tensor.op) == 1 && !isRef(graph.dtype(tensor));
    const bool inPlace = isSoleOutput && (op.kind == OpKind::Node || op.kind == OpKind::Missing) &&
                         (!isConditional || op.dataInputs().empty());
    Op made = makeConst(op.name, std::move(value));
    Rewriter rewriter(patch);
    const OpId constant = inPlace ? pinInPlace(rewriter, tensor.op, std::move(made))
                                  : pinBeside(rewriter, tensor, std::move(made), isConditional);
    dropPinnedSignatureInputs(patch, tensor);
    const bool folds = input.has("--fold");
    if (const std::optional<Array> known = constantValue(graph.op(constant)); known && (folds || known->rank() == 0))
        foldBranchesThroughCalls(patch, constant, *known, {.folds = folds, .resolvesSelects = folds});
}
} // namespace

StepKind pinStep()
{
    return {
        {"pin",
         "Makes a tensor a constant, resolves the conds that this decides, and removes their dead branches.",
         "pin is_training false",
         {{"TENSOR", Arity::One, "The tensor.", {}, Takes::Tensor},
          {"VALUE", Arity::One, "false, 0.5, [1,2] or @file.npy."},
          {"--fold", Arity::Flag, "Also follow it through comparisons and whatever else folds, and resolve Select."}}},
        pinTensor};
}
} // namespace graft
