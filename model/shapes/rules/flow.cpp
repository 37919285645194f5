// Ops that pass tensors on: identities, Switch and Merge, and the ends of loops.
#include "model/shapes/rule_table.h"

namespace graft {
namespace {
void passOnRule(Site& site)
{
    for (int port = 0; port < site.outputCount(); ++port)
        site.setFact(port, site.fact(port));
}

/// TensorFlow folds no constant through control flow.
void setRouted(Site& site, int port, Fact fact)
{
    fact.isBeyondImport = fact.isBeyondImport || !fact.values.empty();
    site.setFact(port, std::move(fact));
}

void mergeRule(Site& site)
{
    Fact fact = site.fact(0);
    for (int slot = 1; slot < site.inputCount(); ++slot)
        fact = eitherFact(fact, site.fact(slot));
    setRouted(site, 0, std::move(fact));
    site.set(1, Dims());
}
} // namespace

void addFlowRules(RuleTable& table)
{
    table.add("Identity IdentityN RefIdentity Snapshot StopGradient PreventGradient GuaranteeConst DeepCopy Print "
              "DebugIdentity DebugIdentityV2 DebugGradientIdentity NextIteration RefNextIteration",
              passOnRule);
    table.add("Enter RefEnter Exit RefExit", [](Site& site) {
        if (!site.flag("is_constant"))
            site.goBeyondImport();
        setRouted(site, 0, site.fact(0));
    });
    table.add("Switch RefSwitch", [](Site& site) {
        site.ranked(1, 0);
        setRouted(site, 0, site.fact(0));
        setRouted(site, 1, site.fact(0));
    });
    table.add("LoopCond", "[] -> []");
    table.add("Merge RefMerge", mergeRule);
}
} // namespace graft
