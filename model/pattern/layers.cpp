#include "model/pattern/layers.h"

#include "model/base/error.h"
#include "model/graph/calls.h"
#include "model/graph/data_path.h"
#include "model/graph/names.h"
#include "model/pattern/forms.h"
#include "model/pattern/matcher.h"
#include "model/shapes/shapes.h"

// A recurrent step is known by the form of its gates. A loop or a call is that layer if its functions hold one step,
// and no product outside it. Attention is a softmax between two products that have no weights. A text vectoriser splits
// strings and looks the pieces up.

namespace graft {
namespace {
/// No part of a layer lies further than this from the op at which it is found.
constexpr int layerReach = 8;

/// The ops within reach of the seeds along data edges, the seeds first. The search takes in an op that `passes`
/// rejects, and goes no further from it.
std::vector<OpId> opsNear(const Graph& graph, std::vector<OpId> seeds, Direction direction,
                          const std::function<bool(OpId)>& passes)
{
    constexpr std::size_t mostOps = 256;
    std::set<OpId> seen(seeds.begin(), seeds.end());
    std::vector<int> distances(seeds.size());
    for (std::size_t at = 0; at < seeds.size() && seeds.size() < mostOps; ++at) {
        if (distances[at] == layerReach || (distances[at] > 0 && !passes(seeds[at])))
            continue;
        for (const OpId next :
             direction == Direction::Forward ? graph.consumers(seeds[at], false) : graph.producers(seeds[at], false)) {
            if (seen.insert(next).second) {
                seeds.push_back(next);
                distances.push_back(distances[at] + 1);
            }
        }
    }
    return seeds;
}

bool onlyPassesOn(const Op& op)
{
    return op.has(Trait::PassesInputs) || op.has(Trait::RoutesControl) || op.has(Trait::GivesVariableValue) ||
           op.has(Trait::Select) || op.is({"Cast"});
}

/// Of the constant or the variable that a product applies.
Shape kernelShapeOf(const Graph& graph, const Op& product)
{
    const Op* op = product.inputs.size() > 1 ? &graph.op(product.inputs[1].op) : nullptr;
    for (int hop = 0; op && hop < layerReach && onlyPassesOn(*op) && !op->inputs.empty(); ++hop)
        op = &graph.op(op->inputs[0].op);
    return !op ? Shape() : isResourceVariable(*op) ? shapeFromProto(op->attr("shape").shape()) : storedShape(*op, 0, 0);
}

/// From the recorded shape, or else from the kernels, where those hold all gates side by side.
std::int64_t unitsOfStep(const Graph& graph, const Layer& step)
{
    if (const Shape state = storedShape(graph.op(step.op), 0, 0); state && !state->empty() && state->back() > 0)
        return state->back();
    std::int64_t columns = 0;
    std::int64_t products = 0;
    bool areJoined = false;
    for (const OpId id : step.parts) {
        if (const Op& op = graph.op(id); isProduct(op)) {
            const Shape kernel = kernelShapeOf(graph, op);
            if (!kernel || kernel->size() != 2 || kernel->back() < 1 || ++products > 2)
                return 0;
            // TensorFlow 1 joins the input and the state, and has a GRU's gates in two kernels.
            areJoined = graph.op(op.inputs[0].op).has(Trait::Concatenation);
            columns = (areJoined ? columns : 0) + kernel->back();
        }
    }
    return columns / (step.kind == LayerKind::Lstm ? 4 : 3);
}

class LayerFinder {
public:
    LayerFinder(const Model& model, const std::string& function)
        : m_model(model)
        , m_graph(model.graph(function))
        , m_subject(model, function)
    {
    }

