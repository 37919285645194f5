#include "model/shapes/rules/flow.h"

// Ops that pass tensors on: identities, Switch and Merge, and the ends of loops.

namespace graft {
namespace {
void passOnRule(ShapeContext& context)
{
    for (int port = 0; port < context.outputCount(); ++port)
        context.setFact(port, context.fact(port));
}

/// TensorFlow folds no constant through control flow.
void setRouted(ShapeContext& context, int port, Fact fact)
{
    fact.isBeyondImport = fact.isBeyondImport || !fact.values.empty();
    context.setFact(port, std::move(fact));
}

void mergeRule(ShapeContext& context)
{
    Fact fact = context.fact(0);
    for (int slot = 1; slot < context.inputCount(); ++slot)
        fact = eitherFact(fact, context.fact(slot));
    setRouted(context, 0, std::move(fact));
    context.set(1, Dims());
}
} // namespace

void addFlowRules(RuleTable& table)
{
    table.add("Identity IdentityN RefIdentity Snapshot StopGradient PreventGradient GuaranteeConst DeepCopy Print "
              "DebugIdentity DebugIdentityV2 DebugGradientIdentity NextIteration RefNextIteration",
              passOnRule);
    table.add("Enter RefEnter Exit RefExit", [](ShapeContext& context) {
        if (!context.flag("is_constant"))
            context.goBeyondImport();
        setRouted(context, 0, context.fact(0));
    });
    table.add("Switch RefSwitch", [](ShapeContext& context) {
        context.ranked(1, 0);
        setRouted(context, 0, context.fact(0));
        setRouted(context, 1, context.fact(0));
    });
    table.add("LoopCond", "[] -> []");
    table.add("Merge RefMerge", mergeRule);
}
} // namespace graft
