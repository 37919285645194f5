#pragma once
#include "model/eval/constant_folder.h"
#include "model/graph/model.h"

namespace graft {
/// A graph as the matcher sees it.
class Subject {
public:
    virtual ~Subject() = default;

    [[nodiscard]] virtual const Op& op(OpId id) const = 0;
    /// Its data inputs.
    [[nodiscard]] virtual std::span<const Tensor> inputs(OpId id) const = 0;
    /// Whether a match may take the op in.
    [[nodiscard]] virtual bool mayMatch(OpId id) const = 0;
    /// Null unless the tensor is a constant, or folds to one.
    [[nodiscard]] virtual const Array* constant(Tensor tensor) = 0;
    /// Whether it follows from constants and variables alone.
    [[nodiscard]] virtual bool isWeight(Tensor tensor) = 0;
};

/// One graph of a model, which must outlive it. A function's argument counts as the weight that every call passes.
class GraphSubject : public Subject {
public:
    GraphSubject(const Model& model, std::string function);

    [[nodiscard]] const Op& op(OpId id) const override { return m_graph.op(id); }

    [[nodiscard]] std::span<const Tensor> inputs(OpId id) const override;

    [[nodiscard]] bool mayMatch(OpId id) const override { return m_graph.op(id).kind == OpKind::Node; }

    [[nodiscard]] const Array* constant(Tensor tensor) override;
    [[nodiscard]] bool isWeight(Tensor tensor) override;

private:
    enum class Origin : std::uint8_t { Unknown, Data, Weights };

    /// The top-level op that an argument stands for, or noOp.
    [[nodiscard]] OpId capturedBy(OpId argument);
    /// Unknown if that depends on its inputs.
    [[nodiscard]] Origin ownOrigin(OpId id);

    const Model& m_model;
    std::string m_function;
    const Graph& m_graph;
    std::optional<std::map<OpId, OpId>> m_captured;
    /// By op id.
    std::vector<Origin> m_origins;
    ConstantFolder m_folder;
};
} // namespace graft
