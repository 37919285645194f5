#pragma once
#include "model/eval/evaluate.h"
#include "model/graph/graph.h"

namespace graft {
/// The values of a graph's tensors that follow from its constants, worked out when they are asked for and then kept.
/// It looks through what only carries a value into a branch or a loop. The graph must outlive it.
class ConstantFolder {
public:
    /// Is asked first. It gives an op's value from what else it knows, such as a checkpoint, or nothing.
    using Source = std::function<std::optional<Array>(OpId)>;

    explicit ConstantFolder(const Graph& graph, std::int64_t mostElements = mostEvaluatedElements, Source source = {})
        : m_graph(graph)
        , m_mostElements(mostElements)
        , m_source(std::move(source))
    {
    }

    /// Null unless it is the same for all inputs. Good as long as the folder.
    [[nodiscard]] const Array* valueOf(Tensor tensor);

private:
    [[nodiscard]] const Array* known(Tensor tensor) const;
    [[nodiscard]] Arrays compute(OpId id, const std::vector<Tensor>& operands) const;

    const Graph& m_graph;
    std::int64_t m_mostElements;
    Source m_source;
    /// Empty for an op that does not fold, or is being worked on.
    std::unordered_map<OpId, Arrays> m_values;
};

/// The inputs from which a folder gets the op's value. Empty if it cannot.
[[nodiscard]] std::vector<Tensor> operandsOfValue(const Op& op);
} // namespace graft
