#pragma once
#include "model/targets/obstacle.h"

namespace graft {
class Tf2onnxRules : public OwnRules {
public:
    explicit Tf2onnxRules(TargetView& view) : m_view(view) {}

    /// It freezes and inlines a SavedModel by itself.
    bool takes(OpId id) override
    {
        const Op& op = m_view.graph.op(id);
        return m_view.model.origin.capabilities.isServable &&
               (isPartitionedCall(op) || isVariable(op) || op.has(Trait::ReadsVariable));
    }

    bool readsAllFunctions() override { return !m_view.model.meta; }

private:
    TargetView& m_view;
};
} // namespace graft
