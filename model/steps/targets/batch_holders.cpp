#include "model/steps/targets/batch_holders.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/eval/constant_folder.h"
#include "model/graph/calls.h"

// A 2 in a constant may be the batch size or anything else. So the shapes are inferred a second time, from inputs with
// a size that cannot be mistaken. A tensor whose shape then differs has the batch on that axis, and a constant that an
// op applies to that axis holds the batch size.

namespace graft {
namespace {
/// Nothing unless all rows along the axis are the same.
std::optional<Array> onlyRowOf(const Array& value, int axis)
{
    Dims dims = value.dims();
    const std::int64_t count = std::exchange(dims[axis], 1);
    const std::int64_t run = extentOf(Dims(dims.begin() + axis, dims.end())).value_or(0);
    std::optional<Array> first;
    for (std::int64_t index = 0; index < count && run > 0; ++index) {
        Array row(value.dtype(), dims);
        for (std::int64_t at = 0; at < row.size(); at += run)
            row.copy(at, value, at * count + index * run, run);
        if (first && row != *first)
            return std::nullopt;
        first = row;
    }
    return first;
}

/// The input that gives the shape of a list's elements.
std::optional<int> elementShapeSlot(const Op& op)
{
    if (op.has(Trait::MakesList))
        return 0;
    if (op.is({"TensorListFromTensor", "TensorListStack", "TensorListPopBack"}))
        return 1;
    if (op.is({"TensorListGetItem", "TensorListGather", "TensorListScatterV2"}))
        return 2;
    return std::nullopt;
}

std::int64_t batchSizeOf(const Graph& top, const Shapes& shapes)
{
    for (const OpId id : top.nodes())
        if (const Shape& shape = shapes.of({id, 0});
            isPlaceholder(top.op(id)) && shape && !shape->empty() && !holdsSizes(top, id))
            return shape->front();
    return unknownDim;
}

Refusal mixing(const Op& op, std::string_view how)
{
    return Refusal(
        cat(op.name, ' ', how, ", so examples might get mixed (export the model with the batch size that you need)"));
}

class HolderFinder {
public:
    HolderFinder(const Model& model, std::string function, const Shapes& shapes, const Shapes& probed,
                 std::vector<BatchHolder>& found, bool hasFoldedBatch)
        : m_model(model)
        , m_function(std::move(function))
        , m_graph(model.graph(m_function))
        , m_shapes(shapes)
        , m_probed(probed)
        , m_folder(m_graph)
        , m_found(found)
        , m_hasFoldedBatch(hasFoldedBatch)
    {
        for (const OpId id : m_graph.ops())
            if (bringsData(m_graph.op(id)))
                m_graphInputs.push_back({id, 0});
    }

