#include "model/base/text.h"
#include "model/ops/attr_parsing.h"
#include "tests/support/graphs.h"
#include "tests/support/suite.h"

using namespace graft;
using namespace graft::test;

class AttrParsingTest : public QObject {
    Q_OBJECT
private Q_SLOTS:

    void readsWhatIsWritten_data()
    {
        QTest::addColumn<QString>("type");
        // NOLINTBEGIN(modernize-raw-string-literal): moc misreads quotes in raw strings.
        QTest::newRow("\"a \\\"b\\\", \\xff\"") << "string";
        QTest::newRow("-9007199254740993") << "int";
        QTest::newRow("1e-05") << "float";
        QTest::newRow("false") << "bool";
        QTest::newRow("bfloat16") << "type";
        QTest::newRow("[?,3]") << "shape";
        QTest::newRow("unknown") << "shape";
        QTest::newRow("int64[2,1] [[1],[2]]") << "tensor";
        QTest::newRow("F{T=float32,g=G{k=[1,2]},s=\"}\"}") << "func";
        QTest::newRow("[\"a,b\",\"]\"]") << "list(string)";
        QTest::newRow("[1,2,2,1]") << "list(int)";
        QTest::newRow("[1,0.5]") << "list(float)";
        QTest::newRow("[int32,string]") << "list(type)";
        QTest::newRow("[[],[?,2],unknown]") << "list(shape)";
        // NOLINTEND(modernize-raw-string-literal)
    }

    void readsWhatIsWritten()
    {
        QFETCH(const QString, type);
        const std::string text = QTest::currentDataTag();
        QCOMPARE(toQt(attrText(parseAttr(text, type.toStdString()))), toQt(text));
        QCOMPARE(toQt(attrTypeOf(parseAttr(text, {}))), type);
    }

    void theTypeDecides()
    {
        QCOMPARE(parseAttr("SAME", "string").s(), "SAME");
        QCOMPARE(parseAttr("12", "string").s(), "12");
        QCOMPARE(parseAttr("[1, 2]", "shape").shape().dim_size(), 2);
        QCOMPARE(parseAttr("$T", "type").placeholder(), "T");
        QVERIFY(parseAttr("[]", "list(func)").has_list());
    }

    void namesTheFault()
    {
        VERIFY_CONTAINS(errorOf([] { return parseAttr("1.5", "int"); }), "not a whole number");
        VERIFY_CONTAINS(errorOf([] { return parseAttr("1,2", "list(int)"); }), "brackets");
        VERIFY_CONTAINS(errorOf([] { return parseAttr("[[1]", "list(shape)"); }), "do not match");
        VERIFY_CONTAINS(errorOf([] { return parseAttr("float32[9,9]", "tensor"); }), "lacks its elements");
        VERIFY_CONTAINS(errorOf([] { return parseAttr("1", "number"); }), "not an attr type");
        const std::string deep = QString("F{f=").repeated(100).toStdString() + std::string(100, '}');
        VERIFY_CONTAINS(errorOf([&] { return parseAttr(deep, "func"); }), "too deeply");
    }
};
GRAFT_SUITE(AttrParsingTest)
#include "attr_parsing_test.moc"
