#include "model/base/text.h"
#include "model/platform/files.h"
#include "model/proto/messages.h"
#include "model/state/weights.h"
#include "model/values/npy.h"
#include "model/values/npy_writer.h"
#include "model/values/statistics.h"
#include "model/values/tensor_text.h"
#include "tests/support/graphs.h"
#include "tests/support/shaped_graphs.h"
#include "tests/support/suite.h"

#include <QTemporaryDir>

using namespace graft;
using namespace graft::test;

class ValuesTest : public QObject {
    Q_OBJECT

    /// From `FLOAT [2] float_val: 1`.
    static tf::TensorProto tensorFrom(const QString& text)
    {
        tf::TensorProto tensor;
        if (const auto error = parseText(
                cat("dtype: DT_", text.section(' ', 0, 0).toStdString(), ' ', text.section(' ', 2).toStdString()),
                tensor))
            throw std::invalid_argument(error->message());
        *tensor.mutable_tensor_shape() = shapeToProto(parseShape(text.section(' ', 1, 1).toStdString()));
        return tensor;
    }

    static QString summaryOf(const tf::TensorProto& tensor) { return toQt(tensorSummary(tensor)); }

    static std::string npyBytes(const std::string& header, const std::string& data)
    {
        return cat("\x93NUMPY\1", '\0', static_cast<char>(header.size()), '\0', header, data);
    }

    QTemporaryDir m_folder;

private Q_SLOTS:

    void readsEncodings_data()
    {
        QTest::addColumn<QString>("literal");
        QTest::addColumn<QString>("npyType");
        QTest::newRow("FLOAT [4] float_val: [0.1, -0.0, -inf, nan]") << "[0.1,-0,-inf,nan]" << "float32";
        QTest::newRow("FLOAT [3]") << "[0,0,0]" << "float32";
        QTest::newRow("DOUBLE [] double_val: 1e300") << "1e+300" << "float64";
        QTest::newRow("INT32 [2,2] int_val: [1, 2]") << "[[1,2],[2,2]]" << "int32";
        QTest::newRow("INT32 [0]") << "[]" << "int32";
        QTest::newRow("INT64 [1] int64_val: -9007199254740993") << "[-9007199254740993]" << "int64";
        QTest::newRow("UINT64 [] uint64_val: 18446744073709551615") << "18446744073709551615" << "uint64";
        QTest::newRow("UINT8 [1] int_val: [300, 1]") << "[44]" << "uint8";
        QTest::newRow(R"(QINT8 [2] tensor_content: '\377\001' int_val: 9)") << "[-1,1]" << "int8";
        QTest::newRow(R"(INT4 [2] tensor_content: '\017\007')") << "[-1,7]" << "int8";
        QTest::newRow("BOOL [2] bool_val: [true, false]") << "[true,false]" << "bool";
        QTest::newRow("HALF [2] half_val: [15360, 49152]") << "[1,-2]" << "float16";
        QTest::newRow("BFLOAT16 [2] half_val: [16256, 49152]") << "[1,-2]" << "float32";
        QTest::newRow(R"(FLOAT8_E4M3FN [2] float8_val: '\070\300')") << "[1,-2]" << "float32";
        QTest::newRow("COMPLEX64 [2] scomplex_val: [1, -2]") << "[1-2j,1-2j]" << "complex64";
        QTest::newRow("STRING [3] string_val: ['', 'abc']") << R"(["","abc","abc"])" << "string";
        QTest::newRow(R"(STRING [2] tensor_content: '\001\002a\377c')") << R"(["a","\xffc"])" << "string";
    }

    /// The value also survives being typed in again, and a trip through a .npy file.
    void readsEncodings()
    {
        QFETCH(const QString, literal);
        QFETCH(const QString, npyType);
        const tf::TensorProto tensor = tensorFrom(QTest::currentDataTag());
        QCOMPARE(toQt(*tensorLiteral(tensor, 8)), literal);
        QCOMPARE(summaryOf(parseTensor(literal.toStdString(), tensor.dtype())), summaryOf(tensor));
        const std::string path = m_folder.filePath("value.npy").toStdString();
        writeNpy(path, Elements(tensor));
        const tf::TensorProto read = parseNpy(readFile(path));
        QCOMPARE(toQt(*tensorLiteral(read, 8)), literal);
        QCOMPARE(toQt(dtypeName(read.dtype())), npyType);
    }

    void refusesDamagedValues_data()
    {
        QTest::addColumn<QString>("cause");
        QTest::newRow("FLOAT [?]") << "not that of a stored value";
        QTest::newRow("FLOAT [4294967296,4294967296]") << "not that of a stored value";
        QTest::newRow("FLOAT [1000000,1000000] float_val: 1") << "2,147,483,647";
        QTest::newRow("FLOAT [2] tensor_content: 'abcd'") << "4 bytes";
        QTest::newRow(R"(STRING [2] tensor_content: '\011\011a')") << "lengths";
        QTest::newRow("VARIANT []") << "variant";
    }

    void refusesDamagedValues()
    {
        QFETCH(const QString, cause);
        VERIFY_CONTAINS(errorOf([] { return Elements(tensorFrom(QTest::currentDataTag())).size(); }), cause);
    }