    void examine(OpId id, std::int64_t batchSize)
    {
        const Op& op = m_graph.op(id);
        m_inputs = op.dataInputs();
        // A list has no shape to compare. If its elements only seem to start with the batch, the probe has a conflict.
        if (const std::optional<int> slot = elementShapeSlot(op); slot && *slot < std::ssize(m_inputs)) {
            m_holder = {.function = m_function, .op = id};
            if (const auto sizes = sizesIn(m_inputs[*slot]); batchSize > 0 && !sizes.empty() && sizes[0] == batchSize)
                note(BatchHolder::Kind::OpenSizes, *slot, 0);
            return;
        }
        // A loop's sequence comes in as a list or an array, so its state goes by an input of the graph.
        const bool startsLoop = isWhile(op) || (isEnter(op) && !op.attr("is_constant").b());
        const std::vector<Tensor>& candidates = startsLoop ? m_graphInputs : m_inputs;
        const auto example =
            std::ranges::find_if(candidates, [this](Tensor input) { return batchAxisOf(input).has_value(); });
        if (example == candidates.end())
            return;
        m_holder = {.function = m_function, .op = id, .example = *example, .exampleAxis = *batchAxisOf(*example)};
        m_size = (*m_shapes.of(*example))[m_holder.exampleAxis];
        m_holder.factor = m_holder.exampleFactor = (*m_probed.of(*example))[m_holder.exampleAxis] / probeBatch;
        if (m_hasFoldedBatch && m_holder.factor > 1 && !startsLoop && !keepsRowsApart(op))
            throw mixing(op, "works along an axis into which a Reshape has folded the batch");
        if (op.type == "Reshape" && m_inputs.size() == 2)
            examineReshape();
        else if (op.has(Trait::ConvolutionInputGradient) || op.type == "BroadcastTo")
            examineSizes(BatchHolder::Kind::Sizes, op.type == "BroadcastTo" ? 1 : 0);
        else if (op.type == "Slice" && m_inputs.size() == 3)
            examineSizes(BatchHolder::Kind::OpenSizes, 2);
        else if (op.type == "StridedSlice" && m_inputs.size() == 4)
            examineStridedSlice(op);
        else if (op.type == "EnsureShape")
            note(BatchHolder::Kind::ShapeAttr, 0, m_holder.exampleAxis);
        else if (startsLoop)
            examineLoopState(op);
        else if (m_probed.conflicts().contains(id) && calleesOf(m_model, op).empty())
            examineRows(op);
    }

private:
    std::optional<int> batchAxisOf(Tensor tensor) const
    {
        const Shape& before = m_shapes.of(tensor);
        const Shape& after = m_probed.of(tensor);
        for (int axis = 0; before && after && axis < std::ssize(*before) && before->size() == after->size(); ++axis)
            if ((*before)[axis] > 0 && (*after)[axis] > 0 && (*before)[axis] != (*after)[axis] &&
                (*after)[axis] % probeBatch == 0)
                return axis;
        return std::nullopt;
    }

    /// For an op whose example has several rows for each example of the batch: whether it treats each row alone.
    bool keepsRowsApart(const Op& op) const
    {
        if (op.has(Trait::Elementwise) || op.has(Trait::PassesInputs) || op.has(Trait::KeepsValue) ||
            op.has(Trait::RoutesControl) || !calleesOf(m_model, op).empty() ||
            op.is({"Reshape", "Cast", "Shape", "Transpose", "ExpandDims", "Squeeze", "OneHot", "BatchToSpaceND",
                   "SpaceToBatchND"}))
            return true;
        if (op.has(Trait::Gather) && m_holder.example != m_inputs[0])
            return true;
        const Tensor result{m_holder.op, 0};
        if (m_probed.conflicts().contains(m_holder.op) || !elementCount(m_probed.of(result)))
            return true; // It is judged once the constants before it are mended.
        const std::optional<int> axis = batchAxisOf(result);
        const bool isLastAxis = m_holder.exampleAxis + 1 == std::ssize(*m_shapes.of(m_holder.example));
        return axis && (*m_shapes.of(result))[*axis] == m_size &&
               !(isLastAxis && op.is({"Softmax", "LogSoftmax", "LRN"})) &&
               !op.is({"Cumsum", "Cumprod", "CumulativeLogsumexp", "ReverseV2", "Roll"});
    }

    void note(BatchHolder::Kind kind, int slot, int axis)
    {
        m_holder.kind = kind;
        m_holder.slot = slot;
        m_holder.axis = axis;
        m_found.push_back(m_holder);
    }

    /// A constant's elements, or a Pack's as far as they are constant. Nothing stands for one that is computed.
    std::vector<std::optional<std::int64_t>> sizesIn(Tensor list)
    {
        std::vector<std::optional<std::int64_t>> sizes;
        if (const Array* value = m_folder.valueOf(list);
            value && value->rank() == 1 && value->kind() == ElementKind::Signed) {
            for (std::int64_t index = 0; index < value->size(); ++index)
                sizes.emplace_back(value->at<std::int64_t>(index));
        } else if (m_graph.op(list.op).type == "Pack") {
            for (const Tensor part : m_graph.op(list.op).dataInputs()) {
                const Array* size = m_folder.valueOf(part);
                const bool isKnown = size && size->size() == 1 && size->kind() == ElementKind::Signed;
                sizes.push_back(isKnown ? std::optional(size->at<std::int64_t>(0)) : std::nullopt);
            }
        }
        m_holder.sizes.clear();
        for (const std::optional<std::int64_t>& size : sizes)
            m_holder.sizes.push_back(size.value_or(unknownDim));
        return sizes;
    }

