#include "tests/support/suite.h"

#include <QFileInfo>

namespace graft::test {
namespace {
QMap<QString, SuiteFactory>& knownSuites()
{
    static QMap<QString, SuiteFactory> suites;
    return suites;
}
} // namespace

bool registerSuite(const char* sourceFile, SuiteFactory factory)
{
    knownSuites()[QFileInfo(sourceFile).baseName()] = std::move(factory);
    return true;
}

int runSuite(QStringList arguments)
{
    if (!knownSuites().contains(arguments.value(1))) {
        qCritical().noquote() << "Name a suite:" << knownSuites().keys().join(' ');
        return 2;
    }
    const std::unique_ptr<QObject> suite = knownSuites()[arguments.takeAt(1)]();
    return QTest::qExec(suite.get(), arguments);
}
} // namespace graft::test
