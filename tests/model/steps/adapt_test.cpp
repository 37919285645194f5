#include "model/base/text.h"
#include "model/check/target_check.h"
#include "model/pattern/forms.h"
#include "model/targets/target_facts.h"
#include "tests/support/graphs.h"
#include "tests/support/suite.h"

using namespace graft;
using namespace graft::test;

namespace {
QString problemsFor(const Model& model, const char* target)
{
    return toQt(join(targetProblems(model, targetNamed(target)), "\n", [](const Problem& problem) {
        return cat(problem.message, problem.fix ? " [" + joinWords(problem.fix->steps.at(0)) + ']' : "");
    }));
}

QString typesOf(const Model& model)
{
    std::set<std::string> types;
    for (const OpId id : model.top.nodes())
        types.insert(model.top.op(id).type);
    return toQt(join(types, " "));
}
} // namespace

class AdaptTest : public QObject {
    Q_OBJECT

private Q_SLOTS:

    void everyRuleNamesRealOps()
    {
        const Model model;
        for (const Target& target : allTargets()) {
            QVERIFY(factsOf(target).ops.contains("Conv2D"));
            std::set<std::string> names;
            for (const Rule& rule : factsOf(target).rules) {
                QVERIFY2(names.insert(rule.name).second, rule.name.c_str());
                for (const Term& root : {rule.pattern.root, rule.expression.value_or(Term())})
                    for (const Term* term : termsOf(root))
                        for (const std::string& type : term->kind == Term::Kind::Op ? term->types : Words())
                            QVERIFY2(model.definition(type), type.c_str());
            }
        }
    }

    void aProblemHasItsReasonAndItsFix()
    {
        const Model model = modelFrom("x = Placeholder; e = Softsign(x); y = HomeMade(e)");
        QCOMPARE(problemsFor(model, "tfjs"),
                 "e is a Softsign, which TensorFlow.js lacks [adapt tfjs]\n"
                 "y is a HomeMade, which TensorFlow.js lacks (Graft knows no equivalent, so replace it or cut it off)");
        VERIFY_CONTAINS(refusalOf(model, "adapt tfjs"), "y is a HomeMade");
        QCOMPARE(typesOf(edited(model, "adapt tfjs --to e")), "Abs Add Const Placeholder RealDiv");
    }

    void anOpThatDoesNotFitItsDefinitionIsNotPutBetweenCasts()
    {
        const auto problemsOf = [](const std::string& statements) {
            return problemsFor(modelFrom("x = Placeholder[dtype=int8, shape=[2]]; " + statements), "tflite");
        };
        VERIFY_CONTAINS(problemsOf("y = Neg[T=int8](x)"), "[adapt tflite]");
        VERIFY_CONTAINS(problemsOf("y = Neg[T=int8](x, x)"), "Graft knows no equivalent");
    }

    void aCureIsCuredInTurn()
    {
        const Model model = edited(modelFrom("x = Placeholder; y = Rsqrt(x)"), "adapt opencv");
        QCOMPARE(typesOf(model), "Add Const Mul Placeholder RealDiv Sqrt Tanh");
        QCOMPARE(problemsFor(model, "opencv"), "");
    }

    void adaptingIsOneStepToUndo()
    {
        const Model model = modelFrom("x = Placeholder; i = Identity(x); y = Erfc(i)");
        const std::vector<StepOutcome> outcomes = outcomesOf(model, "adapt onnx");
        Model undone = withOutcomes(model, outcomes);
        QVERIFY(bytesOf(undone) != bytesOf(model));
        applyPatch(undone, outcomes.at(0).patch, Direction::Backward);
        QCOMPARE(bytesOf(undone), bytesOf(model));
    }

    void onlyTensorFlow1MindsAnAttrThatDoesNotMatter()
    {
        const Model model = modelFrom("x = Placeholder; y = MatMul[grad_a=true](x, x)");
        QCOMPARE(problemsFor(model, "tensorflow-2.8"), "");
        VERIFY_CONTAINS(problemsFor(model, "tensorflow-1.14"),
                        "y has the attr grad_a, which MatMul lacks in TensorFlow 1.14");
        QVERIFY(!opNamed(edited(model, "adapt tensorflow-1.14").top, "y").attrs.contains("grad_a"));
    }

    void setBatchChangesOnlyTheSizeThatIsTheBatch()
    {
        const Model model = edited(modelFrom("x = Placeholder[shape=[2,4]]"),
                                   "const sizes [2,2,2]; add y Reshape --input x --input sizes");
        const auto sizesAfter = [&](const char* step) {
            return toQt(attrText(opNamed(edited(model, step).top, "sizes").attr("value")));
        };
        QCOMPARE(sizesAfter("set-batch 5"), "int32[3] [5,2,2]");
        QCOMPARE(sizesAfter("set-batch ?"), "int32[3] [-1,2,2]");
        VERIFY_CONTAINS(refusalOf(model, "set-batch 0"), "a number from 1");
    }

    void setBatchRefusesRowsThatDiffer()
    {
        const Model model = edited(modelFrom("x = Placeholder[shape=[2,1]]"),
                                   "const rows [[1.0],[2.0]]; add y Add --input x --input rows");
        VERIFY_CONTAINS(refusalOf(model, "set-batch 3"), "rows, which y reads, has a different row for each example");
    }
};

GRAFT_SUITE(AdaptTest)
#include "adapt_test.moc"