    /// The batch goes to the size that starts where its axis does, counted in elements, or that takes that place in.
    void examineReshape()
    {
        const auto sizes = sizesIn(m_inputs[1]);
        const Dims& before = *m_shapes.of(m_inputs[0]);
        const Dims after = m_shapes.of({m_holder.op, 0}).value_or(Dims());
        const std::optional<std::int64_t> outer =
            elementCount(Dims(before.begin(), before.begin() + m_holder.exampleAxis));
        const std::int64_t batch = m_size / m_holder.factor;
        std::optional<int> axis;
        bool isOutermost = true;
        std::int64_t start = 1;
        for (int at = 0; outer && batch > 0 && after.size() == sizes.size() && at < std::ssize(after) &&
                         after[at] > 0 && start <= *outer;
             ++at) {
            const bool isExact = start == *outer && after[at] == batch;
            if (isExact || (!axis && start * after[at] % (*outer * batch) == 0 && after[at] % batch == 0)) {
                axis = at;
                isOutermost = start == *outer;
            }
            if (isExact)
                break;
            start *= after[at];
        }
        if (!axis || sizes[*axis].value_or(unknownDim) == unknownDim)
            return;
        if (!isOutermost)
            throw mixing(m_graph.op(m_holder.op), "folds the batch into an axis that comes before it");
        m_holder.factor = after[*axis] / batch;
        for (std::size_t at = 0; at < sizes.size(); ++at)
            if (sizes[at] == unknownDim)
                m_holder.sizes[at] = after[at];
        note(BatchHolder::Kind::OpenSizes, 1, *axis);
    }

    void examineSizes(BatchHolder::Kind kind, int slot)
    {
        const auto sizes = sizesIn(m_inputs[slot]);
        const int axis = m_holder.exampleAxis + std::ssize(sizes) - std::ssize(*m_shapes.of(m_holder.example));
        if (axis >= 0 && axis < std::ssize(sizes) && sizes[axis] == m_size)
            note(kind, slot, axis);
    }

    void examineStridedSlice(const Op& op)
    {
        const int axis = m_holder.exampleAxis;
        const auto ends = sizesIn(m_inputs[2]);
        const bool isPlain = op.attr("ellipsis_mask").i() == 0 && op.attr("new_axis_mask").i() == 0 &&
                             ((op.attr("shrink_axis_mask").i() | op.attr("end_mask").i()) >> axis & 1) == 0;
        // With one example, `x[:1]` may well mean the first.
        if (isPlain && m_size > 1 && axis < std::ssize(ends) && ends[axis] == m_size)
            note(BatchHolder::Kind::SliceEnd, 2, axis);
    }

    void examineLoopState(const Op& op)
    {
        const std::vector<Callee> callees = calleesOf(m_model, op);
        const auto isState = [&](int slot) {
            return callees.empty() ||
                   !FunctionInterface(*m_model.library.find(callees[0].function)).passesThrough(slot);
        };
        for (int slot = 0; slot < std::ssize(m_inputs); ++slot)
            if (const Array* value = m_folder.valueOf(m_inputs[slot]);
                value && value->rank() >= 2 && value->dims()[0] == m_size && isState(slot))
                noteRows(*value, slot, 0);
    }

