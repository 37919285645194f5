#include "model/base/text.h"
#include "model/diff/diff.h"
#include "model/diff/value_diff.h"
#include "model/values/tensor_text.h"
#include "tests/support/containers.h"
#include "tests/support/graphs.h"
#include "tests/support/shaped_graphs.h"
#include "tests/support/suite.h"

using namespace graft;
using namespace graft::test;

class DiffTest : public QObject {
    Q_OBJECT

    /// `+added -removed ~changed(details)`, with `.` for a minor change.
    static QString describe(const Model& a, const Model& b)
    {
        return toQt(join(diffModels(a, b).ops, " ", [](const OpDifference& op) {
            return cat(op.change == Change::Added     ? '+'
                       : op.change == Change::Removed ? '-'
                       : op.isMinor                   ? '.'
                                                      : '~',
                       op.function, op.function.empty() ? "" : "/", op.name,
                       op.details.empty() ? "" : cat('(', join(op.details, "; "), ')'));
        }));
    }

    static QString describeValues(const char* a, const char* b, std::optional<DType> type = {})
    {
        return toQt(valueDifference(parseTensor(a, type), parseTensor(b, type)).value_or("same"));
    }

    /// A model as tracing would write it, with names that end in the number.
    static Model traced(int number, const std::string& activation)
    {
        const std::string outer = cat("wrapper_", number);
        const std::string inner = cat("call_", number + 1);
        const std::string x = cat("x_", number);
        return modelFrom(
            "x = Placeholder;" + callStatement("y", outer, "x"),
            libraryText({functionText(cat(outer, '(', x, ") -> (y = c:output:0)"), callStatement("c", inner, x)),
                         functionText(inner + "(x) -> (y = act:activations:0)", cat("act = ", activation, "(x)")),
                         functionText(cat("unused_", number, "(x) -> (y = x)"), "")}));
    }

    /// A saver that reads the variables in that order.
    static Model saving(const Words& variables)
    {
        const std::string name = "__inference__traced_save_7";
        const std::string arguments =
            join(variables, ", ", [](const std::string& each) { return each + ": resource"; });
        std::string reads;
        for (int index = 0; const std::string& each : variables)
            reads += cat("read_", index++, " = ReadVariableOp(", each, ");");
        return modelFrom("v = VarHandleOp; w = VarHandleOp;" +
                             callStatement("save", name, join(variables, ", "),
                                           join(variables, " ", [](const std::string&) { return "DT_RESOURCE"; })),
                         libraryText({functionText(cat(name, '(', arguments, ") -> (y = read_0:value:0)"), reads)}));
    }

    static QString renames(const Model& a, const Model& b)
    {
        Words pairs;
        for (const OpDifference& op : diffModels(a, b).ops)
            if (op.change == Change::Removed && !op.otherName.empty())
                pairs.push_back(cat(op.name, '>', op.otherName));
        return toQt(join(pairs, " "));
    }

    const Model m_model = modelFrom("a = Placeholder; b = Const; y = MatMul(a, b, ^a, ^b)");

private Q_SLOTS:

    void comparesFiles_data()
    {
        QTest::addColumn<QString>("expected");
        QTest::newRow("y = MatMul(a:0, b, ^b, ^a)") << "";
        QTest::newRow("z = Neg(a)") << "-y +z";
        QTest::newRow("y = Mul(a, b, ^a, ^b)") << "~y(type: MatMul -> Mul)";
        QTest::newRow("y = MatMul(a, gone, ^a)") << "~y(input 1: b:0 -> gone:0; control inputs removed: b)";
        QTest::newRow("y = MatMul[T=int32](a, b, ^a, ^b)") << "~y(T: float32 -> int32)";
        QTest::newRow("y = MatMul[transpose_a=false](a, b, ^a, ^b)") << ".y(transpose_a: unset -> false (the default))";
        QTest::newRow("y = MatMul(a, b, ^a, ^b); y = NoOp") << "+y#2";
    }

    void comparesFiles()
    {
        QFETCH(const QString, expected);
        QCOMPARE(describe(m_model, modelFrom(cat(QTest::currentDataTag(), "; b = Const; a = Placeholder"))), expected);
    }

    void pairsOpsThatShareAName()
    {
        const Model twins = modelFrom("y = NoOp; y = Const");
        QVERIFY(diffModels(twins, twins).isEmpty());
        QVERIFY(diffModels(twins, modelFrom("y = NoOp; y = Const")).isEmpty());
    }

    void followsEdits()
    {
        QVERIFY(diffModels(m_model, m_model).isEmpty());
        QVERIFY(diffModels(m_model, edited(m_model, "rename a c; rename c a")).isEmpty());
        QCOMPARE(describe(m_model, edited(m_model, "set-value b 2")),
                 "~b(value: float32[] 0 -> float32[] 2, largest difference 2)");
        QCOMPARE(describe(m_model, edited(m_model, "rename a c")),
                 "-a +c ~y(input 0: a:0 -> c:0; control inputs removed: a; control inputs added: c)");
    }

