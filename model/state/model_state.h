#pragma once
#include "model/state/bindings.h"

namespace graft {
/// Which loaders would give a resource its content, once the model is saved as a SavedModel.
enum class Filling {
    /// All of them, or it needs none, as a queue or a new mutable table does.
    Complete,
    /// Only `tf.saved_model.load`, through the object graph.
    OnlyInPython,
    None,
};

/// A model's resources, with who uses each and what fills it. Steps, the checker and saving all ask this.
/// The model must outlive it.
class ModelState {
public:
    explicit ModelState(const Model& model);

    [[nodiscard]] const ResourceFlow& flow() const { return m_flow; }

    [[nodiscard]] const std::vector<Resource>& resources() const { return m_flow.resources(); }

    /// One that says nothing, for a resource that has neither stored content nor an object.
    [[nodiscard]] const Binding& binding(ResourceId id) const { return m_bindings[id]; }

    /// For messages: "the variable dense/kernel".
    [[nodiscard]] std::string describe(ResourceId id) const;

    /// Those of `allInitialisers` that write to a resource which these ops use, or which another such initialiser uses.
    [[nodiscard]] std::vector<OpId> initialisersFor(const OpSet& ops) const;
    /// By resource id.
    [[nodiscard]] std::vector<Filling> fillings() const;

private:
    const Model& m_model;
    ResourceFlow m_flow;
    std::vector<Binding> m_bindings;
};

/// The init op's work, and the ops that fill tables but that no init op runs yet. In file order.
[[nodiscard]] std::vector<OpId> allInitialisers(const Model& model);

/// Where TensorFlow 1 lists the ops that fill tables.
constexpr const char* tableInitialiserCollection = "table_initializer";
} // namespace graft
