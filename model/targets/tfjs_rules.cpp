#include "model/targets/tfjs_rules.h"

#include "model/base/text.h"
#include "model/eval/packed_weights.h"
#include "model/pattern/terms.h"
#include "model/state/model_state.h"
#include "model/state/name_lookup.h"
#include "model/targets/einsum.h"
#include "model/targets/equivalents.h"
#include "model/targets/loop_forms.h"
#include "model/walk/walk.h"

namespace graft {
namespace {
std::optional<Obstacle> selectionOfRows(TargetView& view, OpId id)
{
    const Op& op = view.graph.op(id);
    const int rank = view.rankOf({id, 0});
    if (op.dataInputs().size() != 3 || view.rankOf(op.inputs[0]) != 1 || rank < 2)
        return std::nullopt;
    Dims column(rank, 1);
    column[0] = -1;
    return Obstacle{id, "selects whole rows, which TensorFlow.js silently gets wrong",
                    Cure::rewriting(view.graph, id, cat("SelectV2(Reshape(a, [", join(column, ","), "]), b, c)"))};
}

std::optional<Obstacle> negativeAxis(TargetView& view, OpId id)
{
    const Op& op = view.graph.op(id);
    const Dims axis = op.dataInputs().size() == 2 ? view.integersOf(op.inputs[1]) : Dims();
    if (axis.size() != 1 || axis[0] >= 0)
        return std::nullopt;
    Obstacle obstacle{id, "counts its axis from the end, which TensorFlow.js refuses"};
    if (const int rank = view.rankOf(op.inputs[0]); rank > 0)
        obstacle.cure = Cure::atInput(view.graph, id, 1, numberTerm(rank + axis[0]));
    return obstacle;
}

/// It gets the axes wrong unless the slice is one block.
std::optional<Obstacle> stridesWithOtherAxes(TargetView& view, OpId id)
{
    const Op& op = view.graph.op(id);
    const std::int64_t shrunk = op.attr("shrink_axis_mask").i();
    const Dims strides = op.dataInputs().size() == 4 ? view.integersOf(op.inputs[3]) : Dims();
    if ((shrunk == 0 && op.attr("new_axis_mask").i() == 0) || strides == Dims(strides.size(), 1))
        return std::nullopt;
    Obstacle obstacle{id, "both takes strides and drops or adds an axis, which TensorFlow.js gets wrong"};
    if (op.attr("new_axis_mask").i() != 0 || op.attr("ellipsis_mask").i() != 0 || strides.size() > 32)
        return obstacle;
    // First the strides, on the other axes. Then the axes that go.
    Dims others = strides;
    for (std::size_t axis = 0; axis < others.size(); ++axis)
        others[axis] = (shrunk >> axis & 1) != 0 ? 1 : strides[axis];
    const std::int64_t kept = ((std::int64_t{1} << strides.size()) - 1) & ~shrunk;
    obstacle.cure = Cure::rewriting(view.graph, id,
                                    cat("StridedSlice(StridedSlice(a, b, c, [", join(others, ","),
                                        "], begin_mask=", op.attr("begin_mask").i() | shrunk,
                                        ", end_mask=", op.attr("end_mask").i() | shrunk, "), b, c, [",
                                        join(Dims(strides.size(), 1), ","), "], begin_mask=", kept, ", end_mask=", kept,
                                        ", shrink_axis_mask=", shrunk, ')'));
    return obstacle;
}

/// It takes every constant for a weight, which is there in both branches.
std::optional<Obstacle> constantOfBranch(const Graph& graph, OpId id)
{
    const std::vector<Tensor> inputs = graph.op(id).dataInputs();
    const auto isConstant = [&](Tensor input) { return isConst(graph.op(input.op)); };
    if (!isMerge(graph.op(id)) && (!std::ranges::all_of(inputs, isConstant) || !graph.op(id).controlInputs().empty()))
        return std::nullopt;
    for (int slot = 0; slot < std::ssize(inputs); ++slot) {
        for (const OpId pivot :
             isConstant(inputs[slot]) ? graph.op(inputs[slot].op).controlInputs() : std::vector<OpId>()) {
            const Op& op = graph.op(pivot);
            if (!isIdentity(op) || op.inputs.empty() || !isSwitch(graph.op(op.inputs[0].op)))
                continue;
            Cure cure = Cure::atInput(graph, id, slot, opTerm("IdentityN", {boundTerm(0), boundTerm(1)}),
                                      "tied constants to their branch");
            cure.match.bindings.push_back({pivot, 0});
            return Obstacle{id, "reads a constant of one branch, which TensorFlow.js silently takes in both", cure};
        }
    }
    return std::nullopt;
}
} // namespace

TfjsRules::TfjsRules(TargetView& view) : m_view(view)
{
    const Graph& graph = view.graph;
    if (!view.function.empty() ||
        std::ranges::none_of(graph.nodes(), [&](OpId id) { return graph.op(id).has(Trait::StaticTable); }))
        return;
    const ResourceFlow flow(view.model);
    for (const auto& [id, access] : flow.accessesOf(unionOf(servedOps(view.model), TfjsRules::alsoRuns())))
        if (const Resource& table = flow.resources()[id];
            table.kind == ResourceKind::StaticTable && !access.fills && table.handle.op != noOp)
            m_emptyTables.insert(table.handle.op);
}

bool TfjsRules::takes(OpId id)
{
    const Graph& graph = m_view.graph;
    const bool isCodes = graph.dtype({id, 0}) == tf::DT_QUINT8 && graph.uses(id).size() == 1;
    return packedBytesAt(graph, isCodes ? graph.uses(id)[0].op : id).has_value();
}

OpSet TfjsRules::alsoRuns()
{
    return walkBackward(m_view.graph, allInitialisers(m_view.model), {.control = true});
}

std::optional<Obstacle> TfjsRules::obstacleAt(OpId id)
{
    const Op& op = m_view.graph.op(id);
    // It would answer with the default for every key.
    if (m_emptyTables.contains(id))
        return Obstacle{.op = id, .reason = "is a table that nothing fills", .namesType = true};
    // Graft writes the defaults out, so only a file from elsewhere can lack them.
    if (op.source && m_view.model.origin.capabilities.holdsFusedOps && op.has(Trait::Convolution) &&
        !op.attrs.contains("dilations"))
        return Obstacle{id, "lacks the attr dilations, whose default TensorFlow.js does not know", Cure()};
    if (isConst(op) && exceedsInt32(op.attr("value").tensor()))
        return Obstacle{id, "holds integers beyond 32 bits, which TensorFlow.js cannot"};
    if (op.is({"Cumsum", "Cumprod"}))
        return negativeAxis(m_view, id);
    if (std::optional<Obstacle> found = constantOfBranch(m_view.graph, id))
        return found;
    const auto exceedsOne = [&](const char* key) {
        return std::ranges::any_of(op.attr(key).list().i(), [](std::int64_t step) { return step > 1; });
    };
    if (exceedsOne("strides") && exceedsOne("dilations"))
        return Obstacle{id, "has both strides and dilations, which TensorFlow.js refuses", equivalentOf(m_view, id)};
    if (op.type == "StridedSlice")
        return stridesWithOtherAxes(m_view, id);
    if (op.type == "Select")
        return selectionOfRows(m_view, id);
    if (op.type == "Einsum" && (!isPlainEinsum(op) || op.attr("equation").s().find('.') != std::string::npos))
        return Obstacle{id, "has an equation that TensorFlow.js refuses", einsumAsProduct(m_view, id)};
    if (groupsOf(m_view, id) > 1)
        return Obstacle{id, "works in groups of channels, which TensorFlow.js refuses", groupsApart(m_view, id)};
    for (const auto rule : {listOfUnknownRank, sharedList, itemThatIsFreed})
        if (std::optional<Obstacle> found = rule(m_view, id))
            return found;
    return std::nullopt;
}
} // namespace graft