    void examineRows(const Op& op)
    {
        const int rank = std::ssize(*m_shapes.of(m_holder.example));
        for (int slot = 0; slot < std::ssize(m_inputs); ++slot) {
            const Array* value = m_folder.valueOf(m_inputs[slot]);
            const int axis = value ? m_holder.exampleAxis + value->rank() - rank : -1;
            const bool broadcasts = m_size == 1 && op.has(Trait::Elementwise);
            if (axis >= 0 && value->dims()[axis] == m_size && !broadcasts)
                noteRows(*value, slot, axis);
        }
    }

    void noteRows(const Array& value, int slot, int axis)
    {
        m_holder.row = onlyRowOf(value, axis);
        if (!m_holder.row)
            throw Refusal(cat(m_graph.op(m_inputs[slot].op).name, ", which ", m_graph.op(m_holder.op).name,
                              " reads, has a different row for each example (set-value changes it)"));
        note(BatchHolder::Kind::Rows, slot, axis);
    }

    const Model& m_model;
    std::string m_function;
    const Graph& m_graph;
    const Shapes& m_shapes;
    const Shapes& m_probed;
    ConstantFolder m_folder;
    std::vector<BatchHolder>& m_found;
    bool m_hasFoldedBatch;
    std::vector<Tensor> m_graphInputs;
    /// Of the op at hand: its data inputs, what is known of its holders, and the old size of its example's axis.
    std::vector<Tensor> m_inputs;
    BatchHolder m_holder;
    std::int64_t m_size = 0;
};
} // namespace

bool holdsSizes(const Graph& graph, OpId placeholder)
{
    const auto shapeOf = [&](OpId id) { return shapeFromProto(graph.op(id).attr("shape").shape()).value_or(Dims()); };
    const Dims own = shapeOf(placeholder);
    if (own.size() != 1 || own[0] == unknownDim || elementKind(graph.dtype({placeholder, 0})) != ElementKind::Signed)
        return false;
    const auto takesSizes = [&](const Use& use) {
        const OpDefPtr& reader = graph.op(use.op).definition;
        const std::string name =
            reader && !use.isControl() && use.slot < reader->input_arg_size() ? reader->input_arg(use.slot).name() : "";
        return name.ends_with("size") || name.ends_with("sizes") || name.ends_with("shape") || name == "multiples" ||
               name == "dims";
    };
    if (std::ranges::any_of(graph.uses(placeholder), takesSizes))
        return true;
    // Inside a call it shows only by having another length than the batch.
    std::set<std::int64_t> batchSizes;
    for (const OpId id : graph.nodes())
        if (isPlaceholder(graph.op(id)) && shapeOf(id).size() > 1)
            batchSizes.insert(shapeOf(id)[0]);
    return !batchSizes.empty() && !batchSizes.contains(own[0]);
}

std::vector<BatchHolder> findBatchHolders(const Model& model, const Shapes& shapes, const Shapes& probed,
                                          std::span<const BatchHolder> mended)
{
    const bool hasFoldedBatch =
        std::ranges::any_of(mended, [](const BatchHolder& holder) { return holder.factor > holder.exampleFactor; });
    const std::int64_t batchSize = batchSizeOf(model.top, shapes);
    std::vector<BatchHolder> found;
    std::set<std::pair<const Shapes*, const Shapes*>> seen;
    std::vector<std::tuple<std::string, const Shapes*, const Shapes*>> waiting{{"", &shapes, &probed}};
    while (!waiting.empty()) {
        const auto [function, before, after] = std::move(waiting.back());
        waiting.pop_back();
        HolderFinder finder(model, function, *before, *after, found, hasFoldedBatch);
        for (const OpId id : model.graph(function).nodes()) {
            finder.examine(id, batchSize);
            const std::span<const CalledBody> old = before->callsOf(id);
            const std::span<const CalledBody> fresh = after->callsOf(id);
            for (std::size_t index = 0; index < old.size() && old.size() == fresh.size(); ++index)
                if (seen.emplace(old[index].shapes.get(), fresh[index].shapes.get()).second)
                    waiting.emplace_back(old[index].function->name(), old[index].shapes.get(),
                                         fresh[index].shapes.get());
        }
    }
    return found;
}
} // namespace graft
