#include "model/state/signature_view.h"

#include "model/base/text.h"
#include "model/graph/calls.h"
#include "model/graph/ends.h"
#include "model/graph/names.h"
#include "model/graph/ports.h"
#include "model/graph/summary.h"
#include "model/proto/containers.pb.h"
#include "model/state/name_lookup.h"
#include "model/state/same_computation.h"
#include "model/state/serving.h"
#include "model/walk/walk.h"

namespace graft {
namespace {
class SignatureViewBuilder {
public:
    explicit SignatureViewBuilder(const Model& model)
        : m_model(model)
        , m_ends(endsOf(model))
        , m_served(opsBehind(model.top, m_ends))
        , m_records(model.top.records())
        , m_sources(m_records.size())
    {
        for (const OpId id : model.top.nodes()) {
            m_sources[id] = {{{}, opName(model.top, id)}};
            m_names.insert(model.top.op(id).name);
        }
        countCalls(model.top, m_served.ids());
        for (const std::string& function : functionsRunBy(model, m_served))
            countCalls(model.graph(function), model.graph(function).nodes());
    }

    std::optional<SignatureView> build()
    {
        for (OpId id = 0; id < std::ssize(m_records); ++id)
            if (m_records[id] && (id >= m_model.top.idLimit() || m_served.contains(id)))
                if (const Function* callee = calleeToShow(*m_records[id]))
                    expand(id, *callee);
        if (m_hidden.empty() || m_ends.outputs.empty())
            return std::nullopt;
        hideTwins();
        SignatureView view{m_model, captionsOf(m_model, {})};
        const auto firstResult = static_cast<OpId>(m_records.size());
        for (const End& output : m_ends.outputs) {
            Op result{.kind = OpKind::Result, .name = output.key, .type = dataResultType, .inputs = {output.tensor}};
            result.attrs.set("T", typeAttr(baseType(m_model.top.dtype(output.tensor))));
            view.captions.keys[{add(std::move(result), {}), 0}] = {output.key, false, output.declaredShape};
        }
        for (OpId id = 0; id < std::ssize(m_records); ++id)
            if (m_records[id] && !m_hidden.contains(id))
                rewire(id);
        for (const OpId id : m_hidden.ids()) {
            m_records[id] = nullptr;
            std::ranges::move(std::exchange(m_sources[id], {}), std::back_inserter(m_sources[firstResult]));
        }
        std::erase_if(view.captions.keys, [&](const auto& entry) { return m_hidden.contains(entry.first.op); });
        view.model.top = Graph(m_records);
        view.captions.sources = std::move(m_sources);
        return view;
    }

private:
    void countCalls(const Graph& graph, const std::vector<OpId>& ops)
    {
        for (const OpId id : ops)
            for (const Callee& callee : calleesOf(m_model, graph.op(id)))
                ++m_callCounts[callee.function];
    }

    const Function* calleeToShow(const Op& op)
    {
        const Function* callee = op.kind == OpKind::Node ? plainCallee(m_model, op) : nullptr;
        if (!callee || m_callCounts[callee->name()] != 1)
            return nullptr;
        const FunctionInterface ends(*callee);
        const auto isUnset = [&](OpId id) { return id == noOp || callee->body.op(id).dataInputs().size() != 1; };
        const bool fits =
            ends.arguments.size() == op.dataInputs().size() && outputCount(op) == std::ssize(ends.results);
        return fits && callee->body.ops(OpKind::Missing).empty() && std::ranges::none_of(ends.results, isUnset)
                   ? callee
                   : nullptr;
    }

    OpId add(Op op, std::vector<OpSource> sources)
    {
        m_records.push_back(std::make_shared<const Op>(std::move(op)));
        m_sources.push_back(std::move(sources));
        return static_cast<OpId>(m_records.size()) - 1;
    }

