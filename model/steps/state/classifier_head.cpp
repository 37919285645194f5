#include "model/steps/state/classifier_head.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/graph/data_path.h"
#include "model/shapes/shapes.h"
#include "model/values/elements.h"

// The way back from the output leads to the last product. From there every way forward is followed, for another output
// may rest on the same scores. Only ops that treat all classes alike may read them.

namespace graft {
namespace {
class HeadFinder {
public:
    HeadFinder(const Graph& graph, const OpSet& needed)
        : m_graph(graph)
        , m_needed(needed)
        , m_payloads(payloadsOf(graph))
    {
    }

    ClassifierHead find(Tensor output)
    {
        const OpId product = lastProductBefore(output.op);
        const Op& op = m_graph.op(product);
        m_head.kernel = valueBehind(op.inputs[1].op, false);
        m_head.hasClassesFirst = op.attr("transpose_b").b() || op.attr("adj_y").b();
        const Dims kernel = sizesOf(m_head.kernel);
        if (kernel.size() < 2 || (m_head.hasClassesFirst && kernel.size() != 2))
            throw Refusal(cat("the kernel of ", op.name, " is no matrix"));
        m_head.classes = m_head.hasClassesFirst ? kernel.front() : kernel.back();
        followScores(product);
        for (const OpId shape : m_head.shapes)
            for (const Use& use : m_graph.uses(shape))
                if (m_needed.contains(use.op) && !use.isControl() && !m_head.reshapes.contains(use.op) &&
                    (!m_joins.contains(use.op) || m_graph.uses(shape).size() != 1))
                    refuseShared(shape, use.op);
        return m_head;
    }

private:
    static bool passesSome(const Op& op)
    {
        return op.has(Trait::KeepsValue) || op.has(Trait::PassesInputs) || op.has(Trait::Reshapes) || op.is({"Cast"});
    }

    static bool treatsClassesAlike(const Op& op)
    {
        return passesSome(op) || op.has(Trait::Elementwise) ||
               op.is(
                   {"BiasAdd", "Softmax", "LogSoftmax", "Sigmoid", "Relu", "Mean", "Max", "Sum", "AvgPool", "MaxPool"});
    }

    static bool picksClasses(const Op& op) { return op.is({"ArgMax", "ArgMin", "TopKV2"}); }

    OpId lastProductBefore(OpId id) const
    {
        for (OpId hops = 0; hops < m_graph.idLimit(); ++hops) {
            const Op& op = m_graph.op(id);
            const std::vector<Tensor> inputs = op.dataInputs();
            const auto isData = [&](Tensor input) { return m_payloads[input.op] == Payload::Data; };
            const bool isLayer =
                op.has(Trait::MatrixProduct) || (op.type == "Conv2D" && op.attr("data_format").s() != "NCHW");
            if (isLayer && inputs.size() == 2 && !isData(inputs[1]))
                return id;
            const auto data = std::ranges::find_if(inputs, isData);
            if (data == inputs.end() || (!treatsClassesAlike(op) && !picksClasses(op)))
                break;
            id = data->op;
        }
        throw Refusal(cat("the output does not end with a dense layer or a convolution: it comes from ",
                          m_graph.op(id).name, " (", m_graph.op(id).type, ')'));
    }

    void followScores(OpId product)
    {
        // Each with whether it still has a score for each class, and not a choice among them.
        std::set<std::pair<OpId, bool>> seen;
        for (std::vector pending{std::pair(product, true)}; !pending.empty();) {
            const auto [id, hasScores] = pending.back();
            pending.pop_back();
            for (const OpId next : m_graph.consumers(id, false)) {
                const Op& reader = m_graph.op(next);
                if (!m_needed.contains(next) || reader.kind == OpKind::Result || reader.has(Trait::MeasuresInput))
                    continue;
                if (hasScores ? !treatsClassesAlike(reader) && !picksClasses(reader) : !passesSome(reader))
                    throw Refusal(cat(reader.name, " (", reader.type, ") relies on which classes there are"),
                                  {"first keep only the scores, with", {"extract"}, Remedy::Kind::Step});
                if (seen.emplace(next, hasScores && !picksClasses(reader)).second)
                    pending.emplace_back(next, hasScores && !picksClasses(reader));
            }
        }
        for (const auto& [id, hasScores] : seen)
            if (hasScores)
                noteOperands(id, [&](OpId source) { return source == product || seen.contains({source, true}); });
    }

