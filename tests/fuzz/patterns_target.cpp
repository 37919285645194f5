// An input is a pattern. It is also tried as an expression, and as text to complete.
#include "model/edit/run_steps.h"
#include "model/pattern/completion.h"
#include "model/pattern/find.h"
#include "model/pattern/forms.h"
#include "model/steps/step_table.h"
#include "tests/fuzz/target.h"
#include "tests/support/graphs.h"

namespace graft::fuzz {
namespace {
void readAndMatch(const std::string& input)
{
    static const Model model = test::edited(
        test::modelFrom("x = Placeholder[shape=[2]]; s = Sigmoid(x); i = Identity(s); m = Mul(x, i); y = AddV2(m, m)"),
        "insert y gelu(Split(0,x,num_split=2):1)");
    expect(patternCompletions(input).size() < 100, "few completions are offered");
    const Pattern pattern = readPattern(input);
    for (const MatchesInGraph& found : findMatches(model, pattern))
        for (const Match& match : found.matches)
            expect(std::ranges::all_of(match.bindings, [](Tensor bound) { return model.top.contains(bound.op); }),
                   "a match binds every name");
    succeeds([&] { return doubtAbout(model, pattern); });
    for (const Words& words : {Words{"rewrite", "--", input, "Neg(x)"}, Words{"rewrite", "--", "swish(x)", input}})
        succeeds([&] { return runSteps(allSteps(), model, {{words}}); });
}

Inputs patternSeeds()
{
    return {"Mul(x, Sigmoid(x))", "Add|AddV2(t@swish(x), t)",   "gelu(Split(0, _, num_split=2):1)",
            "Mul(x, [0.5,-1e3])", "Cast(x, DstT=int32)",        "ConcatV2(x, constant(c), weight(_), 0)",
            "Fill([2], \"a,)\")", "SelectV2(true, x, Neg(nan))"};
}
} // namespace

Target patternsTarget()
{
    return {"patterns", readAndMatch, patternSeeds};
}
} // namespace graft::fuzz