    void expand(OpId call, const Function& callee)
    {
        const Graph& body = callee.body;
        const FunctionInterface ends(callee);
        const std::vector<Tensor> passed = m_records[call]->dataInputs();
        // A call that tracing did not name after its type stands for a layer, whose scope its ops keep.
        const std::string scope(
            m_records[call]->name.find('/') == std::string::npos ? "" : scopePrefix(m_records[call]->name));
        std::vector<Tensor> outside(body.idLimit());
        for (std::size_t at = 0; at < passed.size(); ++at)
            outside[ends.arguments[at]] = passed[at];
        for (auto next = static_cast<OpId>(m_records.size()); const OpId id : body.nodes())
            outside[id] = {next++, 0};
        const auto placeOf = [&](Tensor inner) {
            const bool isArgument = body.op(inner.op).kind == OpKind::Argument && !inner.isControl();
            return isArgument ? outside[inner.op] : Tensor{outside[inner.op].op, inner.port};
        };
        for (const OpId id : body.nodes()) {
            Op copy = body.op(id);
            std::ranges::transform(copy.inputs, copy.inputs.begin(), placeOf);
            const bool givesResult = isIdentity(copy) && copy.dataInputs().size() == 1 && !body.uses(id).empty() &&
                                     std::ranges::all_of(body.uses(id), [&](const Use& use) {
                                         return body.op(use.op).kind == OpKind::Result;
                                     });
            if (givesResult)
                m_standIns[outside[id]] = copy.dataInputs()[0];
            if (givesResult || isNoOp(copy))
                m_hidden.insert(outside[id].op);
            else
                copy.name = freeName(scope + copy.name);
            add(std::move(copy), {{callee.name(), opName(body, id)}});
        }
        for (int port = 0; const OpId result : ends.results)
            m_standIns[{call, port++}] = placeOf(body.op(result).inputs[0]);
        m_hidden.insert(call);
    }

    std::string freeName(const std::string& wanted)
    {
        std::string name = wanted;
        while (!m_names.insert(name).second)
            name = cat(wanted, '_', ++m_suffixes[wanted]);
        return name;
    }

    /// Signatures that compute the same would show the model twice.
    void hideTwins()
    {
        for (const std::string& key : signatureKeys(m_model)) {
            const Ends twin = signatureEnds(m_model.top, m_model.meta->signature_def().at(key));
            if (!sameComputation({m_model, m_ends}, {m_model, twin}, Depth::Functions))
                continue;
            std::vector<OpId> ops = walkBackward(m_model.top, opsBehind(m_model.top, twin).ids(), {}).ids();
            const OpSet own(ops);
            for (const OpId id : ops)
                if (!m_served.contains(id) && std::ranges::count(m_ends.inputs, Tensor{id, 0}, &End::tensor) == 0 &&
                    std::ranges::all_of(m_model.top.uses(id), [&](const Use& use) { return own.contains(use.op); }))
                    m_hidden.insert(id);
        }
    }

    void rewire(OpId id)
    {
        std::vector<Tensor> inputs;
        for (Tensor input : m_records[id]->inputs) {
            // A damaged graph may have a cycle.
            for (std::size_t hops = 0; m_standIns.contains(input) && hops < m_standIns.size(); ++hops)
                input = m_standIns.at(input);
            if (!m_hidden.contains(input.op))
                inputs.push_back(input);
        }
        if (inputs == m_records[id]->inputs)
            return;
        auto op = std::make_shared<Op>(*m_records[id]);
        op->inputs = std::move(inputs);
        m_records[id] = std::move(op);
    }

    const Model& m_model;
    Ends m_ends;
    OpSet m_served;
    std::map<std::string, int> m_callCounts;
    /// By id in the view.
    std::vector<OpPtr> m_records;
    std::vector<std::vector<OpSource>> m_sources;
    std::set<std::string> m_names;
    std::map<std::string, int> m_suffixes;
    /// The calls, and the ops that only hand their results on. They count with the first output.
    OpSet m_hidden;
    std::map<Tensor, Tensor> m_standIns;
};
} // namespace

std::optional<SignatureView> signatureViewOf(const Model& model)
{
    return servingSignatureKey(model).empty() ? std::nullopt : SignatureViewBuilder(model).build();
}
} // namespace graft
