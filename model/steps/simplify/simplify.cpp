#include "model/steps/simplify/simplify.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/steps/simplify/simplifier.h"

namespace graft {
namespace {
std::string passNames()
{
    return join(allPasses, ", ", [](const PassInfo& pass) { return pass.name; });
}

std::bitset<allPasses.size()> passesNamed(const Words& names)
{
    std::bitset<allPasses.size()> passes;
    for (const std::string& name : names) {
        const auto* found = std::ranges::find(allPasses, name, &PassInfo::name);
        if (found == allPasses.end())
            throw UsageError(cat("there is no pass named ", name, " (there are ", passNames(), ')'));
        passes.set(found - allPasses.begin());
    }
    return passes;
}

void simplifyModel(PatchBuilder& patch, const StepInput& input)
{
    SimplifyOptions options{input.all("--to"), passesNamed(input.all("--skip"))};
    if (input.has("--only"))
        options.skipped |= ~passesNamed(input.all("--only"));
    if (input.has("--to") && !patch.function().empty())
        throw UsageError({"a function keeps all its results, so none can be chosen",
                          Remedy{"leave out", {"--to", "--function"}}, "needs-top-level"});
    const std::int64_t before = reachedOpCount(patch.model());
    const PassTally tally = simplify(patch, options);
    patch.report().tally.assign(tally.begin(), tally.end());
    patch.sumUp(cat(counted(before, "op"), " before, ", withCommas(reachedOpCount(patch.model())), " after"));
}
} // namespace

StepKind simplifyStep()
{
    return {{"simplify",
             "Gives the same outputs from fewer ops: it folds constants and batch norms, and drops what is idle.",
             "simplify --to logits --skip inline",
             {{"--to", Arity::Any,
               "An output. Default: the signatures', those that were set, or else what was unread on opening.", "X",
               Takes::Op},
              {"--skip", Arity::Any, "One of " + passNames() + '.', "PASS"},
              {"--only", Arity::Any, "Skip all but this.", "PASS"}}},
            simplifyModel,
            WorksIn::TopLevelByDefault};
}
} // namespace graft
