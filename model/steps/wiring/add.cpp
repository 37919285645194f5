#include "model/steps/wiring/add.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/edit/expression_builder.h"
#include "model/graph/branches.h"
#include "model/graph/implied_attrs.h"
#include "model/graph/loop_frames.h"
#include "model/graph/names.h"
#include "model/pattern/find.h"
#include "model/pattern/forms.h"
#include "model/state/name_lookup.h"
#include "model/steps/attrs/attr_pairs.h"
#include "model/steps/operands.h"
#include "model/steps/state/state_copying.h"
#include "model/steps/wiring/copying.h"

namespace graft {
namespace {
/// Fills in what follows from other attrs: a Const's dtype, and the result types of a call or a branch.
void implyOutputAttrs(const Model& model, Op& op)
{
    if (isConst(op) && !op.attrs.contains("dtype") && op.attr("value").has_tensor())
        op.attrs.set("dtype", typeAttr(op.attr("value").tensor().dtype()));
    const std::vector<std::string> called = functionsInAttrs(op);
    const Function* function = called.empty() ? nullptr : model.library.find(called[0]);
    const tf::OpDef::AttrDef* results = op.definition ? findAttrDef(*op.definition, "Tout") : nullptr;
    if (!function || !results || results->type() != "list(type)" || op.attrs.contains("Tout"))
        return;
    tf::AttrValue types;
    tf::AttrValue::ListValue& list = *types.mutable_list();
    for (const auto& output : function->header->signature().output_arg())
        list.add_type(output.type());
    op.attrs.set("Tout", std::move(types));
}

bool isLiteral(const std::string& text)
try {
    return startsLikeLiteral(text) && readPattern(text).root.kind == Term::Kind::Literal;
} catch (const PatternError&) {
    return false;
}

void addOp(PatchBuilder& patch, const StepInput& input)
{
    const Graph& graph = patch.graph();
    Op op{.name = input.one("NAME"), .type = input.one("TYPE"), .device = input.one("--device")};
    op.definition = patch.model().definition(op.type);
    if (!op.definition) {
        if (!input.has("--custom"))
            throw Refusal(cat("there is no op type ", op.type, suggestType(op.type)),
                          {"add it anyway with", {"--custom"}});
        if (!isLegalName(op.type))
            throw UsageError(cat('"', op.type, "\" cannot be the name of an op type"));
    }
    std::vector<Term> operands;
    std::vector<Tensor> tensors;
    for (const std::string& name : input.all("--input")) {
        if (name.starts_with('^')) {
            op.inputs.push_back({resolveOp(graph, name.substr(1)), controlPort});
        } else if (isLiteral(name) && !hasName(graph, name)) {
            operands.push_back({.kind = Term::Kind::Literal, .text = name});
        } else {
            operands.push_back({.slot = static_cast<int>(tensors.size())});
            tensors.push_back(resolveTensor(graph, name));
        }
    }
    assignAttrs(op, input.pairs("--attr"), input);
    if (tensors.size() < operands.size()) {
        Rewriter rewriter(patch);
        ExpressionBuilder(rewriter).connect(op, operands, tensors);
    } else {
        op.inputs.insert(op.inputs.begin(), tensors.begin(), tensors.end());
        op.attrs = withImpliedAttrs(graph, op);
    }
    implyOutputAttrs(patch.model(), op);
    patch.add(std::move(op));
}

void nameOutput(PatchBuilder& patch, const StepInput& input)
{
    const Graph& graph = patch.graph();
    const Tensor tensor = resolveTensor(graph, input.one("TENSOR"));
    const DType type = input.dtype("--dtype").value_or(evidentType(graph, tensor));
    if (type == tf::DT_INVALID)
        throw Refusal(cat("the dtype of ", tensorName(graph, tensor), " is not known"), {"give it with", {"--dtype"}});
    if (const LoopFrames frames(graph); frames.outputFrame(tensor.op) != LoopFrames::root)
        throw Refusal(cat(tensorName(graph, tensor), " is ", frames.describe(frames.outputFrame(tensor.op)),
                          ", so it cannot be fetched (name the loop's Exit)"));
    if (Branches(graph).hold(tensor))
        patch.warn(cat(input.one("NAME"), " can be fetched only while its branch of the cond is taken"));
    patch.add(makeIdentity(input.one("NAME"), tensor, type));
}

void duplicateOps(PatchBuilder& patch, const StepInput& input)
{
    const Graph& graph = patch.graph();
    const std::vector<OpId> originals = resolveSelection(graph, input.all("OP"));
    const auto copies = copyOps(patch, originals, {.scope = input.one("--scope")});
    FreshLabels resources(patch.model(), "shared_name");
    for (const OpId id : originals) {
        if (std::optional<Attrs> attrs = withOwnResource(patch.op(copies.at(id)), resources, {}))
            patch.edit(copies.at(id)).attrs = std::move(*attrs);
        if (graph.portCount(id) > 0)
            patch.standsFor({id, 0}, {copies.at(id), 0});
    }
    if (patch.function().empty() && patch.model().origin.capabilities.isServable)
        copyStoredValues(patch, patch.original(), [&](OpId id) { return copies.contains(id) ? copies.at(id) : noOp; });
}
} // namespace

std::vector<StepKind> addingSteps()
{
    return {
        {{"add",
          "Adds an op. Type and count attrs follow from the inputs.",
          "add probabilities Softmax --input logits",
          {{"NAME", Arity::One, "Its name."},
           {"TYPE", Arity::One, "An op type, or a function's name.", {}, Takes::OpType},
           {"--input", Arity::Any, "A tensor that it reads, a value such as 0.5, or ^OP to wait for.", "T",
            Takes::Tensor},
           {"--attr", Arity::Any, "V is read as the attr's type.", "K=V"},
           {"--device", Arity::Optional, "Its device.", "D"},
           {"--custom", Arity::Flag, "Accept a type that Graft does not know."}}},
         addOp},
        {{"name-output",
          "Gives a tensor a name to fetch it by: an Identity.",
          "name-output head/BiasAdd logits",
          {{"TENSOR", Arity::One, "The tensor.", {}, Takes::Tensor},
           {"NAME", Arity::One, "The Identity's name."},
           {"--dtype", Arity::Optional, "The tensor's dtype, if it is not known.", "T"}}},
         nameOutput},
        {{"duplicate",
          "Copies ops under free names. Edges among them join the copies.",
          "duplicate head/",
          {{"OP", Arity::OneOrMore, "An op, or a scope with its slash.", {}, Takes::Op},
           {"--scope", Arity::Optional, "Put the copies in this scope.", "S"}}},
         duplicateOps},
    };
}
} // namespace graft
