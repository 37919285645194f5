#pragma once
#include "model/state/stored_names.h"

#include <mutex>

namespace graft {
constexpr int noObject = -1;

/// Ties a resource to its stored content and its Python object. It goes by op id and label, and never by an op's name,
/// so it outlasts edits, also those that remove the saver.
struct Binding {
    Tensor handle;
    std::string label;
    StoredNames names = {};
    /// What the file's saver restored it from. In a Keras 3 export that is a second copy, and not `names`.
    StoredNames restoredFrom = {};
    /// Its id in the object graph as opened.
    int object = noObject;
    /// What filled it in the file as opened.
    bool wasRestored = false;
    bool wasInitialised = false;
    bool isTrainable = false;
};

/// A model with a meta graph, as it was opened: what saving compares an edited model with.
class OpenedModel {
public:
    explicit OpenedModel(Model model) : m_model(std::move(model)) {}

    [[nodiscard]] const Model& model() const { return m_model; }

    /// Worked out at the first call, from any thread.
    [[nodiscard]] const std::vector<Binding>& bindings() const;

private:
    Model m_model;
    mutable std::once_flag m_isBound;
    mutable std::vector<Binding> m_bindings;
};

/// For a reader to call last. Does nothing for a model without a meta graph.
void noteAsOpened(Model& model);

/// A custom gradient that came with another model.
struct JoinedGradient {
    /// Its function, by its name here.
    std::string function;
    /// The op that had it, in that op's function as it was joined.
    FunctionPtr forward;
    OpId op = noOp;
    /// The other model's meta graph, whose object graph says what the gradient reads, and the two functions' names
    /// there.
    std::shared_ptr<const tf::MetaGraphDef> meta;
    std::string theirFunction;
    std::string theirForward;
};

/// What steps have to tell saving about a model's state.
struct StateEdits {
    /// For resources that came from another model.
    std::vector<Binding> added;
    /// By the type that ops name them with. Only Python needs their functions, so those wait here for saving.
    std::map<std::string, JoinedGradient> gradients;
    Library gradientFunctions;
    /// The checkpoint and the object graph are to keep only what the graph still has.
    bool isTrimmed = false;
    /// Some op gives other values than it did.
    bool changesResults = false;
    /// The inputs and outputs whose channels were moved, by key or else by tensor.
    std::vector<std::string> channelsFirst;
};

[[nodiscard]] StateEdits stateEditsOf(const Model& model);
/// Whether anything differs from the file as opened. Always true for a model that came without a meta graph.
[[nodiscard]] bool isEdited(const Model& model);
} // namespace graft
