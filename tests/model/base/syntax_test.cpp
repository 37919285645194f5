#include "model/base/syntax.h"
#include "tests/support/suite.h"

#include <QTest>

using namespace graft;

class SyntaxTest : public QObject {
    Q_OBJECT

private Q_SLOTS:

    void aMisspeltParameterIsAnError()
    {
        const Arguments arguments = parseArguments({.parameters = {{"--name", Arity::Optional, ""}}}, {});
        QCOMPARE(arguments.one("--name"), "");
        QVERIFY_THROWS_EXCEPTION(std::logic_error, std::ignore = arguments.one("--nmae"));
        QVERIFY_THROWS_EXCEPTION(std::logic_error, std::ignore = arguments.all("--nmae"));
    }
};

GRAFT_SUITE(SyntaxTest)
#include "syntax_test.moc"
