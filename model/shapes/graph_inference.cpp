#include "model/shapes/graph_inference.h"

#include "model/base/text.h"
#include "model/graph/names.h"
#include "model/shapes/call_inference.h"
#include "model/shapes/import_limits.h"
#include "model/shapes/kernel_values.h"
#include "model/shapes/rule_table.h"
#include "model/shapes/shape_rules.h"
#include "model/walk/walk.h"

#include <algorithm>

namespace graft {
namespace {
/// Loops that have not settled by then are given up.
constexpr int mostLoopRounds = 12;

class GraphPass {
public:
    GraphPass(const Graph& graph, const InferenceInputs& given, CallInference& calls)
        : m_graph(graph)
        , m_given(given)
        , m_calls(calls)
        , m_facts(graph.idLimit())
        , m_stale(graph.idLimit(), true)
    {
        for (std::size_t at = 0; const OpId id : graph.ops(OpKind::Argument))
            m_facts[id] = {at < given.arguments.size() ? given.arguments[at++] : Fact()};
    }

    Inferred run()
    {
        const std::vector<OpId> order = topologicalOrder(
            m_graph, m_given.wanted ? walkBackward(m_graph, *m_given.wanted, {.control = true}).ids() : m_graph.ops());
        for (m_round = 0; m_round == 0 || std::exchange(m_loopChanged, false); ++m_round) {
            for (const OpId id : order) {
                m_calls.progress().throwIfCancelled();
                if (m_stale[id] || m_round == mostLoopRounds)
                    update(id);
            }
        }
        return outcome();
    }

private:
    [[nodiscard]] const Fact* factOf(Tensor tensor) const
    {
        return tensor.port >= 0 && tensor.port < std::ssize(m_facts[tensor.op]) ? &m_facts[tensor.op][tensor.port]
                                                                                : nullptr;
    }

    void update(OpId id)
    {
        m_stale[id] = false;
        const Op& op = m_graph.op(id);
        if (op.kind != OpKind::Node)
            return;
        const int ports = m_graph.portCount(id);
        const bool isAffordable = m_calls.admitsOutputs(ports);
        std::vector<Fact> outputs(isAffordable ? ports : 0);
        const bool closesLoop = gatherInputs(id);
        m_conflicts.erase(id);
        if (isAffordable && (!closesLoop || (m_round < mostLoopRounds && !m_given.isImport)))
            applyRule(id, outputs);
        if (m_given.trustsRecords)
            mergeRecords(id, outputs);
        if (m_given.fed && m_given.fed->contains(id))
            for (Fact& output : outputs)
                output.values.clear();
        // What a loop carries only ever widens, so that it settles.
        if (closesLoop && !outputs.empty()) {
            outputs[0].values.clear();
            if (const Fact* earlier = factOf({id, 0}))
                outputs[0] = eitherFact(outputs[0], *earlier);
        }
        if (m_round > 0 && outputs == m_facts[id])
            return;
        m_facts[id] = std::move(outputs);
        if (m_round > 0)
            for (const Use& use : m_graph.uses(id))
                m_stale[use.op] = m_stale[use.op] || !use.isControl();
        if (isNextIteration(op) && !m_given.isImport)
            reopenLoop(id);
    }

    void reopenLoop(OpId id)
    {
        m_loopChanged = m_round < mostLoopRounds;
        for (const Use& use : m_graph.uses(id))
            m_stale[use.op] = true;
    }

    /// Whether one of them is a back edge. The first round leaves those out.
    bool gatherInputs(OpId id)
    {
        bool closesLoop = false;
        const bool mayCloseLoop = isMerge(m_graph.op(id));
        m_inputs.clear();
        for (const Tensor input : m_graph.op(id).inputs) {
            const bool isBack = mayCloseLoop && isBackEdge(m_graph, input, id);
            closesLoop = closesLoop || isBack;
            if (!input.isControl() && (!isBack || m_round > 0))
                m_inputs.push_back(factOf(input));
        }
        // A back edge from an op that is never reached brings no news to wake the Merge.
        m_stale[id] = closesLoop && m_round == 0 && !m_given.isImport;
        m_loopChanged = m_loopChanged || m_stale[id];
        return closesLoop;
    }

