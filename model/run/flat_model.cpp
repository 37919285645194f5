#include "model/run/flat_model.h"

#include "model/base/text.h"
#include "model/graph/calls.h"
#include "model/run/branch_lowering.h"
#include "model/steps/calls/inliner.h"
#include "model/walk/walk.h"

namespace graft {
FlatModel::FlatModel(const Model& model, std::span<const OpId> roots, OpId firstDerived, const Progress& progress)
    : m_original(model)
{
    for (const OpId id : model.top.nodes())
        if (id < firstDerived)
            sourceAt(id).op = id;
    PatchBuilder patch(m_original, {}, progress);
    layOut(patch, walkBackward(model.top, roots, {.control = true}).ids());
    m_model = patch.model();
    m_sources.resize(std::max<std::size_t>(m_sources.size(), graph().idLimit()));
    const std::set<std::string> needed = reachOf(m_model, graph()).functions;
    m_model.library.removeIf([&](const Function& function) { return !needed.contains(function.name()); });
}

FlatModel::Source& FlatModel::sourceAt(OpId id)
{
    if (id >= std::ssize(m_sources))
        m_sources.resize(id + 1);
    return m_sources[id];
}

bool FlatModel::isInsideCallOf(OpId id, const Function* function) const
{
    for (; id != noOp && id < std::ssize(m_sources); id = m_sources[id].call)
        if (m_sources[id].function == function)
            return true;
    return false;
}

void FlatModel::layOut(PatchBuilder& patch, std::vector<OpId> pending)
{
    // Functions that each call the next one twice would grow without end.
    constexpr std::int64_t mostNewOps = 500'000;
    const Graph& graph = patch.graph();
    Inliner inliner(patch);
    std::int64_t newOps = 0;
    while (!pending.empty()) {
        std::vector<OpId> calls;
        for (const OpId id : pending) {
            if (!canLowerBranches(m_original, graph.op(id))) {
                calls.push_back(id);
                continue;
            }
            for (const OpId call : lowerBranches(patch, id)) {
                sourceAt(call).call = id;
                calls.push_back(call);
            }
        }
        patch.commit();
        std::erase_if(calls, [&](OpId id) {
            const Function* callee = plainCallee(m_original, graph.op(id));
            if (!callee || newOps > mostNewOps || isInsideCallOf(id, callee) || inliner.obstacleTo(id))
                return true;
            newOps += callee->body.idLimit();
            return false;
        });

        std::vector<Source> sources;
        for (const OpId call : calls) {
            const Function* callee = plainCallee(m_original, graph.op(call));
            for (const OpId id : callee->body.nodes())
                sources.push_back({callee, id, call});
            const std::vector<Tensor> passed = graph.op(call).dataInputs();
            for (int slot = 0; const OpId id : callee->body.ops(OpKind::Argument))
                m_arguments.emplace(OpInModel{callee->name(), id}, passed[slot++]);
        }
        pending = inliner.inlineCalls(calls);
        for (std::size_t index = 0; index < pending.size(); ++index) {
            sourceAt(pending[index]) = sources[index];
            // A session ignores the shapes that a function records, but not those at the top level.
            if (graph.op(pending[index]).attrs.contains("_output_shapes"))
                patch.edit(pending[index]).attrs.erase("_output_shapes");
        }
        patch.commit();
    }
}

std::optional<OpInModel> FlatModel::sourceOf(OpId id) const
{
    const Source& source = m_sources[id];
    if (source.op == noOp)
        return std::nullopt;
    return OpInModel{source.function ? source.function->name() : std::string(), source.op};
}

std::string_view FlatModel::sourceName(OpId id) const
{
    const Source& source = m_sources[id];
    if (source.op == noOp)
        return {};
    return (source.function ? source.function->body : m_original.top).op(source.op).name;
}

std::string FlatModel::describe(OpId id) const
{
    const Function* function = m_sources[id].function;
    return function ? cat(sourceName(id), " in ", function->name()) : graph().op(id).name;
}

std::vector<Tensor> FlatModel::copiesOf(const TensorInModel& tensor) const
{
    if (tensor.function.empty())
        return {tensor.tensor};
    std::vector<Tensor> copies;
    for (auto [each, end] = m_arguments.equal_range({tensor.function, tensor.tensor.op}); each != end; ++each)
        copies.push_back(each->second);
    const Function* function = m_original.library.find(tensor.function);
    for (OpId id = 0; function && id < std::ssize(m_sources); ++id)
        if (m_sources[id].function == function && m_sources[id].op == tensor.tensor.op)
            copies.push_back({id, tensor.tensor.port});
    return copies;
}
} // namespace graft