    void noteOperands(OpId id, const std::function<bool(OpId)>& hasScores)
    {
        const Op& op = m_graph.op(id);
        noteReshape(id);
        for (const Tensor input :
             op.has(Trait::Elementwise) || op.is({"BiasAdd"}) ? op.dataInputs() : std::vector<Tensor>()) {
            if (hasScores(input.op))
                continue;
            const OpId weight = valueBehind(input.op, true);
            const Dims sizes = sizesOf(weight);
            if (elementCount(sizes) == m_head.classes && !sizes.empty() && sizes.back() == m_head.classes)
                m_head.weights.push_back(weight);
            else if (elementCount(sizes) != 1)
                throw Refusal(cat(m_graph.op(weight).name, " has no one number for each class"));
        }
    }

    void noteReshape(OpId id)
    {
        const Op& op = m_graph.op(id);
        if (op.type != "Reshape" || op.dataInputs().size() != 2)
            return;
        m_head.reshapes.insert(id);
        // With an open batch size, the shape is put together as the model runs.
        OpId last = op.inputs[1].op;
        const std::vector<Tensor> parts = m_graph.op(last).dataInputs();
        if (m_graph.op(last).is({"Pack", "ConcatV2"}) && parts.size() > 1) {
            m_joins.insert(last);
            last = parts.end()[m_graph.op(last).type == "Pack" ? -1 : -2].op;
        }
        if (!isConst(m_graph.op(last)))
            return;
        const Elements sizes(m_graph.op(last).attr("value").tensor());
        if (sizes.size() > 0 && sizes.integer(sizes.size() - 1) == m_head.classes)
            m_head.shapes.push_back(last);
    }

    /// The constant or the variable that the op gives, and that nothing else reads.
    OpId valueBehind(OpId id, bool mayBeReshaped)
    {
        for (OpId hops = 0; hops < m_graph.idLimit(); ++hops) {
            const Op& op = m_graph.op(id);
            std::vector<OpId> readers = m_graph.consumers(id, false);
            std::erase_if(readers, [&](OpId reader) { return !m_needed.contains(reader); });
            if (readers.size() > 1 && elementCount(sizesOf(id)) != 1)
                refuseShared(id, readers[0]);
            if (isConst(op) || isVariable(op))
                return id;
            const bool isPassed =
                op.has(Trait::GivesVariableValue) || (passesSome(op) && (mayBeReshaped || !op.has(Trait::Reshapes)));
            if (!isPassed || op.dataInputs().empty())
                break;
            noteReshape(id);
            id = op.inputs[0].op;
        }
        throw Refusal(cat("the last layer takes ", m_graph.op(id).name, ", which is computed and not stored"),
                      {"if that follows from constants, fold it with", {"simplify"}, Remedy::Kind::Step});
    }

    [[noreturn]] void refuseShared(OpId value, OpId reader) const
    {
        throw Refusal(cat("the last layer shares ", m_graph.op(value).name, " with other ops, such as ",
                          m_graph.op(reader).name));
    }

    Dims sizesOf(OpId id) const
    {
        const Op& op = m_graph.op(id);
        return (isVariable(op) ? shapeFromProto(op.attr("shape").shape()) : storedShape(op, 0, 0))
            .value_or(Dims{unknownDim});
    }

    const Graph& m_graph;
    const OpSet& m_needed;
    std::vector<Payload> m_payloads;
    ClassifierHead m_head;
    /// The ops that put those shapes together.
    OpSet m_joins;
};
} // namespace

ClassifierHead classifierHeadOf(const Graph& graph, Tensor output, const OpSet& needed)
{
    return HeadFinder(graph, needed).find(output);
}
} // namespace graft
