#pragma once
#include "model/base/progress.h"
#include "model/graph/op_set.h"
#include "model/state/variable_names.h"

namespace graft {
class PatchBuilder;

/// A tensor in one of a model's graphs.
struct TensorInModel {
    /// Empty for the top level.
    std::string function;
    Tensor tensor;

    auto operator<=>(const TensorInModel&) const = default;
};

/// A model with its calls and branches laid out at the top level, where a session can fetch their tensors. Loops stay,
/// and so do recursive calls and those that need the compiler. The top level's own ops keep their ids and names.
class FlatModel {
public:
    /// Lays out what `roots` need. Top-level ops from `firstDerived` on count as Graft's own, and not the file's.
    FlatModel(const Model& model, std::span<const OpId> roots, OpId firstDerived, const Progress& progress = {});

    [[nodiscard]] const Model& model() const { return m_model; }

    [[nodiscard]] const Graph& graph() const { return m_model.top; }

    /// The op of the file that this one is, or is a copy of. Nothing for one that only holds the rest together.
    [[nodiscard]] std::optional<OpInModel> sourceOf(OpId id) const;
    /// That op's name in its own graph, or else the empty one.
    [[nodiscard]] std::string_view sourceName(OpId id) const;
    /// For messages: `relu in __inference_call_12`.
    [[nodiscard]] std::string describe(OpId id) const;

    /// The call, If or Case that the op was laid out for, or noOp.
    [[nodiscard]] OpId callAround(OpId id) const { return m_sources[id].call; }

    /// One for each call of its function that was laid out.
    [[nodiscard]] std::vector<Tensor> copiesOf(const TensorInModel& tensor) const;

    /// What each call passes for each argument.
    [[nodiscard]] const std::multimap<OpInModel, Tensor>& arguments() const { return m_arguments; }

private:
    struct Source {
        /// Null at the top level.
        const Function* function = nullptr;
        OpId op = noOp;
        /// The call whose body it is in.
        OpId call = noOp;
    };

    void layOut(PatchBuilder& patch, std::vector<OpId> pending);
    [[nodiscard]] bool isInsideCallOf(OpId id, const Function* function) const;
    Source& sourceAt(OpId id);

    Model m_original;
    Model m_model;
    std::vector<Source> m_sources;
    std::multimap<OpInModel, Tensor> m_arguments;
};
} // namespace graft
