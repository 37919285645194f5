#pragma once
#include <QTest>

#include <functional>
#include <memory>

namespace graft::test {
using SuiteFactory = std::function<std::unique_ptr<QObject>()>;

/// Makes the suite known under its source file's name.
bool registerSuite(const char* sourceFile, SuiteFactory factory);

/// The body of a test program's main: runs the suite that the first argument names, and passes Qt Test the rest.
int runSuite(QStringList arguments);
} // namespace graft::test

#define GRAFT_SUITE(Class)                                                                                             \
    [[maybe_unused]] static const bool registered##Class =                                                             \
        graft::test::registerSuite(__FILE__, [] { return std::unique_ptr<QObject>(new (Class)); });
