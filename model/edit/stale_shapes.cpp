#include "model/edit/stale_shapes.h"

#include "model/edit/patch_builder.h"
#include "model/graph/calls.h"
#include "model/shapes/shapes.h"
#include "model/walk/walk.h"

#include <algorithm>

namespace graft {
namespace {
Shape recordedArgumentShape(const tf::FunctionDef& header, int index)
{
    if (const auto all = header.attr().find("_input_shapes");
        all != header.attr().end() && index < all->second.list().shape_size())
        return shapeFromProto(all->second.list().shape(index));
    if (const auto own = header.arg_attr().find(index); own != header.arg_attr().end())
        if (const auto shapes = own->second.attr().find("_output_shapes");
            shapes != own->second.attr().end() && shapes->second.list().shape_size() > 0)
            return shapeFromProto(shapes->second.list().shape(0));
    return std::nullopt;
}

class StaleShapeSweep {
public:
    explicit StaleShapeSweep(PatchBuilder& patch) : m_patch(patch)
    {
        for (const auto& [function, edits] : patch.edits()) {
            const Graph& graph = patch.model().graph(function);
            m_pending[function] = {changedOps(graph, edits), reshapedInputs(graph, edits)};
        }
    }

    void run()
    {
        while (!m_pending.empty()) {
            const auto next = m_pending.extract(m_pending.begin());
            if (!next.mapped().changed.empty())
                sweep(next.key(), next.mapped());
        }
    }

private:
    struct Seeds {
        std::vector<OpId> changed;
        /// Those among them that were given another shape outright.
        std::vector<OpId> reshaped;
    };

    void sweep(const std::string& function, const Seeds& seeds)
    {
        m_patch.enter(function);
        const Graph& graph = m_patch.graph();
        const std::vector<OpId> stale = walkForward(graph, seeds.changed, {}).ids();
        for (const OpId id : stale)
            if (graph.op(id).attrs.contains("_output_shapes"))
                m_patch.edit(id).attrs.erase("_output_shapes");
        m_patch.commit();

        const OpSet reshaped = walkForward(graph, seeds.reshaped, {});
        std::optional<Shapes> shapes;
        for (const OpId id : stale) {
            if (isDataResult(graph.op(id)) && m_climbed.insert(function).second)
                markCallers(function);
            for (const Callee& callee : calleesOf(m_patch.model(), graph.op(id))) {
                if (!shapes)
                    shapes = shapesOf(m_patch.model(), function, m_patch.progress());
                if (callee.firstInput)
                    markArguments(callee, graph.op(id).dataInputs(), reshaped, *shapes);
            }
        }
    }

    void markCallers(const std::string& function)
    {
        if (m_callers.empty())
            m_callers = callersByFunction(m_patch.model());
        for (const Caller& caller : m_callers[function])
            m_pending[caller.function].changed.push_back(caller.op);
    }

    void markArguments(const Callee& callee, const std::vector<Tensor>& inputs, const OpSet& reshaped,
                       const Shapes& shapes)
    {
        const Function& function = *m_patch.model().library.find(callee.function);
        const std::vector<OpId> arguments = function.body.ops(OpKind::Argument);
        std::shared_ptr<tf::FunctionDef> header;
        for (int index = 0; index < std::ssize(arguments) && index + *callee.firstInput < std::ssize(inputs); ++index) {
            const Tensor input = inputs[index + *callee.firstInput];
            const bool differs = reshaped.contains(input.op) ||
                                 !compatible(recordedArgumentShape(*function.header, index), shapes.of(input));
            if (!differs || function.body.dtype({arguments[index], 0}) == tf::DT_RESOURCE ||
                !m_entered.emplace(callee.function, index).second)
                continue;
            if (!header)
                header = std::make_shared<tf::FunctionDef>(*function.header);
            recordArgumentShape(*header, index, std::nullopt);
            m_pending[callee.function].changed.push_back(arguments[index]);
            m_pending[callee.function].reshaped.push_back(arguments[index]);
        }
        if (header)
            m_patch.setFunction({header, function.body});
    }

    PatchBuilder& m_patch;
    std::map<std::string, Seeds> m_pending;
    std::map<std::string, std::vector<Caller>> m_callers;
    std::set<std::string> m_climbed;
    std::set<std::pair<std::string, int>> m_entered;
};
} // namespace

bool computesTheSame(const Op& before, const Op& after)
{
    const auto agrees = [&](const Attrs::Entry& entry) {
        return entry.first.starts_with('_') || sameAttr(before.attr(entry.first), after.attr(entry.first));
    };
    return before.type == after.type && (before.inputs == after.inputs || before.dataInputs() == after.dataInputs()) &&
           std::ranges::all_of(before.attrs, agrees) && std::ranges::all_of(after.attrs, agrees);
}

bool differsBeyondShapes(const Op& before, const Op& after)
{
    const auto lacksOne = [](const Op& op, const Op& other) {
        return std::ranges::any_of(other.attrs, [&](const Attrs::Entry& entry) {
            return entry.first != "_output_shapes" && op.attrs.find(entry.first) != entry.second.get();
        });
    };
    return before.inputs != after.inputs || before.name != after.name || before.type != after.type ||
           before.device != after.device || before.definition != after.definition || lacksOne(before, after) ||
           lacksOne(after, before);
}

std::vector<OpId> changedOps(const Graph& graph, const GraphEdits& edits)
{
    std::vector<OpId> ops;
    for (const auto& [id, before] : edits.before) {
        if (!graph.contains(id))
            continue;
        const auto original = edits.originals.find(id);
        const bool isCopy = original != edits.originals.end() && graph.contains(original->second);
        const Op* earlier = isCopy ? &graph.op(original->second) : before.get();
        if (earlier && !computesTheSame(*earlier, graph.op(id)))
            ops.push_back(id);
    }

    return ops;
}

std::vector<OpId> reshapedInputs(const Graph& graph, const GraphEdits& edits)
{
    std::vector<OpId> ops;
    for (const auto& [id, before] : edits.before)
        if (before && graph.contains(id) && graph.op(id).has(Trait::Feedable) &&
            !sameAttr(before->attr("shape"), graph.op(id).attr("shape")))
            ops.push_back(id);
    return ops;
}

void recordArgumentShape(tf::FunctionDef& header, int index, const Shape& shape)
{
    if (const auto all = header.mutable_attr()->find("_input_shapes");
        all != header.mutable_attr()->end() && index < all->second.list().shape_size())
        *all->second.mutable_list()->mutable_shape(index) = shapeToProto(shape);
    if (!header.arg_attr().contains(index))
        return;
    auto& attrs = *header.mutable_arg_attr()->at(index).mutable_attr();
    if (attrs.erase("_output_shapes") > 0 && shape)
        *attrs["_output_shapes"].mutable_list()->add_shape() = shapeToProto(shape);
}

void dropStaleShapes(PatchBuilder& patch)
{
    if (!patch.keepsShapes())
        StaleShapeSweep(patch).run();
}
} // namespace graft
