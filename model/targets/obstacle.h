#pragma once
#include "model/base/diagnostic.h"
#include "model/pattern/matcher.h"
#include "model/shapes/shapes.h"
#include "model/targets/target.h"

namespace graft {
/// How `adapt` gets one op out of a target's way.
struct Cure {
    enum class Kind : std::uint8_t {
        /// The expression takes the place of the match.
        Rewrite,
        /// Input `slot` reads the expression.
        Input,
        /// The op becomes a constant, with every element written out.
        Fold,
        /// `text` is the attr's key.
        DropAttr,
        /// `text` is the new type.
        Retype,
        Inline,
        /// A read of a TensorArray gathers from the one tensor that was put into it, which is the first binding.
        GatherFromArray,
        /// What a loop's body puts into a list becomes a variable of the loop too.
        CarryItem,
        /// A Dequantize is to round its range first, which changes nothing for it.
        RoundRangeFirst,
        /// Freezing and simplifying, which come first, are expected to remove it.
        Prepare,
    };

    Kind kind = Kind::Prepare;
    std::string text = {};
    /// Its names stand for the bindings of the match.
    Term expression = {};
    Match match = {};
    int slot = 0;
    /// For the step's summary, where the kind does not say enough.
    std::string achievement = {};

    /// For an expression of the op's own data inputs, in their order.
    [[nodiscard]] static Cure rewriting(const Graph& graph, OpId id, Term expression);
    /// The same for an expression as text, in which they are `a`, `b`, `c` and so on.
    [[nodiscard]] static Cure rewriting(const Graph& graph, OpId id, std::string_view expression);
    /// For an expression that one of them is to pass through. That one is its only binding.
    [[nodiscard]] static Cure atInput(const Graph& graph, OpId id, int slot, Term expression,
                                      std::string achievement = {});
};

/// What a target would refuse, or silently get wrong, about one op.
struct Obstacle {
    OpId op = noOp;
    /// Goes on from the op's name: "is an Erfc, which TensorFlow.js lacks".
    std::string reason;
    std::optional<Cure> cure = {};
    /// Empty for the top level.
    std::string function = {};
    /// What a user can do where there is no cure.
    std::optional<Remedy> remedy = {};
    /// Whether the reason says what type of op it is.
    bool namesType = false;
};

/// One graph, as the rules for a target see it.
class TargetView {
public:
    TargetView(const Model& model, std::string function, const Progress& progress)
        : model(model)
        , function(std::move(function))
        , graph(model.graph(this->function))
        , subject(model, this->function)
        , m_progress(progress)
    {
    }

    /// They are inferred when they are first asked for.
    [[nodiscard]] const Shapes& shapes();

    [[nodiscard]] const Shape& shapeOf(Tensor tensor) { return shapes().of(tensor); }

    /// -1 if it is not known.
    [[nodiscard]] int rankOf(Tensor tensor) { return shapeOf(tensor) ? static_cast<int>(shapeOf(tensor)->size()) : -1; }

    /// Of a constant of integers. Empty for any other tensor.
    [[nodiscard]] Dims integersOf(Tensor tensor);

    /// Of the model, if this is its top level.
    [[nodiscard]] const std::vector<Tensor>& outputs();

    /// By ops, or as outputs. In ascending order.
    [[nodiscard]] std::vector<int> portsThatAreRead(OpId id);
    /// Whether an output is a port of the op other than the first, whose name no other op could take.
    [[nodiscard]] bool givesLaterOutput(OpId id);

    const Model& model;
    std::string function;
    const Graph& graph;
    GraphSubject subject;

private:
    const Progress& m_progress;
    std::optional<Shapes> m_shapes;
    std::optional<std::vector<Tensor>> m_outputs;
};

/// What a target's lists cannot say, because it depends on sizes, values or an op's neighbours. One serves one graph.
class OwnRules {
public:
    virtual ~OwnRules() = default;

    /// Whether it takes the op, whatever the lists say.
    [[nodiscard]] virtual bool takes(OpId /*id*/) { return false; }

    /// Whether it finds this match of one of its wholes.
    [[nodiscard]] virtual bool takesWhole(const Match& /*match*/) { return true; }

    /// It is asked before the lists.
    [[nodiscard]] virtual std::optional<Obstacle> obstacleAtAnyType(OpId /*id*/) { return std::nullopt; }

    /// For an op whose type it has.
    [[nodiscard]] virtual std::optional<Obstacle> obstacleAt(OpId /*id*/) { return std::nullopt; }

    /// Top-level ops that it runs besides those that the outputs need.
    [[nodiscard]] virtual OpSet alsoRuns() { return {}; }
};

} // namespace graft
