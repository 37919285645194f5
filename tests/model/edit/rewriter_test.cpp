#include "model/edit/rewriter.h"
#include "model/graph/calls.h"
#include "tests/support/graphs.h"
#include "tests/support/suite.h"

using namespace graft;
using namespace graft::test;

class RewriterTest : public QObject {
    Q_OBJECT

    /// `change` gets the rewriter, and a function from a name to its id.
    template <typename Change>
    static QString after(const Model& model, const Change& change)
    {
        PatchBuilder patch(model);
        Rewriter rewriter(patch);
        change(rewriter, [&](const char* name) { return model.top.find(name); });
        rewriter.removeLeftovers();
        return wiringOf(patch.graph());
    }

private Q_SLOTS:

    void aChangeShowsAtOnceInTheReaders()
    {
        const Model model = modelFrom("x = Placeholder; k = NoOp; a = Neg(x); y = Sub(x, ^k, a)");
        QCOMPARE(after(model,
                       [](Rewriter& rewriter, auto id) {
                           rewriter.redirect({id("a"), 0}, {id("x"), 0});
                           QCOMPARE(rewriter.readers(id("x")).size(), 3);
                           QVERIFY(rewriter.readers(id("a")).empty());
                       }),
                 "x k y=Sub(x x ^k)");
    }

    void nothingWaitsForASwitchItself()
    {
        const Model model =
            modelFrom("x = Placeholder; p = Placeholder[dtype=bool]; s = Switch(x, p); a = Const; b = Const");
        QCOMPARE(after(model,
                       [](Rewriter& rewriter, auto id) {
                           rewriter.dependOn(id("a"), {id("s"), 1});
                           rewriter.dependOn(id("b"), {id("s"), 1});
                       }),
                 "x p s=Switch(x p) a=Const(^s/pivot) b=Const(^s/pivot) s/pivot=Identity(s:1)");
    }

    void aConstantHandsOnItsWaits()
    {
        const Model model = modelFrom("x = Placeholder; k = NoOp; c = Const(^k); y = Mul(x, c)");
        QCOMPARE(after(model, [](Rewriter& rewriter, auto id) { rewriter.becomeIdentity(id("y"), {id("x"), 0}); }),
                 "x k y=Identity(x ^k)");
    }

    void leftoversGoUnlessTheyHaveAnEffect()
    {
        const Model model = modelFrom("x = Placeholder; z = Placeholder; v = VariableV2[shape=[]]; w = AssignAdd(v, x);"
                                      "n = Neg(z); c = f(n); d = AddN(c, w); y = Abs(d)",
                                      unaryFunction("f", "Tanh"));
        const auto skip = [](Rewriter& rewriter, auto id) { rewriter.setInput(id("y"), 0, {id("x"), 0}); };
        QCOMPARE(after(model, skip), "x z v w=AssignAdd(v x) y=Abs(x)");
        QCOMPARE(after(model,
                       [&](Rewriter& rewriter, auto id) {
                           skip(rewriter, id);
                           rewriter.discard(id("w"));
                           rewriter.keep(id("n"));
                       }),
                 "x z v n=Neg(z) y=Abs(x)");
    }

    void aCallThatChecksIsNoLeftover()
    {
        const Model model = modelFrom("x = Placeholder; c = f(x); y = Abs(c)", unaryFunction("f", "CheckNumerics"));
        QCOMPARE(after(model, [](Rewriter& rewriter, auto id) { rewriter.setInput(id("y"), 0, {id("x"), 0}); }),
                 "x c=f(x) y=Abs(x)");
    }

    void theCallersOfAFunctionFollowEveryEdit()
    {
        const auto callers = [](const Model& model, const std::string& function) {
            return join(callersOf(model, function), " ", [&](const Caller& caller) {
                return cat(caller.function, '/', model.graph(caller.function).op(caller.op).name);
            });
        };
        Model model = modelFrom("x = Placeholder; c = f(x)", unaryFunction("f", "Tanh") + unaryFunction("g", "Tanh"));
        QCOMPARE(callers(model, "g"), "");
        model = edited(model, "add inner g --input a --function f; add d g --input x");
        QCOMPARE(callers(model, "g"), "/d f/inner");
        model = edited(model, "delete inner --function f; rename d e");
        QCOMPARE(callers(model, "g"), "/e");
    }
};

GRAFT_SUITE(RewriterTest)
#include "model/base/text.h"
#include "rewriter_test.moc"