    void looksIntoFunctions()
    {
        const auto withLibrary = [](const std::string& functions) {
            return modelFrom("", cat("library {", functions, '}'));
        };
        const Model a = withLibrary(functionText("f", "", "a") + functionText("old", "", "a"));
        const Model b = withLibrary(
            functionText("new", "", "a") +
            functionText("f", "node_def { name: 'r' op: 'Neg' input: 'a' } attr { key: '_noinline' value { b: true } }",
                         "r:y:0"));
        QCOMPARE(describe(a, b), "+f/r ~f/b#result(input 0: a:0 -> r:0)");
        const ModelDiff diff = diffModels(a, b);
        QCOMPARE(diff.addedFunctions, Words{"new"});
        QCOMPARE(diff.removedFunctions, Words{"old"});
        QCOMPARE(diff.notes, Words{"function f: attr _noinline added"});
    }

    void numbersOfTracingDoNotCount()
    {
        QVERIFY(diffModels(traced(10, "Relu"), traced(250, "Relu")).isEmpty());
        const ModelDiff diff = diffModels(traced(10, "Relu"), traced(250, "Elu"));
        QCOMPARE(describe(traced(10, "Relu"), traced(250, "Elu")), "~call_251/act(type: Relu -> Elu)");
        QCOMPARE(diff.ops[0].functionBefore, "call_11");
        QVERIFY(diff.addedFunctions.empty() && diff.removedFunctions.empty());
    }

    void callersDecideWhichFunctionIsWhich()
    {
        const auto calling = [](const char* called, const char* first, const char* second) {
            return modelFrom("x = Placeholder;" + callStatement("y", called, "x"),
                             libraryText({functionText(cat(first, "(x) -> (y = r:y:0)"), "r = Neg(x)"),
                                          functionText(cat(second, "(x) -> (y = r:y:0)"), "r = Abs(x)")}));
        };
        QVERIFY(diffModels(calling("f_1", "f_1", "f_2"), calling("f_2", "f_2", "f_1")).isEmpty());
        VERIFY_CONTAINS(describe(calling("f_1", "f_1", "f_2"), calling("f_2", "f_1", "f_2")), "Neg -> Abs");
        QCOMPARE(describe(calling("f", "f", "g"), calling("g", "f", "g")), "~y(f: f -> g)");
    }

    void swappedArgumentsCount()
    {
        const auto subtracting = [](const char* head) {
            return modelFrom("", libraryText({functionText(cat(head, " -> (y = r:z:0)"), "r = Sub(x_1, x_2)")}));
        };
        VERIFY_CONTAINS(describe(subtracting("f(x_1, x_2)"), subtracting("f(x_2, x_1)")), "~f/r(input 0");
    }

    void saversOrderDoesNotCount()
    {
        QVERIFY(diffModels(saving({"v", "w"}), saving({"w", "v"})).isEmpty());
        QCOMPARE(describe(saving({"v", "w"}), saving({"w"})), "~save(inputs removed: v:0)");
        QCOMPARE(diffModels(saving({"v", "w"}), saving({"w"})).notes,
                 Words{"function __inference__traced_save_7: variables and tables: 2 -> 1"});
    }

    void pairsRenamedOps()
    {
        const Model model =
            modelFrom("x = Placeholder; s/k = Const; s/j = Const; s/m = Mul(s/j, s/k); y = Add(x, s/m)");
        QCOMPARE(renames(model, edited(model, "rename s/ t/")), "s/k>t/k s/j>t/j s/m>t/m");
        QCOMPARE(renames(model, edited(model, "rename x input")), "x>input");
        QCOMPARE(renames(model, edited(model, "rename s/k c; set-value c 3")), "");
        QCOMPARE(renames(modelFrom("a = Const; y = Neg(a)"), modelFrom("b = Const; y = Abs(b)")), "a>b");
        QCOMPARE(renames(modelFrom("a = Const; y = Neg(a)"), modelFrom("b = Const; z = Abs(b)")), "");
    }

    void shiftedInputsTakeOneLine()
    {
        const std::string sources = "a = Const; b = Const; c = Const; d = Const; e = Const; f = Const;";
        QCOMPARE(describe(modelFrom(sources + "y = Custom(a, b, c, d, e)"),
                          modelFrom(sources + "y = Custom(f, a, b, c, d, e)")),
                 "~y(inputs added: f:0)");
    }

    void measuresWeights()
    {
        QCOMPARE(describeValues("[1,2,3,4,5,6,7,8,9.0]", "[1,2.5,3,4,5,6,7,nan,6]"),
                 "3 of 9 elements changed, largest difference 3, 1 to or from NaN");
        QCOMPARE(describeValues("[1,2]", "[[1,2]]"), "int32[2] [1,2] -> int32[1,2] [[1,2]]");
        VERIFY_CONTAINS(describeValues("9007199254740993", "9007199254740992", tf::DT_INT64), "largest difference 1");
        QCOMPARE(describeValues("nan", "nan"), "same");
    }

    void ignoresTheEncoding()
    {
        tf::TensorProto repeated = parseTensor("7");
        *repeated.mutable_tensor_shape() = shapeToProto(Dims{3});
        QVERIFY(!valueDifference(repeated, parseTensor("[7,7,7]")));
        *repeated.mutable_tensor_shape() = shapeToProto(Dims{2'000'000'000});
        tf::TensorProto other = repeated;
        other.add_int_val(9);
        QCOMPARE(toQt(*valueDifference(repeated, other)),
                 "1,999,999,999 of 2,000,000,000 elements changed, largest difference 2");
    }

    void canBeCancelled()
    {
        const std::stop_source source;
        source.request_stop();
        QVERIFY_THROWS_EXCEPTION(Cancelled, std::ignore = diffModels(m_model, m_model, {source.get_token()}));
    }
};

GRAFT_SUITE(DiffTest)
#include "diff_test.moc"
