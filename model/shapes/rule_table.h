#pragma once
#include "model/shapes/shape_context.h"

#include <functional>
#include <unordered_map>

namespace graft {
/// Sets what it can of an op's outputs, and leaves the rest unknown. Throws Mismatch if the inputs cannot fit.
using ShapeRule = std::function<void(ShapeContext&)>;

class RuleTable {
public:
    /// `types` are separated by spaces, and must outlive the table.
    void add(std::string_view types, const ShapeRule& rule);
    /// A rule in the notation of patternRule.
    void add(std::string_view types, std::string_view pattern);

    /// Null for a type without a rule.
    [[nodiscard]] const ShapeRule* find(std::string_view type) const;
    [[nodiscard]] std::vector<std::string_view> types() const;

private:
    std::unordered_map<std::string_view, ShapeRule> m_rules;
};

[[nodiscard]] const RuleTable& shapeRules();

/// One for each file in `rules/`.
void addSourceRules(RuleTable& table);
void addElementwiseRules(RuleTable& table);
void addLayerRules(RuleTable& table);
void addConvolutionRules(RuleTable& table);
void addMatrixRules(RuleTable& table);
void addReductionRules(RuleTable& table);
void addReshapingRules(RuleTable& table);
void addBlockRules(RuleTable& table);
void addJoiningRules(RuleTable& table);
void addSlicingRules(RuleTable& table);
void addIndexingRules(RuleTable& table);
void addStateRules(RuleTable& table);
void addFlowRules(RuleTable& table);
void addSignalRules(RuleTable& table);
void addDataRules(RuleTable& table);
} // namespace graft
