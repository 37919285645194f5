#include "model/steps/targets/batch_writer.h"

#include "model/edit/expression_builder.h"
#include "model/edit/rewriter.h"
#include "model/pattern/terms.h"

namespace graft {
namespace {
class BatchWriter {
public:
    BatchWriter(PatchBuilder& patch, std::int64_t size)
        : m_graph(patch.graph())
        , m_rewriter(patch)
        , m_builder(m_rewriter)
        , m_size(size)
    {
    }

    void write(const BatchHolder& holder)
    {
        const std::int64_t size = m_size == unknownDim ? unknownDim : m_size * holder.factor;
        const Op& op = m_graph.op(holder.op);
        if (holder.kind == BatchHolder::Kind::SliceEnd) {
            m_rewriter.edit(holder.op).attrs.set("end_mask",
                                                 intAttr(op.attr("end_mask").i() | std::int64_t{1} << holder.axis));
        } else if (holder.kind == BatchHolder::Kind::ShapeAttr) {
            Shape shape = shapeFromProto(op.attr("shape").shape());
            if (shape && holder.axis < std::ssize(*shape) && (*shape)[holder.axis] != unknownDim)
                (*shape)[holder.axis] = size;
            m_rewriter.edit(holder.op).attrs.set("shape", shapeAttr(shape));
        } else {
            m_rewriter.setInput(holder.op, holder.slot, holder.row ? rowsFor(holder, size) : sizesFor(holder, size));
        }
    }

    void finish() { m_rewriter.removeLeftovers(); }

private:
    Tensor addFor(const BatchHolder& holder, const Term& expression, std::vector<Tensor> bindings)
    {
        const Tensor old = m_graph.op(holder.op).inputs[holder.slot];
        return m_builder.add(expression, {holder.op, std::move(bindings), {old}, {}, m_graph.dtype(old)});
    }

    /// In place of the old one, if nothing else reads that.
    Tensor constantFor(const BatchHolder& holder, const tf::TensorProto& value)
    {
        const Tensor old = m_graph.op(holder.op).inputs[holder.slot];
        const bool isOwn = isConst(m_graph.op(old.op)) && m_graph.uses(old.op).size() == 1;
        const Tensor constant = isOwn ? old : addFor(holder, numberTerm(0), {});
        Op& op = m_rewriter.edit(constant.op);
        op.attrs = makeConst({}, value).attrs;
        return constant;
    }

    Tensor sizesFor(const BatchHolder& holder, std::int64_t size)
    {
        const Tensor old = m_graph.op(holder.op).inputs[holder.slot];
        const bool isOpen = size == unknownDim;
        const bool isReshape = m_graph.op(holder.op).type == "Reshape";
        const bool isPacked = m_graph.op(old.op).type == "Pack";
        // A Reshape can work out only one size by itself.
        const bool isComputed = isOpen && (holder.kind == BatchHolder::Kind::Sizes ||
                                           (isReshape && std::ranges::count(holder.sizes, unknownDim) > 0));
        if (!isComputed && !isPacked) {
            Array sizes(m_graph.dtype(old), {std::ssize(holder.sizes)});
            for (int axis = 0; axis < sizes.size(); ++axis)
                sizes.set(axis, axis == holder.axis ? size : holder.sizes[axis]);
            return constantFor(holder, sizes.toProto());
        }
        std::vector<Tensor> bindings{holder.example};
        std::vector<Term> parts;
        for (int axis = 0; axis < std::ssize(holder.sizes); ++axis) {
            if (axis == holder.axis && isComputed) {
                const std::int64_t has = holder.exampleFactor;
                const Term running = runningSizeTerm(boundTerm(0), holder.exampleAxis, m_graph.dtype(old));
                const Term batch = opTerm("FloorDiv", {running, numberTerm(has)});
                parts.push_back(has == holder.factor ? running : opTerm("Mul", {batch, numberTerm(holder.factor)}));
            } else if (axis != holder.axis && isPacked && holder.sizes[axis] == unknownDim) {
                parts.push_back(boundTerm(bindings.size()));
                bindings.push_back(m_graph.op(old.op).inputs[axis]);
            } else {
                parts.push_back(numberTerm(axis == holder.axis ? size : holder.sizes[axis]));
            }
        }
        return addFor(holder, packTerm(std::move(parts), m_graph.dtype(old)), std::move(bindings));
    }

    Tensor rowsFor(const BatchHolder& holder, std::int64_t size)
    {
        const Array& row = *holder.row;
        Dims dims = row.dims();
        dims[holder.axis] = size;
        if (size != unknownDim && row.isUniform()) {
            tf::TensorProto filled = row.toProto(true);
            *filled.mutable_tensor_shape() = shapeToProto(dims);
            return constantFor(holder, filled);
        }
        const Tensor one = constantFor(holder, row.toProto());
        if (m_graph.op(holder.op).has(Trait::Elementwise))
            return one;
        std::vector<Term> multiples(dims.size(), numberTerm(1));
        multiples[holder.axis] =
            size == unknownDim ? runningSizeTerm(boundTerm(0), holder.exampleAxis) : numberTerm(size);
        return addFor(holder, opTerm("Tile", {boundTerm(1), packTerm(std::move(multiples))}), {holder.example, one});
    }

    const Graph& m_graph;
    Rewriter m_rewriter;
    ExpressionBuilder m_builder;
    std::int64_t m_size;
};
} // namespace

void writeBatchSize(PatchBuilder& patch, std::span<const BatchHolder> holders, std::int64_t size)
{
    std::map<std::string, std::vector<const BatchHolder*>> byFunction;
    for (const BatchHolder& holder : holders)
        byFunction[holder.function].push_back(&holder);
    for (const auto& [function, own] : byFunction) {
        patch.enter(function);
        BatchWriter writer(patch, size);
        for (const BatchHolder* holder : own)
            writer.write(*holder);
        writer.finish();
    }
    patch.enter({});
}
} // namespace graft
