#include "model/state/signature_view.h"

#include "model/base/text.h"
#include "model/graph/branches.h"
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
/// The Results and the functions that are drawn in place get their ids in blocks of this size.
constexpr OpId idBlockSize = 1024;

/// The outputs that get a Result. Where an object graph has no signature, the top level computes nothing.
Ends endsToShow(const Model& model)
{
    constexpr std::size_t mostWithoutSignature = 32;
    const bool hasSignature = !servingSignatureKey(model).empty();
    if (!hasSignature && model.meta && model.meta->has_object_graph_def())
        return {};
    Ends ends = endsOf(model);
    if (!hasSignature && ends.outputs.size() > mostWithoutSignature)
        return {};
    for (End& output : hasSignature ? std::span<End>() : ends.outputs)
        output.key =
            output.tensor.port == 0 ? opName(model.top, output.tensor.op) : tensorName(model.top, output.tensor);
    return ends;
}

class SignatureViewBuilder {
public:
    explicit SignatureViewBuilder(const Model& model)
        : m_model(model)
        , m_ends(endsToShow(model))
        , m_records(model.top.records())
    {
    }

    SignatureView build()
    {
        if (!m_model.library.functions().empty())
            expandCalls();
        if (!m_ends.outputs.empty())
            hideInlinedWrappers();
        const bool mayHaveTwins = m_model.meta && m_model.meta->has_object_graph_def() && !m_ends.outputs.empty();
        const Words twins = mayHaveTwins ? hideTwins() : Words();
        const OpId firstOutput = startBlock();
        for (const End& output : m_ends.outputs) {
            Op result{.kind = OpKind::Result, .name = output.key, .type = dataResultType, .inputs = {output.tensor}};
            result.attrs.set("T", typeAttr(baseType(m_model.top.dtype(output.tensor))));
            m_records.push_back(std::make_shared<const Op>(std::move(result)));
        }
        std::vector<OpChange> changes;
        for (OpId id = 0; id < std::ssize(m_records); ++id) {
            if (m_hidden.contains(id))
                m_records[id] = nullptr;
            else if (m_records[id] && !m_hidden.empty())
                rewire(id);
            if (const OpPtr before = m_model.top.record(id); before != m_records[id])
                changes.push_back({id, before, m_records[id]});
        }
        SignatureView view{m_model, m_offsets, reachedOpCount(m_model), m_ends.outputs.empty() ? noOp : firstOutput};
        view.model.top.apply(changes, Direction::Forward);
        followWithEnds(view.model, twins);
        return view;
    }

private:
    void expandCalls()
    {
        const OpSet served = opsBehind(m_model.top, m_ends);
        countCalls(m_model.top, served.ids());
        for (const std::string& function : functionsRunBy(m_model, served))
            countCalls(m_model.graph(function), m_model.graph(function).nodes());
        for (OpId id = 0; id < std::ssize(m_records); ++id)
            if (m_records[id] && (id < m_model.top.idLimit() ? served.contains(id) : isWrapping(*m_records[id])))
                if (const Function* callee = calleeToShow(*m_records[id]))
                    expand(id, *callee);
    }

    /// What handed a function's results on stays hidden once that function is inlined.
    void hideInlinedWrappers()
    {
        const bool hasObjects = m_model.meta && m_model.meta->has_object_graph_def();
        for (const OpId id : m_model.top.nodes()) {
            const Op& op = m_model.top.op(id);
            if (!op.has(Trait::PassesInputs) && !isNoOp(op))
                continue;
            const std::string_view name = withoutCallScopes(op.name);
            const bool isOfCall = hasObjects || name.size() < op.name.size();
            const std::string_view stem = name.substr(0, name.find_last_not_of("_0123456789") + 1);
            const bool handsOn = isNoOp(op) ? !m_model.top.uses(id).empty() : !isBranchPivot(m_model.top, id);
            if (!handsOn || !(isCallName(name) || (isOfCall && stem == op.type)))
                continue;
            for (int port = 0; const Tensor input : op.dataInputs())
                m_standIns[{id, port++}] = input;
            m_hidden.insert(id);
        }
    }

