#include "tests/support/suite.h"
#include "ui/widgets/style.h"

#include <QApplication>

int main(int argc, char** argv)
{
    const QApplication application(argc, argv);
    graft::applyStyle(false);
    QApplication::setQuitOnLastWindowClosed(false);
    return graft::test::runSuite(QCoreApplication::arguments());
}
