#include "model/steps/attrs/set_shape.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/graph/names.h"
#include "model/shapes/shapes.h"
#include "model/steps/operands.h"
#include "model/values/elements.h"
#include "model/walk/walk.h"

namespace graft {
namespace {
std::set<std::int64_t> abandonedSizes(const Shape& before, const Shape& after)
{
    std::set<std::int64_t> sizes;
    for (std::size_t axis = 0; before && axis < before->size(); ++axis)
        if ((*before)[axis] >= 0 && (!after || after->size() != before->size() || (*after)[axis] != (*before)[axis]))
            sizes.insert((*before)[axis]);
    return sizes;
}

/// The Const that holds one of the sizes for a Reshape: its shape input, or a part of it. Null if there is none.
const Op* constantWithSize(const Graph& graph, const Op& reshape, const std::set<std::int64_t>& sizes)
{
    constexpr std::int64_t mostAxes = 254;
    const Op& shape = graph.op(reshape.inputs[1].op);
    const bool isAssembled = shape.is({"Pack", "ConcatV2", "Identity"});
    std::vector<Tensor> parts = isAssembled ? shape.dataInputs() : std::vector{reshape.inputs[1]};
    if (shape.type == "ConcatV2" && !parts.empty())
        parts.pop_back();
    for (const Tensor part : parts) {
        const Op& op = graph.op(part.op);
        const tf::TensorProto& value = op.attr("value").tensor();
        if (!isConst(op) || (value.dtype() != tf::DT_INT32 && value.dtype() != tf::DT_INT64))
            continue;
        try {
            const Elements elements(value);
            for (std::int64_t at = 0; at < std::min(elements.size(), mostAxes); ++at)
                if (sizes.contains(elements.integer(at)))
                    return &op;
        } catch (const Refusal&) {
            return nullptr; // A damaged constant is for the checker to report.
        }
    }
    return nullptr;
}

void warnOfFixedReshapes(PatchBuilder& patch, const OpSet& behind, const std::set<std::int64_t>& sizes)
{
    constexpr int mostWarned = 20;
    const Graph& graph = patch.graph();
    int found = 0;
    for (const OpId id : behind.ids()) {
        const Op& op = graph.op(id);
        const bool isReshape = op.type == "Reshape" && op.inputs.size() >= 2;
        const Op* constant = isReshape ? constantWithSize(graph, op, sizes) : nullptr;
        if (constant && ++found <= mostWarned)
            patch.warn(cat("the Reshape ", op.name, " may still hold the old size: ", constant->name, " is ",
                           attrText(constant->attr("value")), " (set-value changes it)"));
    }
    if (found > mostWarned)
        patch.warn(cat("and so may ", counted(found - mostWarned, "more Reshape")));
}

void setPlaceholderShape(PatchBuilder& patch, const StepInput& input)
{
    const Graph& graph = patch.graph();
    const Shape shape = parseShape(input.one("SHAPE"));
    const OpId id = resolveNode(graph, input.one("PLACEHOLDER"));
    const Op& op = graph.op(id);
    if (!op.has(Trait::Feedable))
        throw Refusal(cat(op.name, " is ", withArticle(op.type), ", not a Placeholder"), {"cut it with", {"--shape"}});
    const int producer = patch.model().producer();
    if (shape && shape->empty() && op.type == "Placeholder" && producer <= lastVersionWithoutScalars)
        patch.warn(cat("in a graph of version ", producer, ", TensorFlow reads [] as an unknown shape"));

    const OpSet behind = walkForward(graph, std::span(&id, 1), {});
    warnOfFixedReshapes(patch, behind, abandonedSizes(storedShape(op, 0, producer), shape));
    patch.edit(id).attrs.set("shape", shapeAttr(shape));
}
} // namespace

StepKind setShapeStep()
{
    return {{"set-shape",
             "Changes a Placeholder's shape, in signatures too.",
             "set-shape images [?,224,224,3]",
             {{"PLACEHOLDER", Arity::One, "The Placeholder.", {}, Takes::Op},
              {"SHAPE", Arity::One, "[?,3], [] or unknown."}}},
            setPlaceholderShape,
            WorksIn::TopLevel};
}
} // namespace graft
