#include "model/base/text.h"
#include "model/diff/diff.h"
#include "model/diff/value_diff.h"
#include "model/values/tensor_text.h"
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
