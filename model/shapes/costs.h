#pragma once
#include "model/graph/roles.h"
#include "model/shapes/shapes.h"

#include <span>

namespace graft {
/// A count that stops at the largest int64.
struct Figure {
    std::int64_t value = 0;
    /// It rests on something unknown, such as the batch size or a loop's number of rounds, which was taken as 1.
    bool restsOnUnknown = false;

    Figure& operator+=(const Figure& other);
    bool operator==(const Figure&) const = default;
};

struct Cost {
    /// The elements of a variable; in a graph without variables, of a floating-point or quantised constant.
    Figure parameters;
    /// What a variable or a constant of any dtype takes in memory.
    Figure bytes;
    /// Of convolutions and matrix products, their gradients included. A call has those of the function that it calls.
    Figure multiplyAdds;

    Cost& operator+=(const Cost& other);
};

/// Indexed by op id: the parameters of the graph's own ops. An optimiser's variables have none.
[[nodiscard]] std::vector<Figure> parameterCounts(const Graph& graph, std::span<const Role> roles);

/// Indexed by op id. `shapes` are those of the same graph. In a function, a variable or a constant of the top level
/// counts at the first argument that stands for it.
[[nodiscard]] std::vector<Cost> costsOf(const Model& model, std::string_view function, const Shapes& shapes);
/// What the graph costs as a whole, given its ops' costs. At the top level of a model with a signature, that is what
/// the default signature runs, with each variable once: twin signatures, and copies that only the saver reads, add
/// nothing.
[[nodiscard]] Cost graphCost(const Model& model, std::string_view function, std::span<const Cost> costs);
[[nodiscard]] Cost totalCost(std::span<const Cost> costs);
/// Of some ops, such as a scope or a walk. Ids that `costs` lacks count as nothing.
[[nodiscard]] Cost totalCost(std::span<const Cost> costs, std::span<const OpId> ops);
/// `12,345`, or `at least 12,345`.
[[nodiscard]] std::string figureText(const Figure& figure);
} // namespace graft