    void literalsChooseTheirDtype()
    {
        QCOMPARE(summaryOf(parseTensor("True")), "bool[] true");
        QCOMPARE(summaryOf(parseTensor("[[1, 2], [3, 4]]")), "int32[2,2] [[1,2],[3,4]]");
        QCOMPARE(summaryOf(parseTensor("[1, 0.5]")), "float32[2] [1,0.5]");
        QCOMPARE(summaryOf(parseTensor("['1', b]")), R"(string[2] ["1","b"])");
    }

    void refusesMalformedLiterals()
    {
        for (const char* text : {"[[1],[2,3]]", "[1,[2]]", "[1,2", "[1]2", "[1,,2]", "['a]", "3000000000"})
            QVERIFY2(!errorOf([&] { return parseTensor(text); }).isEmpty(), text);
        VERIFY_CONTAINS(errorOf([] { return parseTensor("256", tf::DT_UINT8); }), "uint8");
    }

    void readsOtherNpyLayouts()
    {
        const std::string data("\0\1\0\2\0\3\0\4\0\5\0\6", 12);
        QCOMPARE(summaryOf(parseNpy(npyBytes("{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3), }", data))),
                 "int16[2,3] [[1,3,5],[2,4,6]]");
        VERIFY_CONTAINS(errorOf([&] { return parseNpy(npyBytes("{'descr': '<i2', 'shape': (7,), }", data)); }), "[7]");
        VERIFY_CONTAINS(errorOf([&] { return parseNpy(npyBytes("{'descr': '|O', 'shape': (1,), }", data)); }),
                        "objects");
    }

    void refusesToPadStringsWithoutEnd()
    {
        const tf::TensorProto tensor = tensorFrom("STRING [2000000000] string_val: 'a string of some length'");
        const QString path = m_folder.filePath("strings.npy");
        VERIFY_CONTAINS(errorOf([&] { writeNpy(path.toStdString(), Elements(tensor)); }), "padded");
        QVERIFY(!QFile::exists(path));
    }

    void statisticsLeaveOutWhatIsNotFinite()
    {
        const tf::TensorProto tensor = parseTensor("[0, 2, nan, 2, inf, 4, -inf]");
        const Statistics found = statisticsOf(Elements(tensor), 4);
        QCOMPARE(std::tuple(found.count, found.zeros, found.nans, found.infinities), std::tuple(7, 1, 1, 2));
        QCOMPARE(std::tuple(found.min, found.max, found.mean), std::tuple(0.0, 4.0, 2.0));
        QCOMPARE(found.deviation, std::sqrt(2.0));
        QCOMPARE(found.histogram, (std::vector<std::int64_t>{1, 0, 2, 1}));
    }

    void statisticsCountARepeatWithoutExpandingIt()
    {
        const tf::TensorProto tensor = tensorFrom("FLOAT [2000000000] float_val: [2e9, 0]");
        const Elements elements(tensor);
        const Statistics found = statisticsOf(elements, 2);
        QCOMPARE(elements.text(1'999'999'999), "0");
        QCOMPARE(found.zeros, 1'999'999'999);
        QVERIFY(std::abs(found.mean - 1) < 1e-6);
        QCOMPARE(found.histogram, (std::vector<std::int64_t>{1'999'999'999, 1}));
    }

    void statisticsCopeWithExtremes()
    {
        const auto of = [](const char* literal, DType type) {
            return statisticsOf(Elements(parseTensor(literal, type)));
        };
        QCOMPARE(of("[-1.5e308, 1.5e308]", tf::DT_DOUBLE).deviation, 1.5e308);
        QCOMPARE(of("[1e-300, 3e-300]", tf::DT_DOUBLE).deviation * 1e300, 1.0);
        QCOMPARE(of("[1000000001, 1000000003]", tf::DT_INT64).deviation, 1.0);
        QCOMPARE(of("[3+4j]", tf::DT_COMPLEX64).max, 5.0);
        QCOMPARE(of("[a, bcd]", tf::DT_STRING).mean, 2.0);
        QVERIFY(of("[nan]", tf::DT_FLOAT).histogram.empty());
        QVERIFY(std::isnan(of("[]", tf::DT_FLOAT).mean));
    }

    void findsNanAndInfInFunctionsToo()
    {
        const std::string function =
            functionText("f",
                         "node_def { name: 'k' op: 'Const' attr { key: 'dtype' value { type: DT_HALF } } "
                         "attr { key: 'value' value { tensor { dtype: DT_HALF half_val: 31744 } } } }",
                         "a");
        const Model model =
            edited(modelFrom("fine = Const; v = VariableV2", cat("library {", function, '}')), "const bad [nan,1,nan]");
        const NonFiniteSearch search = findNonFinite(model);
        const auto describe = [&](const NonFinite& each) {
            return cat(each.function, '/', model.graph(each.function).op(each.op).name, ' ', each.nans, ' ',
                       each.infinities);
        };
        QCOMPARE(toQt(join(search.found, ", ", describe)), "/bad 2 0, f/k 0 1");
        QCOMPARE(search.unread.size(), 1);
    }

    void aConstantsValueIsShared()
    {
        const Model model = modelFrom("k = Const; y = Neg(k)");
        QCOMPARE(valueOf(model, {}, 0).get(), &model.top.op(0).attr("value").tensor());
        VERIFY_CONTAINS(errorOf([&] { return valueOf(model, {}, 1); }), "Neg");
    }
};

GRAFT_SUITE(ValuesTest)
#include "values_test.moc"
