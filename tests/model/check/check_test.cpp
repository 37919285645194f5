#include "model/base/text.h"
#include "model/check/check.h"
#include "model/ops/op_list_file.h"
#include "model/proto/messages.h"
#include "model/steps/step_table.h"
#include "tests/support/graphs.h"
#include "tests/support/suite.h"

using namespace graft;
using namespace graft::test;

class CheckTest : public QObject {
    Q_OBJECT
    static Model withBase(const QString& statements, const std::string& extra = {})
    {
        return modelFrom("x = Placeholder; i = Const[dtype=int32]; v = VariableV2[shape=[]];" +
                             statements.toStdString(),
                         unaryFunction("F", "Neg") + extra);
    }

    static QString describe(const Problems& problems)
    {
        return toQt(join(problems, "\n", [](const Problem& problem) {
            return cat(problem.severity == Severity::Error ? "error: " : "warning: ", problem.message);
        }));
    }

    static Model withFix(const Model& model, const Problem& problem)
    {
        std::vector<Step> steps;
        for (const Words& words : problem.fix.value().steps)
            steps.push_back({words});
        return withOutcomes(model, runSteps(allSteps(), model, steps));
    }

private Q_SLOTS:

    void findsOneProblem_data()
    {
        QTest::addColumn<QString>("expected");
        QTest::addColumn<bool>("fixable");
        const auto row = [](const char* statements, const char* expected, bool fixable) {
            QTest::newRow(statements) << expected << fixable;
        };
        row("-a+b = Neg(x)", "error: \"-a+b\" is not a legal name", true);
        row("x = Const", "error: two ops are named x", true);
        row("y = Neg(gone)", "error: y reads gone", true);
        row("y = Neg(x, ^gone)", "error: y waits for gone", true);
        row("y = Neg(x, ^x:0)", "has a port", true);
        row("y = Neg(x:1)", "has 1 output", false);
        row("y = Add(^i, x, x)", "error: y lists a control input before", true);
        row("y = Add(x, i)", "error: y needs float32 as input y", true);
        row("y = Assign(x, x)", "only a variable", false);
        row("y = Add(x)", "takes 2", false);
        row("y = AddN[N=2](x, x, x)", "takes 2", true);
        row("y = Neg[T={}](x)", "error: attr T of y is empty", true);
        row("y = Placeholder[dtype=float32_ref]", "ref dtype", false);
        row("y = MatMul[transpose_a=yes](x, x)", "must be of type bool", true);
        row("y = BiasAdd[data_format=WHCN](x, x)", "not among", true);
        row("y = Unpack[num=99999999999](x)", "more outputs than", false);
        row("y = AddN[N=0]", "must be at least 1", false);
        row("y = Enter(x); e = Exit(y); z = Neg(e)", "error: attr frame_name of y is missing", false);
        row("y = Neg[extra=1](x)", "warning: y has the attr extra", true);
        row("y = Custom(x); z = Neg(y:3)", "warning: y is of the unknown type", false);
        row("y = __inference_f_1(x)", "error: y calls the function", false);
        row("y = TopK[k=1](x)", "error: y is a TopK", false);
        row("y = Neg[_class={list {s: 'loc:@gone' s: 'loc:@x'}}](x)", "error: y is colocated with gone", true);
        row("y = Const[value={tensor {dtype: DT_FLOAT tensor_content: 'abc'}}]", "warning: y fails if it is run",
            false);
        row("y = PartitionedCall[Tin={list {}}, Tout={list {}}, f={func {name: 'G'}}]", "function G", false);
        row("y = PartitionedCall[Tin={list {type: 3}}, Tout={list {type: 1}}, f={func {name: 'F'}}](i)",
            "error: y has Tin=[int32]", false);
        row("a = Neg(b); b = Neg(x, ^a)", "error: a would wait for itself", false);
        row("e = Enter[frame_name=w, is_constant=true](x); y = Add(e, x)", "error: y would mix loop frames", false);
        row("e = Enter[frame_name=w](x); y = Neg(e)", "warning: e gives its value to the first iteration", true);
        row("e = Enter[frame_name=w](x); m = Merge(e, n); n = NextIteration(m)", "warning: n depends on no Switch",
            false);
    }

