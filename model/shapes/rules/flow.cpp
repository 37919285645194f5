#include "model/shapes/rules/flow.h"

// Ops that pass tensors on: identities, Switch and Merge, and the ends of loops.

namespace graft {
namespace {
void passOnRule(ShapeContext& context)
{
    for (int port = 0; port < context.outputCount(); ++port)
        context.setFact(port, context.fact(port));
}

void mergeRule(ShapeContext& context)
{
    Fact fact = context.fact(0);
    for (int slot = 1; slot < context.inputCount(); ++slot)
        fact = eitherFact(fact, context.fact(slot));
    if (context.isImport())
        fact = {fact.shape};
    context.setFact(0, std::move(fact));
    context.set(1, Dims());
}
} // namespace

void addFlowRules(RuleTable& table)
{
    table.add("Identity IdentityN RefIdentity Snapshot StopGradient PreventGradient GuaranteeConst DeepCopy Print "
              "DebugIdentity DebugIdentityV2 DebugGradientIdentity NextIteration RefNextIteration",
              passOnRule);
    table.add("Exit RefExit RefEnter", passOnRule);
    table.add("Enter", [](ShapeContext& context) {
        Fact fact = context.fact(0);
        // TensorFlow cannot tell what the loop will do to the shape.
        if (context.isImport() && !context.flag("is_constant"))
            fact.shape.reset();
        context.setFact(0, std::move(fact));
    });
    table.add("Switch RefSwitch", [](ShapeContext& context) {
        context.ranked(1, 0);
        context.setFact(0, context.fact(0));
        context.setFact(1, context.fact(0));
    });
    table.add("LoopCond", "[] -> []");
    table.add("Merge RefMerge", mergeRule);
}
} // namespace graft
