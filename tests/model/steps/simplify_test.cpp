#include "model/base/text.h"
#include "model/check/check.h"
#include "model/shapes/folded_value.h"
#include "model/values/tensor_text.h"
#include "tests/support/graphs.h"
#include "tests/support/suite.h"

using namespace graft;
using namespace graft::test;

class SimplifyTest : public QObject {
    Q_OBJECT

    /// A model with the input `x`, a float32 [?,2], and whatever the steps add.
    static Model built(const std::string& steps) { return edited(modelFrom("x = Placeholder[shape=[-1,2]]"), steps); }

    static std::string valueOf(const Model& model, const char* op)
    {
        return tensorLiteral(opNamed(model.top, op).attr("value").tensor(), 64).value_or("none");
    }

    static QString warningsOf(const Model& model)
    {
        return toQt(join(checkModel(model), "\n", [](const Problem& problem) { return problem.message; }));
    }

private Q_SLOTS:

    void aScaleGoesIntoTheWeightsAndBiasesMerge()
    {
        const Model model = edited(built("const w [[1.,2],[3,4]]; const b [1.,1]; const s [2.,10]; const t [0.5,0];"
                                         "add p MatMul --input x --input w; add q BiasAdd --input p --input b;"
                                         "add r Mul --input q --input s; add y AddV2 --input r --input t"),
                                   "simplify");
        QCOMPARE(wiringOf(model.top), "x w b p=MatMul(x w) y=BiasAdd(p b)");
        QCOMPARE(valueOf(model, "w"), tensorLiteral(parseTensor("[[2.,20],[6,40]]"), 64).value_or(""));
        QCOMPARE(valueOf(model, "b"), tensorLiteral(parseTensor("[2.5,10]"), 64).value_or(""));
    }

    void eachPassDoesWhatIsSafe_data()
    {
        QTest::addColumn<QString>("statements");
        QTest::addColumn<QString>("steps");
        // Empty if nothing may change.
        QTest::addColumn<QString>("wiring");
        QTest::newRow("a chain of identities") << "a = Identity(x); b = Identity(a); y = Neg(b)" << "" << "x y=Neg(x)";
        QTest::newRow("an output keeps its name") << "a = Neg(x); y = Identity(a)" << "" << "x y=Neg(x)";
        QTest::newRow("two negations") << "a = Neg(x); b = Neg(a); y = Abs(b)" << "" << "x y=Abs(x)";
        QTest::newRow("a mirrored Relu") << "a = Neg(x); b = Relu(a); y = Neg(b)" << ""
                                         << "x y=Minimum(x y_Const) y_Const";
        QTest::newRow("a mirrored Relu whose inside is read")
            << "a = Neg(x); b = Relu(a); c = Neg(b); y = Sub(b, c)" << "" << "";
        QTest::newRow("times one") << "" << "const c 1.; add m Mul --input c --input x; add y Neg --input m"
                                   << "x y=Neg(x)";
        QTest::newRow("times nearly one") << "" << "const c 1.0000001; add y Mul --input x --input c" << "";
        QTest::newRow("zero minus") << "" << "const c 0.; add y Sub --input c --input x" << "";
        QTest::newRow("times zero, which NaN survives") << "" << "const c 0.; add y Mul --input x --input c" << "";
        QTest::newRow("ones that broadcast") << "" << "const c [[[1.]]]; add y Mul --input x --input c" << "";
        QTest::newRow("equal ops") << "a = Tanh(x); b = Tanh(x); y = Sub(a, b)" << "" << "x a=Tanh(x) y=Sub(a a)";
        QTest::newRow("equal random ops") << "s = Shape[out_type=int32](x); a = RandomUniform[T=int32](s); b = "
                                             "RandomUniform[T=int32](s); y = Sub(a, b)"
                                          << "" << "";
        QTest::newRow("equal custom ops") << "a = Custom(x); b = Custom(x); y = Sub(a, b)" << "" << "";
        QTest::newRow("a wait that orders nothing") << "k = NoOp; y = Neg(x, ^k)" << "" << "x y=Neg(x)";
        QTest::newRow("a wait for a write is handed on")
            << "v = VariableV2[shape=[]]; w = Assign(v, x); k = NoOp(^w); i = Identity(x, ^k); y = Neg(i)" << ""
            << "x v w=Assign(v x) y=Neg(x ^w)";
        QTest::newRow("a check") << "c = CheckNumerics[message=m](x); y = Neg(x, ^c)" << "" << "";
        QTest::newRow("the pivot of a branch")
            << "p = Placeholder[dtype=bool]; s = Switch(x, p); t = Identity(s:1); c = Const(^t); y = Merge(s, c)" << ""
            << "";
        QTest::newRow("a branch on a constant") << ""
                                                << "const p true; add s Switch --input x --input p; add a Neg --input "
                                                   "s; add b Abs --input s:1; add y Merge --input a --input b"
                                                << "x y=Abs(x)";
        QTest::newRow("a transposition and its inverse") << ""
                                                         << "const p [1,0]; add a Transpose --input x --input p; add b "
                                                            "Transpose --input a --input p; add y Neg --input b"
                                                         << "x y=Neg(x)";
        QTest::newRow("a known rank") << "r = Rank(x); y = Neg[T=int32](r)" << "" << "x y";
        QTest::newRow("an open size") << "s = Size[out_type=int32](x); y = Neg[T=int32](s)" << "" << "";
    }