    /// The recurrent steps that this graph itself computes.
    std::vector<Layer> steps()
    {
        static const Pattern lstm = readInnerPattern("_lstm_step(x)");
        static const Pattern gru = readInnerPattern("_gru_step(x)");
        std::vector<Layer> found;
        for (const OpId id : m_graph.nodes()) {
            const Op& op = m_graph.op(id);
            if (op.is({"BlockLSTM", "BlockLSTMV2", "LSTMBlockCell", "GRUBlockCell"}))
                found.push_back({op.is({"GRUBlockCell"}) ? LayerKind::Gru : LayerKind::Lstm, id});
            else if (op.is({"Mul"}) && readsOneOf(op, {"Tanh", "Relu", "Softsign"}))
                addStep(LayerKind::Lstm, lstm, id, found);
            else if (op.has(Trait::Addition) && op.inputs.size() > 1 && m_graph.op(op.inputs[0].op).is({"Mul"}) &&
                     m_graph.op(op.inputs[1].op).is({"Mul"}))
                addStep(LayerKind::Gru, gru, id, found);
        }
        return found;
    }

    std::vector<Layer> all()
    {
        std::vector<Layer> layers = steps();
        for (const OpId id : m_graph.nodes()) {
            const Op& op = m_graph.op(id);
            const std::optional<Layer> layer = op.is({"Softmax"}) ? attentionAt(id)
                                               : op.is({"StringSplit", "StringSplitV2", "UnicodeDecode"})
                                                   ? vectoriserAt(id)
                                                   : layerRunBy(id);
            if (layer)
                layers.push_back(*layer);
        }
        takeInTrialSteps(layers);
        for (Layer& layer : layers)
            layer.isStateful = layer.isRecurrent() && reachesVariable(layer.op);
        return layers;
    }

private:
    bool readsOneOf(const Op& op, std::initializer_list<std::string_view> types) const
    {
        return std::ranges::any_of(op.inputs, [&](Tensor input) { return m_graph.op(input.op).is(types); });
    }

    void addStep(LayerKind kind, const Pattern& pattern, OpId last, std::vector<Layer>& found)
    try {
        const std::optional<Match> match = Matcher(pattern, m_subject).matchAt(last);
        if (!match)
            return;
        const OpId state = match->bindings[0].op;
        Layer& step = found.emplace_back(Layer{kind, last});
        step.parts = opsNear(m_graph, match->ops, Direction::Backward,
                             [&](OpId id) { return id != state && !isProduct(m_graph.op(id)); });
        for (const OpId id : std::vector(step.parts))
            if (const Op& op = m_graph.op(id); isProduct(op) && readsOneOf(op, {"Concat", "ConcatV2"}))
                step.parts.push_back(op.inputs[0].op);
        std::erase(step.parts, state);
        step.units = unitsOfStep(m_graph, step);
    } catch (const Refusal&) {
        return; // The matcher has given up, so this is no usual step.
    }

    std::optional<Layer> layerRunBy(OpId call)
    {
        Words callees;
        for (Callee& callee : calleesOf(m_model, m_graph.op(call)))
            callees.push_back(std::move(callee.function));
        if (callees.empty())
            return std::nullopt;
        const auto [known, isNew] = m_layersOfCallees.try_emplace(callees);
        if (isNew)
            known->second = onlyStepIn(functionsReachedFrom(m_model, callees));
        return known->second ? std::optional(Layer{known->second->kind, call, {}, known->second->units}) : std::nullopt;
    }

    /// A layer may choose between several loops, as between one with a mask and one without.
    std::optional<Layer> onlyStepIn(const std::set<std::string>& functions) const
    {
        std::optional<Layer> only;
        for (const std::string& function : functions) {
            const std::vector<Layer> found = LayerFinder(m_model, function).steps();
            if (found.size() > 1 || (only && !found.empty() && only->kind != found[0].kind))
                return std::nullopt;
            const Graph& body = m_model.graph(function);
            for (const OpId id : body.nodes())
                if (isProduct(body.op(id)) && (found.empty() || std::ranges::count(found[0].parts, id) == 0))
                    return std::nullopt;
            if (!found.empty() && (!only || only->units == 0))
                only = found[0];
        }
        return only;
    }