    void findsOneProblem()
    {
        QFETCH(const QString, expected);
        QFETCH(const bool, fixable);
        const Model model = withBase(QTest::currentDataTag());
        const Problems problems = checkModel(model);
        QVERIFY2(!problems.empty() && (problems.size() == 1 || !fixable), qPrintable(describe(problems)));
        VERIFY_CONTAINS(describe({problems[0]}), expected);
        QCOMPARE(problems[0].fix.has_value(), fixable);
        if (fixable)
            QCOMPARE(describe(checkModel(withFix(model, problems[0]))), "");
    }

    void aSoundGraphHasNoProblem()
    {
        QCOMPARE(
            describe(checkModel(withBase("a = Assign(v, x); b = F(a, ^x, ^x); n = Size(b); m = Add[T=int32](n, i);" +
                                         toQt(loopStatements("w", "x", "b"))))),
            "");
    }

    void readsDevicesAsTensorFlowDoes()
    {
        const auto isSound = [](const char* device) {
            tf::GraphDef graph = graphDefFrom("x = Const");
            graph.mutable_node(0)->set_device(device);
            return checkModel(modelOf(graph)).empty();
        };
        for (const char* device : {"/job:ps/replica:0/task:1/device:GPU:0", "/cpu:0", "CPU:0", "/device:TPU:*", "/"})
            QVERIFY2(isSound(device), device);
        for (const char* device : {"1", "/gpu:a", "/job", "/device:GPU:0:1"})
            QVERIFY2(!isSound(device), device);
    }

    void aBrokenFunctionIsAnErrorOnlyIfCalled()
    {
        const std::string broken = unaryFunction("G", "Add");
        VERIFY_CONTAINS(describe(checkModel(withBase("", broken))), "warning: r has 1 data input");
        const Problems problems = checkModel(withBase("y = G(x)", broken));
        VERIFY_CONTAINS(describe(problems), "error: r has 1 data input");
        QCOMPARE(problems[0].function, "G");
    }

    void aFixRunsInItsFunction()
    {
        const Model model = edited(withBase("y = F(x)"), "set-attr r extra=1 --function F");
        QCOMPARE(describe(checkModel(withFix(model, checkModel(model).at(0)))), "");
    }

    void checksTheFileAsAWhole()
    {
        VERIFY_CONTAINS(describe(checkModel(withBase("", "versions { min_consumer: 99999 }"))), "reader of version");
        VERIFY_CONTAINS(describe(checkModel(withBase("", unaryFunction("F", "Abs")))), "two different functions");
        QCOMPARE(describe(checkModel(withBase("", unaryFunction("F", "Neg")))), "");
        VERIFY_CONTAINS(describe(checkModel(withBase("", unaryFunction("Relu", "Abs")))), "named like an op");
        VERIFY_CONTAINS(
            describe(checkModel(withBase("", "library { gradient { function_name: 'F' gradient_func: 'G' } }"))),
            "function G");
    }

    void checksAgainstAnotherRuntime()
    {
        const Model old = withBase("y = MatMul(x, x); c = Custom(x); f = F(x)");
        tf::OpList runtime = strippedOpList(old);
        for (tf::OpDef& definition : *runtime.mutable_op())
            if (definition.name() == "MatMul")
                definition.mutable_attr()->RemoveLast();
        QCOMPARE(describe(checkAgainst(old, runtime)), "");
        VERIFY_CONTAINS(describe(checkAgainst(edited(old, "add e Erf --input x"), runtime)),
                        "error: e is of the type Erf");

        const Model full = edited(old, "add-defaults");
        const Problems problems = checkAgainst(full, runtime);
        VERIFY_CONTAINS(describe(problems), "error: y has the attr grad_b");
        QCOMPARE(describe(checkAgainst(withFix(full, problems[0]), runtime)), "");
    }

    void readsOpLists()
    {
        const tf::OpList list = strippedOpList(withBase(""));
        QCOMPARE(parseOpList(printBinary(list), "ops").op_size(), 3);
        QCOMPARE(parseOpList("\xef\xbb\xbf" + printText(list), "ops").op_size(), 3);
        VERIFY_CONTAINS(errorOf([] { return parseOpList("node { name: 'x' }", "ops"); }), "ops as an OpList: line 1");
        VERIFY_CONTAINS(errorOf([] { return parseOpList("", "ops"); }), "lists no ops");
        VERIFY_CONTAINS(errorOf([] { return parseOpList(bytesOf(withBase("")).toStdString(), "ops"); }),
                        "something else");
    }
};
GRAFT_SUITE(CheckTest)
#include "check_test.moc"
