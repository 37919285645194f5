#include "model/targets/loop_forms.h"

#include "model/graph/calls.h"
#include "model/pattern/terms.h"

namespace graft {
namespace {
constexpr const char* openSizeReason = "makes a list whose elements have an open size, which TensorFlow Lite refuses";

/// The shape of what is put into the list: here, or in the body of a loop that it goes through.
Shape shapeOfItems(const Graph& top, const Shapes& topShapes, Tensor list)
{
    constexpr int mostLookedAt = 200;
    std::vector<std::tuple<const Graph*, const Shapes*, Tensor>> waiting{{&top, &topShapes, list}};
    for (int looked = 0; !waiting.empty() && looked < mostLookedAt; ++looked) {
        const auto [graph, shapes, tensor] = waiting.back();
        waiting.pop_back();
        for (const Use& use : graph->uses(tensor)) {
            const Op& reader = graph->op(use.op);
            if (reader.is({"TensorListSetItem", "TensorListPushBack"}) && use.slot == 0)
                return shapes->of(reader.dataInputs().back());
            if (isIdentity(reader))
                waiting.emplace_back(graph, shapes, Tensor{use.op, 0});
            for (const CalledBody& body : isWhile(reader) ? shapes->callsOf(use.op) : std::span<const CalledBody>())
                if (const std::vector<OpId> arguments = body.function->body.ops(OpKind::Argument);
                    use.slot < std::ssize(arguments))
                    waiting.emplace_back(&body.function->body, body.shapes.get(), Tensor{arguments[use.slot], 0});
        }
    }
    return std::nullopt;
}

bool makesList(const Op& op)
{
    return op.has(Trait::MakesList) && op.definition && op.dataInputs().size() == 2;
}

bool makesListOfOpenShape(TargetView& view, const Op& op)
{
    return makesList(op) && std::ranges::count(view.integersOf(op.inputs[0]), unknownDim) > 0;
}

/// The input at which the op takes a new list that an earlier reader takes too.
std::optional<int> slotOfSharedList(const Graph& graph, OpId id)
{
    const std::vector<Tensor>& inputs = graph.op(id).inputs;
    for (int slot = 0; slot < std::ssize(inputs); ++slot)
        if (!inputs[slot].isControl() && makesList(graph.op(inputs[slot].op)) &&
            graph.uses(inputs[slot]).front() != Use{id, slot, inputs[slot].port})
            return slot;
    return std::nullopt;
}

Cure listOfItsOwn(const Graph& graph, OpId id, int slot)
{
    const Op& maker = graph.op(graph.op(id).inputs[slot].op);
    Cure cure =
        Cure::atInput(graph, id, slot, termLike(maker, {boundTerm(0), boundTerm(1)}), "gave a loop a list of its own");
    cure.match.bindings = maker.dataInputs();
    return cure;
}

Cure wholeShapeAt(const Graph& graph, OpId id, int slot, const Dims& shape)
{
    return Cure::atInput(graph, id, slot, listTerm(shape), "gave list ops their whole shape");
}

/// The sizes of what a loop puts into its lists follow from those of what it takes out of this one.
std::optional<Obstacle> openShapeOfSequence(TargetView& view, OpId id)
{
    const Graph& graph = view.graph;
    const Op& op = graph.op(id);
    const Shape& whole = view.shapeOf(op.inputs[0]);
    const auto fillsOpenList = [&](const Use& use) {
        const Op& loop = graph.op(use.op);
        return isWhile(loop) && std::ranges::any_of(loop.inputs, [&](Tensor input) {
                   return makesListOfOpenShape(view, graph.op(input.op));
               });
    };
    if (!elementCount(whole) || whole->size() < 2 ||
        std::ranges::count(view.integersOf(op.inputs[1]), unknownDim) == 0 ||
        std::ranges::none_of(graph.uses(id), fillsOpenList))
        return std::nullopt;
    return Obstacle{id, openSizeReason, wholeShapeAt(graph, id, 1, Dims(whole->begin() + 1, whole->end()))};
}

/// The converter fails if a list is stacked with a vaguer shape than it was made with.
std::optional<Obstacle> openShapeOfStack(TargetView& view, OpId id)
{
    const Graph& graph = view.graph;
    const Tensor list = behindIdentities(graph, graph.op(id).inputs[0]);
    const Op& loop = graph.op(list.op);
    if (!isWhile(loop) || list.isControl() || list.port >= std::ssize(loop.inputs) ||
        std::ranges::count(view.integersOf(graph.op(id).inputs[1]), unknownDim) == 0)
        return std::nullopt;
    const Op& maker = graph.op(behindIdentities(graph, loop.inputs[list.port]).op);
    if (!makesList(maker) || makesListOfOpenShape(view, maker) || view.integersOf(maker.inputs[0]).empty())
        return std::nullopt;
    return Obstacle{id, "stacks a list with a vaguer shape than the list has, which TensorFlow Lite refuses",
                    wholeShapeAt(graph, id, 1, view.integersOf(maker.inputs[0]))};
}

Tensor behindEnters(const Graph& graph, Tensor tensor)
{
    for (int depth = 0;
         depth < graph.census().entersAndExits && isEnter(graph.op(tensor.op)) && !graph.op(tensor.op).inputs.empty();
         ++depth)
        tensor = graph.op(tensor.op).inputs[0];
    return tensor;
}

/// Whether the tensor is 0, 1, 2 and so on.
bool countsUp(TargetView& view, Tensor indices)
{
    const Op& op = view.graph.op(indices.op);
    if (op.type == "Range" && op.inputs.size() >= 3)
        return view.integersOf(op.inputs[0]) == Dims{0} && view.integersOf(op.inputs[2]) == Dims{1};
    const Dims numbers = view.integersOf(indices);
    for (std::size_t index = 0; index < numbers.size(); ++index)
        if (std::cmp_not_equal(numbers[index], index))
            return false;
    return !numbers.empty();
}
} // namespace

std::optional<Obstacle> openListShape(TargetView& view, OpId id)
{
    const Op& op = view.graph.op(id);
    if (op.type == "TensorListFromTensor" && op.dataInputs().size() == 2)
        return openShapeOfSequence(view, id);
    if (op.type == "TensorListStack" && op.dataInputs().size() == 2)
        return openShapeOfStack(view, id);
    // Each loop's items may have another shape, so a shared list is cured at its readers first.
    if (const std::optional<int> slot = slotOfSharedList(view.graph, id);
        slot && makesListOfOpenShape(view, view.graph.op(op.inputs[*slot].op)))
        return Obstacle{id, "fills a list whose elements have an open size, which TensorFlow Lite refuses",
                        listOfItsOwn(view.graph, id, *slot)};
    // The converter drops a list that nothing fills.
    if (!makesListOfOpenShape(view, op) || view.graph.uses(Tensor{id, 0}).size() != 1)
        return std::nullopt;
    const Shape items = shapeOfItems(view.graph, view.shapes(), {id, 0});
    if (!elementCount(items) || items->empty())
        return Obstacle{.op = id,
                        .reason = openSizeReason,
                        .remedy = Remedy{"if that is the batch size, fix it with", {"set-batch"}, Remedy::Kind::Step}};
    return Obstacle{id, openSizeReason, wholeShapeAt(view.graph, id, 0, *items)};
}

std::optional<Obstacle> sharedList(TargetView& view, OpId id)
{
    const std::optional<int> slot = slotOfSharedList(view.graph, id);
    if (!slot)
        return std::nullopt;
    return Obstacle{id, "starts from the same list as another op, whose elements TensorFlow.js silently overwrites",
                    listOfItsOwn(view.graph, id, *slot)};
}

std::optional<Obstacle> listOfUnknownRank(TargetView& view, OpId id)
{
    const Op& op = view.graph.op(id);
    if (!makesList(op) || view.rankOf(op.inputs[0]) != 0 || view.graph.uses(Tensor{id, 0}).size() != 1)
        return std::nullopt;
    Obstacle obstacle{id, "makes a list whose elements have no known rank, which TensorFlow.js refuses"};
    if (const Shape items = shapeOfItems(view.graph, view.shapes(), {id, 0}))
        obstacle.cure = wholeShapeAt(view.graph, id, 0, *items);
    return obstacle;
}

std::optional<Obstacle> itemThatIsFreed(TargetView& view, OpId id)
{
    const Op& op = view.graph.op(id);
    if (!op.is({"TensorListSetItem", "TensorListPushBack"}) || view.function.empty() || op.dataInputs().empty())
        return std::nullopt;
    const Tensor item = op.dataInputs().back();
    const auto givesItem = [&](OpId result) {
        const Op& given = view.graph.op(result);
        return isDataResult(given) && !given.inputs.empty() &&
               (given.inputs[0] == item || behindIdentities(view.graph, given.inputs[0]) == item);
    };
    if (isConst(view.graph.op(item.op)) || std::ranges::any_of(view.graph.ops(OpKind::Result), givesItem))
        return std::nullopt;
    Obstacle obstacle{id, "puts a tensor into a list, which TensorFlow.js frees before the list is read"};
    if (std::ranges::all_of(callersOf(view.model, view.function), [&](const Caller& caller) {
            const Op& loop = view.model.graph(caller.function).op(caller.op);
            return isWhile(loop) && caller.callee.attr == "body" &&
                   view.model.library.find(loop.attr("cond").func().name());
        }))
        obstacle.cure = Cure{.kind = Cure::Kind::CarryItem, .achievement = "made a loop keep what it puts into a list"};
    return obstacle;
}

std::optional<Cure> arrayReadAsGather(TargetView& view, OpId id)
{
    const Graph& graph = view.graph;
    if (graph.op(id).type != "TensorArrayReadV3" || graph.op(id).dataInputs().size() != 3)
        return std::nullopt;
    // The flow tells what was written before the read: here just the one scatter, into the new array.
    const Op& scatter = graph.op(behindEnters(graph, graph.op(id).inputs[2]).op);
    if (scatter.type != "TensorArrayScatterV3" || scatter.dataInputs().size() != 4 ||
        graph.op(scatter.inputs[3].op).type != "TensorArrayV3" || !countsUp(view, scatter.inputs[1]))
        return std::nullopt;
    return Cure{.kind = Cure::Kind::GatherFromArray, .match = {{id, 0}, {id}, {scatter.inputs[2]}}};
}
} // namespace graft
