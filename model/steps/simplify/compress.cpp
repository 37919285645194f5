#include "model/steps/simplify/compress.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/eval/evaluate.h"
#include "model/eval/packed_weights.h"
#include "model/graph/calls.h"
#include "model/shapes/shapes.h"

#include <cfloat>
#include <cmath>

namespace graft {
namespace {

/// A constant beside the op, which waits for what that does, so that it lies in the same branch or loop.
Tensor addPart(PatchBuilder& patch, const Op& op, const char* role, const Array& value)
{
    Op part = makeConst(patch.freeName(cat(op.name, '/', role)), value.toProto());
    part.device = op.device;
    part.inputs = op.inputs;
    return {patch.add(std::move(part)), 0};
}

/// Whether nothing overflows, and no number that matters underflows. Among weights of both signs, a tiny one is as good
/// as zero. Numbers of one sign may be variances, by which the model divides.
bool fitsHalf(const Array& value)
{
    constexpr double largestHalf = 65504;
    constexpr double smallestNormal = 0x1p-14;
    constexpr double roundsToZero = 0x1p-25;
    double least = 0;
    double most = 0;
    bool losesOne = false;
    for (std::int64_t index = 0; index < value.size(); ++index) {
        if (const auto number = value.at<double>(index); std::isfinite(number) && number != 0) {
            least = std::min(least, number);
            most = std::max(most, number);
            losesOne = losesOne || std::abs(number) <= roundsToZero;
        }
    }
    const double largest = std::max(most, -least);
    return largest == 0 ||
           (largest >= smallestNormal && largest <= largestHalf && (!losesOne || (least < 0 && most > 0)));
}

/// The op that restores the value. Nothing if it does not fit.
std::optional<Op> storeAsHalf(PatchBuilder& patch, const Op& op, const Array& value)
{
    if (!fitsHalf(value))
        return std::nullopt;
    Array stored(tf::DT_HALF, value.dims());
    for (std::int64_t index = 0; index < value.size(); ++index)
        stored.set(index, value.at<double>(index));
    Op cast = makeOp(op.name, "Cast", {addPart(patch, op, "float16", stored)});
    cast.attrs.set("SrcT", typeAttr(tf::DT_HALF));
    cast.attrs.set("DstT", typeAttr(tf::DT_FLOAT));
    return cast;
}

/// In 256 even steps that span the values. Nothing if a number or that range is not finite.
std::optional<Op> storeAsBytes(PatchBuilder& patch, const Op& op, const Array& value)
{
    constexpr double steps = 255;
    double least = INFINITY;
    double most = -INFINITY;
    for (std::int64_t index = 0; index < value.size(); ++index) {
        least = std::min(least, value.at<double>(index));
        most = std::max(most, value.at<double>(index));
    }
    if (!value.isFinite() || std::max({most - least, most, -least}) > FLT_MAX / 2)
        return std::nullopt;
    // The steps are counted from 0, so that 0 stays exact, and consumers that round the range first agree.
    if (const double step = (most - least) / (steps - 1); step > 0) {
        least = std::floor(least / step) * step;
        most = least + steps * step;
    }
    Array stored(tf::DT_QUINT8, value.dims());
    for (std::int64_t index = 0; most > least && index < value.size(); ++index)
        stored.set(index, std::int64_t{std::lround((value.at<double>(index) - least) / (most - least) * steps)});
    Op restore =
        makeOp(op.name, "Dequantize",
               {addPart(patch, op, "uint8", stored), addPart(patch, op, "min", scalarArray(tf::DT_FLOAT, least)),
                addPart(patch, op, "max", scalarArray(tf::DT_FLOAT, most))});
    restore.attrs.set("T", typeAttr(tf::DT_QUINT8));
    restore.attrs.set("mode", stringAttr("MIN_COMBINED"));
    return restore;
}

void compress(PatchBuilder& patch, const StepInput& input)
{
    const std::string type = input.one("TYPE");
    if (type != "float16" && type != "uint8")
        throw UsageError("weights can be stored as float16 or uint8, not as " + type);
    patch.keepShapes();
    const std::string start = patch.function();
    std::int64_t count = 0;
    std::int64_t saved = 0;
    Words left;
    for (const std::string& function : functionsReachedFrom(patch.model(), {start})) {
        patch.enter(function);
        const Graph& graph = patch.graph();
        for (const OpId id : graph.nodes()) {
            const Op& op = graph.op(id);
            // One that repeats an element is small in the file as it is.
            const std::optional<Array> value =
                op.attr("dtype").type() == tf::DT_FLOAT ? constantValue(op, 0) : std::nullopt;
            if (!value || value->size() < fewestCompressed)
                continue;
            patch.progress().throwIfCancelled();
            std::optional<Op> restore = (type == "float16" ? storeAsHalf : storeAsBytes)(patch, op, *value);
            if (!restore) {
                left.push_back(op.name);
                continue;
            }
            restore->device = op.device;
            patch.edit(id) = std::move(*restore);
            ++count;
            saved += value->size() * (type == "float16" ? 2 : 3);
        }
    }
    patch.enter(start);
    patch.sumUp(cat(counted(count, "constant"), " stored as ", type, ", which saves ", counted(saved, "byte")));
    if (!left.empty())
        patch.warn(cat("these stay as they are, because ", type, " cannot hold their range: ", listSome(left)));
    if (count == 0 && left.empty())
        patch.warn(cat("there is no float32 constant of ", withCommas(fewestCompressed),
                       " elements or more (freeze variables first)"));
}
} // namespace

std::string compressionOf(const Model& model)
{
    std::map<std::string, std::int64_t> elements;
    for (const std::string& function : functionsReachedFrom(model, {""})) {
        const Graph& graph = model.graph(function);
        for (const OpId id : graph.nodes()) {
            const Op& op = graph.op(id);
            const std::int64_t count = isConst(op) ? elementCount(storedShape(op, 0, 0)).value_or(0) : 0;
            if (count < fewestCompressed || graph.uses(id).empty())
                continue;
            const Op& reader = graph.op(graph.uses(id)[0].op);
            const bool isWidened = reader.type == "Cast" && reader.attr("SrcT").type() == tf::DT_HALF;
            elements[reader.type == "Dequantize" ? "uint8" : isWidened ? "float16" : ""] += count;
        }
    }
    return elements.empty()
               ? ""
               : std::ranges::max_element(elements, {}, [](const auto& each) { return each.second; })->first;
}

StepKind compressStep()
{
    return {{"compress",
             "Stores large float32 constants in a smaller type, each behind an op that restores float32.",
             "compress float16",
             {{"TYPE", Arity::One, "float16 or uint8."}}},
            compress,
            WorksIn::TopLevelByDefault};
}
} // namespace graft