    void eachPassDoesWhatIsSafe()
    {
        QFETCH(const QString, statements);
        QFETCH(const QString, steps);
        QFETCH(const QString, wiring);
        Model model = modelFrom("x = Placeholder[shape=[-1,2]];" + statements.toStdString());
        model = steps.isEmpty() ? model : edited(model, steps.toStdString());
        const Model once = edited(model, "simplify");
        QCOMPARE(wiringOf(once.top), wiring.isEmpty() ? wiringOf(model.top) : wiring);
        QCOMPARE(bytesOf(edited(once, "simplify")), bytesOf(once));
    }

    void aWaitIsNotImpliedThroughAFunction()
    {
        const Model model =
            modelFrom("x = Placeholder; v = VariableV2[shape=[]]; w = Assign(v, x); c = f(w); y = Neg(c, ^w)",
                      unaryFunction("f", "Tanh"));
        QCOMPARE(inputsOf(edited(model, "simplify --skip inline").top, "y"), "c ^w");
    }

    void aLoopKeepsTheIdentityThatStartsItsBody()
    {
        const Model model =
            edited(modelFrom("x = Placeholder; f = Placeholder;" + loopStatements("loop", "x", "f")), "simplify");
        for (const OpId id : model.top.nodes())
            for (const Use& use : isSwitch(model.top.op(id)) ? model.top.uses(Tensor{id, 1}) : std::vector<Use>())
                QVERIFY(isIdentity(model.top.op(use.op)));
        VERIFY_CONTAINS(wiringOf(model.top), "=Identity(loop/Switch:1)");
    }

    void aShiftThatWouldBeRoundedAwayStays()
    {
        const Model model = built("const one 1.; const big 1e9; const b 0.5; add m Sub --input x --input one;"
                                  "add s Mul --input m --input big; add y AddV2 --input s --input b");
        QCOMPARE(wiringOf(edited(model, "simplify").top), wiringOf(model.top));
    }

    void zeroInAPatternIsExact()
    {
        VERIFY_CONTAINS(
            refusalOf(built("const tiny 1e-7; add y AddV2 --input x --input tiny"), "rewrite 'AddV2(x, 0)' x"),
            "no match");
    }

    void theCopyOfAReferenceVariableStays()
    {
        const Model model = edited(modelFrom("x = Placeholder; v = VariableV2[dtype=float32, shape=[]]"),
                                   "add r Identity --input v; const zero 0.; add old AddV2 --input r --input zero;"
                                   "add w AssignAdd --input v --input x; add y Sub --input w --input old");
        QCOMPARE(opNamed(edited(model, "simplify").top, "old").type, "AddV2");
    }

    void theReportCountsOpsByPass()
    {
        const Model model = modelFrom("x = Placeholder; i = Identity(x); a = Neg(i); b = Neg(x); y = Sub(a, b)");
        const StepReport report = outcomesOf(model, "simplify").at(0).report;
        QCOMPARE(report.summary, Words{"5 ops before, 3 after"});
        QCOMPARE(report.tally, (std::vector<std::int64_t>{0, 0, 0, 0, 0, 0, 1, 0, 1, 0}));
        QCOMPARE(namesOf(edited(model, "simplify --only identities").top), "x a b y");
        VERIFY_CONTAINS(refusalOf(model, "simplify --skip magic"), "there is no pass named magic");
    }