    std::optional<Layer> attentionAt(OpId softmax)
    {
        const auto isNoProduct = [&](OpId id) { return !isProduct(m_graph.op(id)); };
        const auto joinsData = [&](OpId id) {
            const std::vector<Tensor> inputs = m_graph.op(id).dataInputs();
            return std::ranges::none_of(inputs, [&](Tensor input) { return m_subject.isWeight(input); });
        };
        Layer layer{LayerKind::Attention, noOp, {softmax}};
        for (const Direction direction : {Direction::Backward, Direction::Forward}) {
            const std::vector<OpId> near = opsNear(m_graph, {softmax}, direction, isNoProduct);
            const auto product = std::ranges::find_if_not(near, isNoProduct);
            if (product == near.end() || !joinsData(*product))
                return std::nullopt;
            layer.parts.push_back(layer.op = *product);
        }
        const std::vector<OpId> after = opsNear(m_graph, {layer.parts[1]}, Direction::Forward, isNoProduct);
        const std::vector<OpId> before = opsNear(m_graph, {layer.op}, Direction::Backward, isNoProduct);
        std::ranges::copy_if(after, std::back_inserter(layer.parts),
                             [&](OpId id) { return std::ranges::count(before, id) > 0; });
        return layer;
    }

    /// Its other ops differ with every option, so they are told by the scope that it has to itself.
    std::optional<Layer> vectoriserAt(OpId split) const
    {
        const auto looksUp = [&](OpId id) { return m_graph.op(id).type.starts_with("LookupTableFind"); };
        const std::vector<OpId> near = opsNear(m_graph, {split}, Direction::Forward, std::not_fn(looksUp));
        const auto lookUp = std::ranges::find_if(near, looksUp);
        if (lookUp == near.end())
            return std::nullopt;
        std::string_view scope = scopePrefix(m_graph.op(*lookUp).name);
        while (!m_graph.op(split).name.starts_with(scope))
            scope = scopePrefix(scope.substr(0, scope.size() - 1));
        Layer layer{LayerKind::TextVectoriser, *lookUp, scope.empty() ? std::vector<OpId>() : m_graph.nodes()};
        std::erase_if(layer.parts, [&](OpId id) { return !m_graph.op(id).name.starts_with(scope); });
        if (std::ranges::any_of(layer.parts, [&](OpId id) { return isProduct(m_graph.op(id)); }))
            layer.parts.clear();
        return layer;
    }

    /// Keras traces one step beside its loop, to learn the shapes.
    void takeInTrialSteps(std::vector<Layer>& layers) const
    {
        std::map<std::string_view, std::size_t> loops;
        for (std::size_t at = 0; at < layers.size(); ++at)
            if (const Op& op = m_graph.op(layers[at].op); isWhile(op) && !scopePrefix(op.name).empty())
                loops[scopePrefix(op.name)] = at;
        for (Layer& step : loops.empty() ? std::span<Layer>() : layers) {
            const Op& op = m_graph.op(step.op);
            std::string_view scope = isWhile(op) || !step.isRecurrent() ? "" : scopePrefix(op.name);
            while (!scope.empty() && !loops.contains(scope))
                scope = scopePrefix(scope.substr(0, scope.size() - 1));
            if (!scope.empty()) {
                std::ranges::copy(step.parts, std::back_inserter(layers[loops[scope]].parts));
                step.op = noOp;
            }
        }
        std::erase_if(layers, [](const Layer& layer) { return layer.op == noOp; });
    }

    bool reachesVariable(OpId from) const
    {
        return std::ranges::any_of(
            opsNear(m_graph, {from}, Direction::Forward, [&](OpId id) { return onlyPassesOn(m_graph.op(id)); }),
            [&](OpId id) { return m_graph.op(id).has(Trait::AssignsVariable); });
    }

    const Model& m_model;
    const Graph& m_graph;
    GraphSubject m_subject;
    std::map<Words, std::optional<Layer>> m_layersOfCallees;
};
} // namespace

std::vector<Layer> findLayers(const Model& model, const std::string& function)
{
    return LayerFinder(model, function).all();
}

std::string_view layerKindName(LayerKind kind)
{
    return std::array{"LSTM", "GRU", "Attention", "Text vectoriser"}[static_cast<std::size_t>(kind)];
}
} // namespace graft
