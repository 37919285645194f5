#include "model/state/signature_view.h"

#include "model/base/text.h"
#include "model/graph/calls.h"
#include "model/graph/ends.h"
#include "model/graph/names.h"
#include "model/graph/ports.h"
#include "model/graph/summary.h"
#include "model/proto/containers.pb.h"
#include "model/state/meta_references.h"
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
            if (m_records[id] && (id < m_model.top.idLimit() ? m_served.contains(id) : isWrapping(*m_records[id])))
                if (const Function* callee = calleeToShow(*m_records[id]))
                    expand(id, *callee);
        if ((m_hidden.empty() && !m_model.meta->has_object_graph_def()) || m_ends.outputs.empty())
            return std::nullopt;
        const auto meta = std::make_shared<tf::MetaGraphDef>(*m_model.meta);
        for (const std::string& key : hideTwins())
            meta->mutable_signature_def()->at(key) = m_model.meta->signature_def().at(servingSignatureKey(m_model));
        const OpId firstResult = startBlock();
        for (const End& output : m_ends.outputs) {
            Op result{.kind = OpKind::Result, .name = output.key, .type = dataResultType, .inputs = {output.tensor}};
            result.attrs.set("T", typeAttr(baseType(m_model.top.dtype(output.tensor))));
            m_records.push_back(std::make_shared<const Op>(std::move(result)));
        }
        m_sources.resize(m_records.size());
        for (OpId id = 0; id < std::ssize(m_records); ++id)
            if (m_records[id] && !m_hidden.contains(id))
                rewire(id);
        for (const OpId id : m_hidden.ids()) {
            m_records[id] = nullptr;
            std::ranges::move(std::exchange(m_sources[id], {}), std::back_inserter(m_sources[firstResult]));
        }
        listOpsOfOtherCalls();

        SignatureView view{m_model, std::move(m_offsets), std::move(m_sources)};
        view.model.top = Graph(m_records);
        mapMetaReferences(*meta, [&](const MetaReference& reference) {
            const auto [name, port] = splitPort(reference.name);
            const Tensor tensor{m_model.top.find(name), port.value_or(0)};
            return m_standIns.contains(tensor) && view.model.top.contains(standInFor(tensor).op)
                       ? tensorName(view.model.top, standInFor(tensor))
                       : reference.name;
        });
        view.model.meta = meta;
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

    /// A call within a scope is a part of a layer, and its ops would not lie in that scope.
    static bool isWrapping(const Op& call) { return call.name.find('/') == std::string::npos; }

    /// Leaves a gap before the ids that come next, so that they stay the same when an edit adds a few ops.
    OpId startBlock()
    {
        constexpr std::size_t blockSize = 1024;
        constexpr std::size_t mostBlocks = 64;
        if (m_offsets.size() < mostBlocks)
            m_records.resize((m_records.size() / blockSize + 1) * blockSize);
        return static_cast<OpId>(m_records.size());
    }

    void expand(OpId call, const Function& callee)
    {
        const Graph& body = callee.body;
        const FunctionInterface ends(callee);
        const std::vector<Tensor> passed = m_records[call]->dataInputs();
        const OpId offset = m_offsets[callee.name()] = startBlock();
        m_records.resize(offset + body.idLimit());
        m_sources.resize(m_records.size());
        std::vector<Tensor> outside(body.idLimit());
        for (std::size_t at = 0; at < passed.size(); ++at)
            outside[ends.arguments[at]] = passed[at];
        for (const OpId id : body.nodes())
            outside[id] = {offset + id, 0};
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
                copy.name = freeName(copy.name);
            m_records[offset + id] = std::make_shared<const Op>(std::move(copy));
            m_sources[offset + id] = {{callee.name(), opName(body, id)}};
        }
        for (int port = 0; const OpId result : ends.results)
            m_standIns[{call, port++}] = placeOf(body.op(result).inputs[0]);
        m_hidden.insert(call);
    }

    std::string freeName(const std::string& wanted)
    {
        std::string name = wanted;
        while (!m_names.insert(name).second)
            name = cat(wanted, '#', 1 + ++m_suffixes[wanted]);
        return name;
    }

    /// An op that runs functions stands for their ops too. Of several that run one, the first does.
    void listOpsOfOtherCalls()
    {
        std::set<std::string> listed;
        for (OpId id = 0; id < std::ssize(m_records); ++id) {
            std::vector<Callee> pending = m_records[id] && (id >= m_model.top.idLimit() || m_served.contains(id))
                                              ? calleesOf(m_model, *m_records[id])
                                              : std::vector<Callee>();
            while (!pending.empty()) {
                const std::string function = std::move(pending.back().function);
                pending.pop_back();
                const Graph& body = m_model.graph(function);
                for (const OpId inner : listed.insert(function).second ? body.nodes() : std::vector<OpId>()) {
                    m_sources[id].push_back({function, opName(body, inner)});
                    std::ranges::move(calleesOf(m_model, body.op(inner)), std::back_inserter(pending));
                }
            }
        }
    }

    /// Signatures that compute the same would show the model twice. Returns their keys.
    Words hideTwins()
    {
        Words twins;
        for (const std::string& key : signatureKeys(m_model)) {
            const Ends twin = signatureEnds(m_model.top, m_model.meta->signature_def().at(key));
            if (!sameComputation({m_model, m_ends}, {m_model, twin}, Depth::Functions))
                continue;
            twins.push_back(key);
            const std::vector<OpId> ops = walkBackward(m_model.top, opsBehind(m_model.top, twin).ids(), {}).ids();
            const OpSet own(ops);
            for (const OpId id : ops)
                if (!m_served.contains(id) && std::ranges::count(m_ends.inputs, Tensor{id, 0}, &End::tensor) == 0 &&
                    std::ranges::all_of(m_model.top.uses(id), [&](const Use& use) { return own.contains(use.op); }))
                    m_hidden.insert(id);
        }
        return twins;
    }

    Tensor standInFor(Tensor tensor) const
    {
        // A damaged graph may have a cycle.
        for (std::size_t hops = 0; m_standIns.contains(tensor) && hops < m_standIns.size(); ++hops)
            tensor = m_standIns.at(tensor);
        return tensor;
    }

    void rewire(OpId id)
    {
        std::vector<Tensor> inputs;
        for (const Tensor input : m_records[id]->inputs)
            if (const Tensor source = standInFor(input); !m_hidden.contains(source.op))
                inputs.push_back(source);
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
    std::map<std::string, OpId> m_offsets;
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

std::optional<SignatureView> viewOfTopLevel(const Model& model)
{
    return model.meta && model.meta->has_object_graph_def() && servingPath(model).empty() ? signatureViewOf(model)
                                                                                          : std::nullopt;
}

OpId SignatureView::idOf(const std::string& function, OpId op) const
{
    const OpId id = op == noOp || function.empty() ? op : offsets.contains(function) ? offsets.at(function) + op : noOp;
    return model.top.contains(id) ? id : noOp;
}

OpInModel SignatureView::sourceOf(OpId id) const
{
    const bool isInner =
        model.top.op(id).kind == OpKind::Node && !sources[id].empty() && !sources[id][0].function.empty();
    return isInner ? OpInModel{sources[id][0].function, id - offsets.at(sources[id][0].function)} : OpInModel{{}, id};
}
} // namespace graft