    void applyRule(OpId id, std::vector<Fact>& outputs)
    {
        const Op& op = m_graph.op(id);
        ShapeContext context(op, m_inputs, outputs, m_calls.model().producer(), m_given.isImport);
        try {
            if (const ShapeRule* rule = shapeRules().find(op.type)) {
                (*rule)(context);
                computeValues(context, outputs);
            } else if (m_given.isImport) {
                importCall(context);
            } else if (CallOutcome call = m_calls.follow(context); !call.bodies.empty()) {
                m_bodies[id] = std::move(call.bodies);
                if (!call.conflict.empty())
                    m_conflicts[id] = {describeConflict(id, call.conflict)};
            } else {
                m_bodies.erase(id);
            }
        } catch (const Mismatch& mismatch) {
            m_conflicts[id] = {dynamic_cast<const BadValue*>(&mismatch)
                                   ? cat(opName(m_graph, id), " (", op.type, ") is not valid: ", mismatch.what())
                                   : describeConflict(id, mismatch.what())};
            std::ranges::fill(outputs, Fact());
        }
        if (m_given.isImport)
            keepFoldedValues(context, outputs);
    }

    [[nodiscard]] std::string describeConflict(OpId id, std::string_view cause) const
    {
        std::vector<std::string> inputs;
        for (const Tensor input : m_graph.op(id).dataInputs())
            inputs.push_back(
                cat(tensorName(m_graph, input), ' ', shapeText(factOf(input) ? factOf(input)->shape : Shape())));
        return cat(opName(m_graph, id), " (", m_graph.op(id).type, ") cannot take the shapes of ", listSome(inputs, 4),
                   ": ", cause);
    }

    void mergeRecords(OpId id, std::vector<Fact>& outputs)
    {
        const tf::AttrValue* records = m_graph.op(id).attrs.find("_output_shapes");
        if (!records || m_conflicts.contains(id))
            return;
        ShapeContext context(m_graph.op(id), {}, outputs, 0);
        for (int port = 0; port < std::min(context.outputCount(), records->list().shape_size()); ++port) {
            const Shape recorded = shapeFromProto(records->list().shape(port));
            Fact& output = outputs[port];
            if (!compatible(recorded, output.shape)) {
                m_conflicts[id] = {cat(tensorName(m_graph, {id, port}), " has the shape ", shapeText(output.shape),
                                       ", but its attr _output_shapes records ", shapeText(recorded)),
                                   true};
            } else if (recorded != output.shape) {
                output.shape = sameShape(recorded, output.shape);
                context.setFact(port, std::move(output));
            }
        }
    }

    Inferred outcome()
    {
        Inferred inferred;
        for (const OpId id : m_graph.ops(OpKind::Result)) {
            const Op& result = m_graph.op(id);
            const Fact* fact = result.inputs.empty() ? nullptr : factOf(result.inputs[0]);
            if (isDataResult(result))
                inferred.results.push_back(fact ? *fact : Fact());
        }
        std::vector<std::vector<Shape>> shapes(m_facts.size());
        for (std::size_t id = 0; id < shapes.size(); ++id) {
            shapes[id].reserve(m_facts[id].size());
            for (Fact& fact : m_facts[id])
                shapes[id].push_back(m_given.keepsFacts ? fact.shape : std::exchange(fact.shape, {}));
        }
        if (m_given.keepsFacts)
            inferred.facts = std::move(m_facts);
        inferred.shapes = std::make_shared<Shapes>(std::move(shapes), std::move(m_conflicts), std::move(m_bodies));
        return inferred;
    }

    const Graph& m_graph;
    const InferenceInputs& m_given;
    CallInference& m_calls;
    /// By op id, then by port.
    std::vector<std::vector<Fact>> m_facts;
    /// Ops whose inputs have changed since their rule was applied.
    std::vector<bool> m_stale;
    /// Of the op at hand. Null where nothing is known.
    std::vector<const Fact*> m_inputs;
    Shapes::Conflicts m_conflicts;
    Shapes::Calls m_bodies;
    int m_round = 0;
    bool m_loopChanged = false;
};
} // namespace

Inferred inferGraph(const Graph& graph, const InferenceInputs& inputs, CallInference& calls)
{
    return GraphPass(graph, inputs, calls).run();
}
} // namespace graft
