#pragma once

#include "model/graph/model.h"

namespace graft {
/// Tells which ops check or write, at any depth of the functions that they run. The model must outlive it.
class CallEffects {
public:
    explicit CallEffects(const Model& model) : m_model(model) {}

    [[nodiscard]] bool hasEffect(const Op& op);

private:
    void findFunctionsWithEffects();

    const Model& m_model;
    /// Worked out when the first call is asked about.
    std::optional<std::set<std::string>> m_functions;
};
} // namespace graft
