#pragma once
#include "model/base/progress.h"
#include "model/graph/model.h"

#include <map>

namespace graft {
class Shapes;
struct Fact;

/// An op whose inputs do not fit it or each other, or whose recorded shape is not the inferred one.
struct ShapeConflict {
    /// A sentence that names the op and the shapes.
    std::string message;
    /// The fault is in the op's `_output_shapes`.
    bool isRecorded = false;
};

/// A function's body, with the shapes that it has when one op calls it.
struct CalledBody {
    FunctionPtr function;
    std::shared_ptr<const Shapes> shapes;
    /// All that inference knew of the arguments.
    std::shared_ptr<const std::vector<Fact>> arguments;
};

/// The shape of every tensor of one graph, as far as it is known.
class Shapes {
public:
    using Conflicts = std::map<OpId, ShapeConflict>;
    using Calls = std::map<OpId, std::vector<CalledBody>>;

    Shapes() = default;

    /// Indexed by op id, then by port.
    explicit Shapes(std::vector<std::vector<Shape>> shapes, Conflicts conflicts = {}, Calls calls = {})
        : m_shapes(std::move(shapes))
        , m_conflicts(std::move(conflicts))
        , m_calls(std::move(calls))
    {
    }

    /// Unknown also for a tensor that the graph did not have.
    [[nodiscard]] const Shape& of(Tensor tensor) const;

    /// The outputs of an op in conflict are unknown, so one fault is reported once.
    [[nodiscard]] const Conflicts& conflicts() const { return m_conflicts; }

    /// The bodies that a call, an If, a Case or a While runs.
    [[nodiscard]] std::span<const CalledBody> callsOf(OpId id) const;

private:
    std::vector<std::vector<Shape>> m_shapes;
    Conflicts m_conflicts;
    Calls m_calls;
};

/// For the top level, or for the body of `function`, whose arguments have what all its callers agree on.
[[nodiscard]] Shapes shapesOf(const Model& model, std::string_view function = {}, const Progress& progress = {});
/// The same without a look at the callers: a function's arguments have the shapes that it declares.
[[nodiscard]] Shapes declaredShapesOf(const Model& model, std::string_view function, const Progress& progress = {});
/// TensorFlow infers shapes for the top level when it imports a graph, and Python rebuilds every function of a model
/// with an object graph in the same way. Any other function is looked at only when it runs.
[[nodiscard]] bool isImported(const Model& model, std::string_view function);
/// What TensorFlow knows when it imports the top level, or when Python rebuilds a function. Each conflict stops it.
[[nodiscard]] Shapes importedShapesOf(const Model& model, std::string_view function, const Progress& progress = {});

/// Of these ops and what they need, believing nothing that callees record, nor the `output_shapes` of an If, a Case or
/// a While.
[[nodiscard]] Shapes shapesWithoutCallRecords(const Model& model, std::string_view function, std::span<const OpId> ops,
                                              const Progress& progress);
/// The top level's, for these ops and what they need. All others are unknown.
[[nodiscard]] Shapes shapesUpTo(const Model& model, std::span<const OpId> ops, const Progress& progress = {});
/// What the op's own attrs say of one output: a Placeholder's or variable's shape, a Const's, or a recorded one.
[[nodiscard]] Shape storedShape(const Op& op, int port, int producerVersion);
} // namespace graft
