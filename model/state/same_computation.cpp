#include "model/state/same_computation.h"

#include "model/base/text.h"
#include "model/graph/calls.h"
#include "model/proto/messages.h"
#include "model/state/name_lookup.h"
#include "model/state/resource_flow.h"
#include "model/state/serving.h"
#include "model/walk/walk.h"

#include <deque>
#include <unordered_map>

namespace graft {
namespace {
/// Walks backward through both computations in step, pairing ops, until a pair differs.
class Lockstep {
public:
    Lockstep(const Model& a, const Model& b, Depth depth) : m_a(a), m_b(b), m_depth(depth) {}

    bool compare(const Ends& a, const Ends& b)
    {
        const auto fits = [](const End& x, const End& y) {
            return x.key == y.key && x.declaredShape == y.declaredShape;
        };
        if (!std::ranges::equal(a.inputs, b.inputs, fits) || !std::ranges::equal(a.outputs, b.outputs, fits))
            return false;
        Graphs& top = m_graphs.emplace_back(Graphs{&m_a.top, &m_b.top});
        for (std::size_t at = 0; at < a.inputs.size(); ++at) {
            if (m_a.top.dtype(a.inputs[at].tensor) != m_b.top.dtype(b.inputs[at].tensor) ||
                !sameAttr(m_a.top.op(a.inputs[at].tensor.op).attr("shape"),
                          m_b.top.op(b.inputs[at].tensor.op).attr("shape")))
                return false;
            top.fed[a.inputs[at].tensor] = b.inputs[at].tensor;
            if (isPlaceholder(m_a.top.op(a.inputs[at].tensor.op)))
                top.paired[a.inputs[at].tensor.op] = b.inputs[at].tensor.op;
            top.fedInB.insert(b.inputs[at].tensor);
        }
        for (std::size_t at = 0; at < a.outputs.size(); ++at)
            if (!pair(top, a.outputs[at].tensor, b.outputs[at].tensor))
                return false;
        while (!m_pending.empty()) {
            const auto [graphs, id] = m_pending.back();
            m_pending.pop_back();
            if (!compareOps(*graphs, id, graphs->paired[id]))
                return false;
        }
        return true;
    }

private:
    struct Graphs {
        const Graph* a;
        const Graph* b;
        std::map<Tensor, Tensor> fed = {};
        std::set<Tensor> fedInB = {};
        std::unordered_map<OpId, OpId> paired = {};
    };

    bool pair(Graphs& graphs, Tensor a, Tensor b)
    {
        if (graphs.fed.contains(a) || graphs.fedInB.contains(b))
            return graphs.fed.contains(a) && graphs.fed[a] == b;
        const auto [entry, isNew] = graphs.paired.emplace(a.op, b.op);
        if (isNew)
            m_pending.emplace_back(&graphs, a.op);
        return entry->second == b.op && a.port == b.port;
    }

    bool pairFunctions(const std::string& nameA, const std::string& nameB)
    {
        const Function* a = m_a.library.find(nameA);
        const Function* b = m_b.library.find(nameB);
        if (m_depth == Depth::TopLevel || !a || !b)
            return nameA == nameB;
        if ((a == b && m_librariesAreEqual) || !m_functions.emplace(a, b).second)
            return true;
        Graphs& bodies = m_graphs.emplace_back(Graphs{&a->body, &b->body});
        const auto pairArguments = [&](OpId x, OpId y) { return bodies.paired.emplace(x, y).second; };
        const auto pairResults = [&](OpId x, OpId y) { return pair(bodies, {x, 0}, {y, 0}); };
        return std::ranges::equal(a->body.ops(OpKind::Argument), b->body.ops(OpKind::Argument), pairArguments) &&
               std::ranges::equal(a->body.ops(OpKind::Result), b->body.ops(OpKind::Result), pairResults);
    }

    bool compareOps(Graphs& graphs, OpId idA, OpId idB)
    {
        const Op& a = graphs.a->op(idA);
        const Op& b = graphs.b->op(idB);
        const bool isUnique = graphs.a == &m_a.top && (makesResource(a) || isPlaceholder(a));
        const bool callsByType = m_a.library.find(a.type) && m_b.library.find(b.type);
        const auto agrees = [&](const Attrs::Entry& entry) {
            const bool namesFunctions = entry.second->has_func() || entry.second->list().func_size() > 0;
            return entry.first.starts_with('_') || entry.first == "frame_name" || namesFunctions ||
                   sameAttr(a.attr(entry.first), b.attr(entry.first));
        };
        return (a.type == b.type || callsByType) && (!isUnique || idA == idB) && std::ranges::all_of(a.attrs, agrees) &&
               std::ranges::all_of(b.attrs, agrees) &&
               std::ranges::equal(
                   decodeCall(m_a, a).callees, decodeCall(m_b, b).callees,
                   [this](const Callee& x, const Callee& y) { return pairFunctions(x.function, y.function); }) &&
               std::ranges::equal(a.inputs, b.inputs, [&](Tensor x, Tensor y) { return pair(graphs, x, y); });
    }

    const Model& m_a;
    const Model& m_b;
    Depth m_depth;
    bool m_librariesAreEqual = m_a.library == m_b.library;
    std::deque<Graphs> m_graphs;
    std::set<std::pair<const Function*, const Function*>> m_functions;
    std::vector<std::pair<Graphs*, OpId>> m_pending;
};
} // namespace

bool sameComputation(const Computation& a, const Computation& b, Depth depth)
{
    return Lockstep(a.model, b.model, depth).compare(a.ends, b.ends);
}

std::size_t fingerprintOf(const Computation& computation)
{
    constexpr std::size_t mostBytes = 256;
    const auto& [model, ends] = computation;
    std::set<std::string> marks;
    for (const End& output : ends.outputs)
        marks.insert(output.key);
    const auto markOps = [&](const Graph& graph, const OpSet& ops) {
        for (const OpId id : ops.ids()) {
            const Op& op = graph.op(id);
            const tf::AttrValue& value = op.attr("value");
            if (op.info.isBuiltin)
                marks.insert(cat(op.type, &graph == &model.top && makesResource(op) ? id : 0,
                                 value.ByteSizeLong() < mostBytes ? printBinary(value) : ""));
        }
    };
    const OpSet served = opsBehind(model.top, ends);
    markOps(model.top, served);
    for (const std::string& function : functionsRunBy(model, served)) {
        const Graph& body = model.graph(function);
        markOps(body, walkBackward(body, body.ops(OpKind::Result), {.control = true}));
    }
    return std::hash<std::string>()(join(marks, " "));
}
} // namespace graft