    void whatIsVastMalformedOrWouldFailIsLeft()
    {
        const Model vast = built("const n [1000000,1000000]; const v 1.5; add f Fill --input n --input v;"
                                 "const m [[1.]]; add t Tile --input m --input n;"
                                 "const i 1; const o 0; add d FloorDiv --input i --input o");
        QCOMPARE(wiringOf(edited(vast, "simplify").top), "x n v f=Fill(n v) m t=Tile(m n) i o d=FloorDiv(i o)");
        const Model malformed = modelFrom("c = Const[value={tensor {dtype: DT_FLOAT tensor_shape {dim {size: 2}} "
                                          "tensor_content: 'abc'}}]; y = Neg(c)");
        QCOMPARE(wiringOf(edited(malformed, "simplify").top), "c y=Neg(c)");
        const Model oddBools =
            modelFrom("c = Const[dtype=bool, value={tensor {dtype: DT_BOOL tensor_shape {dim {size: 2}} "
                      "tensor_content: 'ab'}}]; y = LogicalNot(c)");
        QCOMPARE(wiringOf(edited(oddBools, "simplify").top), "c y=LogicalNot(c)");
    }

    void pinWithFoldSeesThroughComparisonsAndSelects()
    {
        const Model model = edited(modelFrom("x = Placeholder[shape=[2]]; rate = Placeholder[shape=[]]; n = Neg(x)"),
                                   "const zero 0.0; add on Greater --input rate --input zero;"
                                   "add s SelectV2 --input on --input n --input x; add y Abs --input s");
        QCOMPARE(opNamed(edited(model, "pin rate 0").top, "s").type, "SelectV2");
        const Model folded = edited(model, "pin rate 0 --fold");
        QVERIFY(!wiringOf(folded.top).contains("Select"));
        QCOMPARE(wiringOf(edited(folded, "simplify --to y").top), "x y=Abs(x)");
    }

    void compressIsUndoneByFolding()
    {
        const std::string numbers = join(std::vector<int>(1024, 3), ",");
        const Model model = built(cat("const w [", numbers, ",-0.5] --dtype float32; const far [", numbers, ",1e9]"));
        const std::vector<StepOutcome> outcomes = outcomesOf(model, "compress float16");
        const Model half = withOutcomes(model, outcomes);
        QCOMPARE(wiringOf(half.top), "x w=Cast(w/float16) far w/float16");
        VERIFY_CONTAINS(toQt(outcomes[0].report.warnings.at(0).cause), "far");
        QVERIFY(
            sameAttr(opNamed(edited(half, "simplify").top, "w").attr("value"), opNamed(model.top, "w").attr("value")));
        QCOMPARE(opNamed(edited(model, "compress uint8").top, "w").type, "Dequantize");
    }

    void valuesThatAlwaysMakeNaNAreWarnedOf()
    {
        const std::string norm = "const c [1.,1]; add n FusedBatchNormV3 --input image --input c --input c --input c "
                                 "--input v --attr is_training=false --attr U=float32";
        const Model image = modelFrom("image = Placeholder[shape=[1,1,1,2]]");
        VERIFY_CONTAINS(warningsOf(edited(image, "const v [1.,-2];" + norm)), "the variance of channel 1 is -2");
        QCOMPARE(warningsOf(edited(image, "const v [1.,0];" + norm)), "");
        VERIFY_CONTAINS(warningsOf(built("const v [4.,-1]; add r Rsqrt --input v")), "v:0 holds a negative number");
    }

    void aValueFollowsFromConstantsAndKnownSizes()
    {
        const Model model = edited(modelFrom("x = Placeholder[shape=[3,2]]; open = Placeholder[shape=[-1]]"),
                                   "add s Shape --input x; add y Square --input s; add z Size --input open");
        const Shapes shapes = shapesOf(model);
        const std::optional<Array> value = foldedValue(model.top, shapes, {model.top.find("y"), 0});
        QCOMPARE(value ? tensorLiteral(value->toProto(), 9).value_or("") : "", "[9,4]");
        QVERIFY(mayFold(model.top, shapes, model.top.find("y")));
        QVERIFY(!mayFold(model.top, shapes, model.top.find("z")));
    }
};
GRAFT_SUITE(SimplifyTest)
#include "simplify_test.moc"
