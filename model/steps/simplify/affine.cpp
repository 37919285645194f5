#include "model/steps/simplify/affine.h"

#include <cmath>

namespace graft {
namespace {
std::optional<AffineOp> operandsAt(WorkGraph& graph, OpId id, bool eitherSide)
{
    const DType type = graph.dtype({id, 0});
    if (!graph.isOpen(id) || (type != tf::DT_FLOAT && type != tf::DT_DOUBLE))
        return std::nullopt;
    const std::vector<Tensor>& inputs = graph.inputs(id);
    for (int slot = 1; slot >= (eitherSide ? 0 : 1); --slot)
        if (const Array* amount = graph.constant(inputs[slot]);
            amount && amount->dtype() == type && amount->size() > 0 && amount->isFinite())
            return AffineOp{id, inputs[1 - slot], *amount, slot};
    return std::nullopt;
}

std::optional<AffineOp> withAmount(std::optional<AffineOp> op, const char* function)
{
    const std::optional<Array> amount = op ? evaluate(function, {op->amount}) : std::nullopt;
    if (!amount || !amount->isFinite())
        return std::nullopt;
    op->amount = *amount;
    return op;
}

bool hasChannelsFirst(const Op& op)
{
    return op.attr("data_format").s().starts_with("NC");
}

/// The amount that a BiasAdd of this many channels adds. Nothing if that depends on an unknown rank.
std::optional<Dims> biasDims(const WorkGraph& graph, OpId id, std::int64_t channels)
{
    if (!hasChannelsFirst(graph.op(id)))
        return Dims{channels};
    const Shape& shape = graph.shape({id, 0});
    if (!shape || shape->size() < 2)
        return std::nullopt;
    Dims dims(shape->size() - 1, 1);
    dims[0] = channels;
    return dims;
}

void setBinary(WorkGraph& graph, const AffineOp& old, const char* type, const Array& amount)
{
    graph.setConstant(old.id, old.slot, amount);
    if (graph.op(old.id).type == type)
        return;
    Op op = makeOp({}, type, graph.inputs(old.id));
    op.attrs.set("T", typeAttr(amount.dtype()));
    graph.replace(old.id, std::move(op));
}

double largestOf(const Array& amount)
{
    double largest = 0;
    for (std::int64_t index = 0; index < amount.size(); ++index)
        largest = std::max(largest, std::abs(amount.at<double>(index)));
    return largest;
}

/// A shift of this size rounds about as much as a layer's own sums do.
constexpr double harmlessShift = 256;

/// To add and take away a large number rounds, and programs do that on purpose.
bool cancelsBadly(const Array& term, const Array& sum)
{
    return largestOf(term) > std::max(harmlessShift, 16 * largestOf(sum));
}

/// Where the input cancels `term`, all that is left is `last`, so their sum must still hold that. What a product gives
/// is itself rounded, and leaves more room.
bool roundsAway(const Array& term, const Array& last, const Op& source)
{
    const bool isProduct =
        source.has(Trait::Convolution) || source.has(Trait::ConvolutionInputGradient) ||
        source.is({"MatMul", "BatchMatMul", "BatchMatMulV2", "BatchMatMulV3", "Einsum", "BatchToSpaceND"});
    if (isProduct && largestOf(term) <= harmlessShift && (last.isAll(0) || largestOf(term) <= 1e4 * largestOf(last)))
        return false;
    const std::optional<Array> ratios = evaluate("RealDiv", {term, last});
    return !ratios || largestOf(*ratios) > 16;
}
} // namespace

std::optional<AffineOp> shiftAt(WorkGraph& graph, OpId id)
{
    const Op& op = graph.op(id);
    if (op.has(Trait::Addition))
        return operandsAt(graph, id, true);
    if (op.type == "Sub")
        return withAmount(operandsAt(graph, id, false), "Neg");
    std::optional<AffineOp> bias = op.type == "BiasAdd" ? operandsAt(graph, id, false) : std::nullopt;
    const std::optional<Dims> dims =
        bias && bias->amount.rank() == 1 ? biasDims(graph, id, bias->amount.size()) : std::nullopt;
    if (!dims)
        return std::nullopt;
    bias->amount = bias->amount.reshaped(*dims);
    return bias;
}

std::optional<AffineOp> scaleAt(WorkGraph& graph, OpId id)
{
    const Op& op = graph.op(id);
    return op.type == "Mul"          ? operandsAt(graph, id, true)
           : op.has(Trait::Division) ? withAmount(operandsAt(graph, id, false), "Reciprocal")
                                     : std::nullopt;
}

void setShift(WorkGraph& graph, const AffineOp& shift, const Array& amount)
{
    const Op& op = graph.op(shift.id);
    if (op.type != "BiasAdd") {
        setBinary(graph, shift, op.type == "AddV2" ? "AddV2" : "Add", amount);
        return;
    }
    // Leading sizes of 1 do no harm as long as the tensor has those axes.
    const Shape& shape = graph.shape(shift.input);
    const Dims& own = shift.amount.dims();
    const bool isBias = amount.size() == shift.amount.size() && amount.rank() >= shift.amount.rank() &&
                        std::equal(own.rbegin(), own.rend(), amount.dims().rbegin()) &&
                        amount.rank() <= std::max<int>(shift.amount.rank(), shape ? std::ssize(*shape) : 2);
    if (isBias)
        graph.setConstant(shift.id, 1, amount.reshaped({amount.size()}));
    else
        setBinary(graph, shift, "Add", amount);
}

void setScale(WorkGraph& graph, const AffineOp& scale, const Array& amount)
{
    setBinary(graph, scale, "Mul", amount);
}

std::optional<Array> combineAmounts(const char* type, const Array& a, const Array& b)
{
    std::optional<Array> result = evaluate(type, {a, b});
    return result && result->size() <= std::max(a.size(), b.size()) && result->isFinite() ? result : std::nullopt;
}

std::optional<Array> scaledShift(const Array& shift, const Array& factor)
{
    std::optional<Array> scaled = combineAmounts("Mul", shift, factor);
    return scaled && largestOf(*scaled) <= std::max(harmlessShift, largestOf(shift)) ? scaled : std::nullopt;
}

bool mergeShifts(WorkGraph& graph, OpId id)
{
    const std::optional<AffineOp> last = shiftAt(graph, id);
    if (!last || !graph.isPrivate(last->input.op))
        return false;
    const std::optional<AffineOp> scale = scaleAt(graph, last->input.op);
    const OpId before = scale ? scale->input.op : last->input.op;
    const std::optional<AffineOp> first = graph.isPrivate(before) ? shiftAt(graph, before) : std::nullopt;
    const std::optional<Array> term = !first  ? std::nullopt
                                      : scale ? combineAmounts("Mul", first->amount, scale->amount)
                                              : first->amount;
    const std::optional<Array> sum = term ? combineAmounts("AddV2", *term, last->amount) : std::nullopt;
    if (!sum || cancelsBadly(*term, *sum) || roundsAway(*term, last->amount, graph.op(first->input.op)))
        return false;
    if (scale) {
        setShift(graph, *last, *sum);
        graph.becomeIdentity(before, first->input);
    } else {
        // The first may be a BiasAdd, which runtimes fuse with the product before it.
        setShift(graph, *first, *sum);
        graph.becomeIdentity(id, last->input);
    }
    return true;
}
} // namespace graft
