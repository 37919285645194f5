#pragma once
#include "model/state/model_state.h"

namespace graft {
/// Whether the model has stored values.
[[nodiscard]] bool hasCheckpoint(const Model& model);

/// A model's top-level variables, matched with the values in a checkpoint. The model must outlive it.
class StoredVariables {
public:
    /// An empty prefix means the model's own checkpoint. Throws an Error if there is none, or it cannot be read.
    explicit StoredVariables(const Model& model, const std::string& prefix = {});

    /// What it is bound to or restored from; failing that, its name if the checkpoint has that.
    [[nodiscard]] std::optional<StoredName> nameOf(OpId variable) const;

    /// These throw an Error that says why the value cannot be had.
    [[nodiscard]] std::int64_t byteSize(OpId variable) const { return m_values->byteSize(requireName(variable)); }

    [[nodiscard]] tf::TensorProto read(OpId variable, const Progress& progress = {}) const;

private:
    [[nodiscard]] StoredName requireName(OpId variable) const;

    const Model& m_model;
    std::shared_ptr<const StoredValues> m_values;
    ModelState m_state;
    std::map<ResourceId, StoredNames> m_restored;
    std::set<std::string> m_savedKeys;
};

/// A top-level variable's value in the model's own checkpoint. Throws an Error that says why it cannot be had.
[[nodiscard]] tf::TensorProto readVariable(const Model& model, OpId variable, const Progress& progress = {});
} // namespace graft