    /// Makes the signatures, or the held outputs, name what stands for their tensors.
    void followWithEnds(Model& shown, const Words& twins) const
    {
        const std::string key = servingSignatureKey(m_model);
        if (key.empty() && !m_ends.outputs.empty()) {
            HeldOutputs held{.tensors = {}, .start = shown.top};
            for (const End& output : m_ends.outputs)
                held.tensors.push_back(standInFor(output.tensor));
            shown.outputs = std::make_shared<const HeldOutputs>(std::move(held));
        }
        if (!m_model.meta || (m_hidden.empty() && twins.empty()))
            return;
        const auto meta = std::make_shared<tf::MetaGraphDef>(*m_model.meta);
        for (const std::string& twin : twins)
            meta->mutable_signature_def()->at(twin) = m_model.meta->signature_def().at(key);
        mapMetaReferences(*meta, [&](const MetaReference& reference) {
            const auto [name, port] = splitPort(reference.name);
            const Tensor tensor{m_model.top.find(name), port.value_or(0)};
            return m_standIns.contains(tensor) && shown.top.contains(standInFor(tensor).op)
                       ? tensorName(shown.top, standInFor(tensor))
                       : reference.name;
        });
        shown.meta = meta;
    }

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
        constexpr std::size_t mostBlocks = 64;
        if (m_offsets.size() < mostBlocks)
            m_records.resize((m_records.size() / idBlockSize + 1) * idBlockSize);
        return static_cast<OpId>(m_records.size());
    }

    void expand(OpId call, const Function& callee)
    {
        const Graph& body = callee.body;
        const FunctionInterface ends(callee);
        const std::vector<Tensor> passed = m_records[call]->dataInputs();
        const OpId offset = m_offsets[callee.name()] = startBlock();
        m_records.resize(offset + body.idLimit());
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
        }
        for (int port = 0; const OpId result : ends.results)
            m_standIns[{call, port++}] = placeOf(body.op(result).inputs[0]);
        m_hidden.insert(call);
    }

    std::string freeName(const std::string& wanted)
    {
        std::string name = wanted;
        while (m_model.top.find(name) != noOp || !m_names.insert(name).second)
            name = cat(wanted, '#', 1 + ++m_suffixes[wanted]);
        return name;
    }

    /// Signatures that compute the same would show the model twice. Returns their keys.
    Words hideTwins()
    {
        const Graph& top = m_model.top;
        Words twins;
        OpSet own;
        std::vector<OpId> staying;
        for (const std::string& key : signatureKeys(m_model)) {
            const Ends ends = signatureEnds(top, m_model.meta->signature_def().at(key));
            std::vector<OpId> ops = opsBehind(top, ends).ids();
            std::ranges::transform(ends.inputs, std::back_inserter(ops), [](const End& end) { return end.tensor.op; });
            if (key == servingSignatureKey(m_model) ||
                !sameComputation({m_model, m_ends}, {m_model, ends}, Depth::Functions)) {
                staying.insert(staying.end(), ops.begin(), ops.end());
                continue;
            }
            twins.push_back(key);
            own = unionOf(std::move(own), OpSet(ops));
        }
        // With what an inlined twin computes from its own inputs, and leaves unread.
        const OpSet shared(staying);
        std::vector<OpId> inputs = own.ids();
        std::erase_if(inputs, [&](OpId id) { return shared.contains(id) || !isPlaceholder(top.op(id)); });
        own = walkBackward(top, unionOf(std::move(own), walkForward(top, inputs, {})).ids(), {});
        std::ranges::copy_if(top.ops(), std::back_inserter(staying), [&](OpId id) { return !own.contains(id); });
        const OpSet kept = walkBackward(top, staying, {});
        for (const OpId id : own.ids())
            if (!kept.contains(id))
                m_hidden.insert(id);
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
    std::map<std::string, int> m_callCounts;
    /// By id in the view.
    std::vector<OpPtr> m_records;
    std::map<std::string, OpId> m_offsets;
    /// Of the ops that come from functions.
    std::set<std::string> m_names;
    std::map<std::string, int> m_suffixes;
    /// The calls, and the ops that only hand their results on.
    OpSet m_hidden;
    std::map<Tensor, Tensor> m_standIns;
};
} // namespace

ViewPtr signatureViewOf(const Model& model)
{
    return std::make_shared<const SignatureView>(SignatureViewBuilder(model).build());
}

OpId SignatureView::idOf(const std::string& function, OpId op) const
{
    const OpId id = op == noOp || function.empty() ? op : offsets.contains(function) ? offsets.at(function) + op : noOp;
    return model.top.contains(id) ? id : noOp;
}

OpInModel SignatureView::sourceOf(OpId id) const
{
    for (const auto& [function, offset] : offsets)
        if (id >= offset && id < offset + model.graph(function).idLimit())
            return {function, id - offset};
    return {{}, id};
}

std::vector<std::vector<OpSource>> sourcesOf(const SignatureView& view, const Model& file)
{
    const Graph& shown = view.model.top;
    std::vector<std::vector<OpSource>> sources(shown.idLimit());
    std::set<std::string> listed;
    const auto list = [&](const std::string& function, OpId owner) {
        const Graph& graph = file.graph(function);
        for (const OpId op : graph.nodes()) {
            const OpId id = owner == noOp ? view.idOf(function, op) : owner;
            sources[id == noOp ? view.firstOutput : id].push_back({function, opName(graph, op)});
        }
    };
    list({}, noOp);
    for (const auto& [function, offset] : view.offsets) {
        listed.insert(function);
        list(function, noOp);
    }
    // Of several ops that run one function, the first stands for it.
    const OpSet served = walkBackward(shown, shown.ops(OpKind::Result), {.control = true});
    for (const OpId id : shown.nodes())
        if (id >= file.top.idLimit() || served.contains(id))
            for (const std::string& function : functionsRunBy(view.model, OpSet(std::array{id})))
                if (listed.insert(function).second)
                    list(function, id);
    return sources;
}
} // namespace graft
