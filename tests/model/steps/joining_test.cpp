#include "model/base/text.h"
#include "model/graph/colocation.h"
#include "model/graph/names.h"
#include "model/steps/step_table.h"
#include "model/steps/wiring/clipboard.h"
#include "tests/support/graphs.h"
#include "tests/support/suite.h"

using namespace graft;
using namespace graft::test;

class JoiningTest : public QObject {
    Q_OBJECT

    /// Runs a step whose FILE is called `other`.
    static Model joined(const Model& ours, const std::string& line, const std::string& content, bool force = false)
    {
        const Step step{.words = splitWords(line), .files = {{"other", std::make_shared<const std::string>(content)}}};
        return withOutcomes(ours, runSteps(allSteps(), ours, {step}, {.force = force}));
    }

    static Model imported(const Model& ours, const Model& theirs, const std::string& flags)
    {
        return joined(ours, "import other " + flags, bytesOf(theirs).toStdString());
    }

    static Model pasted(const Model& into, const Model& from, const Words& ops, std::string_view function = {})
    {
        return joined(into, "paste other", clipboardText(from, function, resolveOps(from.graph(function), ops)));
    }

    static QString functionsOf(const Model& model)
    {
        return toQt(join(model.library.functions(), " ", [](const FunctionPtr& function) { return function->name(); }));
    }

private Q_SLOTS:

    void importReadsMappedTensors()
    {
        const Model model = modelFrom("x = Placeholder; y = Neg(x, ^x)");
        QCOMPARE(wiringOf(imported(model, model, "--scope s --map x=y").top), "x y=Neg(x ^x) s/y=Neg(y ^y)");
        QCOMPARE(wiringOf(imported(model, model, "--scope y").top), "x y=Neg(x ^x) y_1/x y_1/y=Neg(y_1/x ^y_1/x)");
        VERIFY_CONTAINS(errorOf([&] { return imported(model, model, "--scope s --map q=y"); }),
                        "in other, there is no");
    }

    void importSetsFramesAndResourcesApart()
    {
        const Model model = modelFrom("x = Const; v = VarHandleOp[shared_name=v, shape=[]]; u = VarHandleOp[shape=[]];"
                                      "c = Neg[_class={list {s: 'loc:@v'}}](x);" +
                                      loopStatements("w", "x", "x"));
        const Model both = imported(model, model, "--scope s");
        QCOMPARE(opNamed(both.top, "s/w/Enter").attr("frame_name").s(), "s/w");
        QCOMPARE(opNamed(both.top, "s/v").attr("shared_name").s(), "s/v");
        QVERIFY(!opNamed(both.top, "s/u").attr("shared_name").s().empty());
        QCOMPARE(colocatedWith(opNamed(both.top, "s/c")), Words{"s/v"});
    }

    void importRenamesOnlyFunctionsThatDiffer()
    {
        const std::string top = "x = Const; a = Outer(x); b = Same(x)";
        const std::string common = unaryFunction("Outer", "Inner") + unaryFunction("Same", "Relu");
        const Model both = imported(modelFrom(top, common + unaryFunction("Inner", "Neg")),
                                    modelFrom(top, common + unaryFunction("Inner", "Abs")), "--scope s");
        QCOMPARE(functionsOf(both), "Outer Same Inner Outer_1 Inner_1");
        QCOMPARE(opNamed(both.top, "s/a").type, "Outer_1");
        QCOMPARE(opNamed(both.top, "s/b").type, "Same");
        QCOMPARE(opNamed(both.graph("Outer_1"), "r").type, "Inner_1");
    }

    void anOldScalarPlaceholderStaysOfUnknownRank()
    {
        const Model old = modelFrom("x = Placeholder[shape=[]]", "versions { producer: 21 }");
        QVERIFY(opNamed(imported(modelFrom("k = Const"), old, "--scope s").top, "s/x")
                    .attr("shape")
                    .shape()
                    .unknown_rank());
    }

    void pasteReadsOpsOfTheSameName()
    {
        const Model model = modelFrom("x = Const; a = Neg(x); b = Abs(a, ^x)");
        QCOMPARE(wiringOf(pasted(model, model, {"b", "a"}).top), "x a=Neg(x) b=Abs(a ^x) a_1=Neg(x) b_1=Abs(a_1 ^x)");
    }

    void pasteFeedsWhatIsMissing()
    {
        const Model from = modelFrom("g = NoOp; x = Const[dtype=int32]; a = Add[T=int32](x, x, ^g)");
        const Model result = pasted(modelFrom("k = Const"), from, {"a"});
        QCOMPARE(wiringOf(result.top), "k x a=Add(x x)");
        QCOMPARE(opNamed(result.top, "x").type, "Placeholder");
        QCOMPARE(opNamed(result.top, "x").attr("dtype").type(), tf::DT_INT32);
    }

    void onlyAForcedPasteLeavesAnInputDangling()
    {
        const Model model = modelFrom("k = Const");
        const std::string text = "node { name: 'c' op: 'Custom' input: 'x' }";
        VERIFY_CONTAINS(errorOf([&] { return joined(model, "paste other", text); }), "c reads x, which is not in");
        QCOMPARE(wiringOf(joined(model, "paste other", text, true).top), "k c=Custom(x)");
    }

    void pasteMendsDanglingInputs()
    {
        QCOMPARE(pasted(modelFrom("y = Neg(x)"), modelFrom("x = Const"), {"x"}).top.ops(OpKind::Missing).size(), 0);
    }

    void theClipboardCarriesTheFunctionsNeeded()
    {
        const Model from =
            modelFrom("x = Const; y = Outer(x)",
                      unaryFunction("Outer", "Inner") + unaryFunction("Inner", "Neg") + unaryFunction("Spare", "Abs"));
        QCOMPARE(functionsOf(pasted(modelFrom("x = Const"), from, {"y"})), "Outer Inner");
        QCOMPARE(wiringOf(pasted(modelFrom("a = Const"), from, {"a", "r"}, "Inner").top), "a r=Neg(a)");
    }
};
GRAFT_SUITE(JoiningTest)
#include "joining_test.moc"
