#include "app/command_line.h"
#include "model/base/text.h"
#include "model/platform/files.h"
#include "tests/support/suite.h"
#include "tests/support/window/driver.h"

#include <QProcess>
#include <QScopeGuard>

#include <clocale>
#include <sstream>

using namespace graft;
using namespace graft::test;

class CommandLineTest : public QObject {
    Q_OBJECT

private Q_SLOTS:

    void command_data()
    {
        QTest::addColumn<QString>("line");
        QTest::addColumn<int>("status");
        QTest::addColumn<QString>("printed");
        QTest::newRow("version") << "--version" << 0 << "graft 0.";
        QTest::newRow("help") << "render --help" << 0 << "--expand";
        QTest::newRow("misspelt command") << "wolk m.pb" << 2 << "did you mean walk";
        QTest::newRow("info") << "info m.pb --json" << 0 << "\"nodes\": 4";
        QTest::newRow("select") << "select m.pb ^s/ --type Relu" << 0 << "s/b\n";
        QTest::newRow("walk") << "walk m.pb --to y --stop s/a" << 0 << "s/b\ny\n";
        QTest::newRow("unknown name") << "walk m.pb --to s/bb" << 1 << "did you mean s/b";
        QTest::newRow("depends") << "depends m.pb s/b y" << 0 << "s/b";
        QTest::newRow("does not depend") << "depends m.pb y x" << 1 << "";
        QTest::newRow("missing file") << "info gone.pb" << 2 << "gone.pb";
        QTest::newRow("edit") << "edit m.pb -o out.pbtxt -e 'cut s/a --name fed'" << 0 << "s/a:0 -> fed:0";
        QTest::newRow("control characters") << "edit m.pb -o out.pb -e 'delete \x1b[31m'" << 1 << R"(\x1b[31m)";
        QTest::newRow("refused step") << "edit m.pb -o out.pb -e 'delete s/a'" << 1 << "s/b";
        QTest::newRow("render") << "render m.pb -o out.png --expand s --from s/a --only --right --dark" << 0 << "";
        QTest::newRow("unknown scope") << "render m.pb -o out.svg --expand t" << 1 << "no scope named t";
        QTest::newRow("unknown picture format") << "render m.pb -o out.gif" << 2 << ".svg";
        QTest::newRow("unwritable picture") << "render m.pb -o no/out.pdf" << 2 << "no/out.pdf";
    }

    void command()
    {
        QFETCH(const QString, line);
        QFETCH(const int, status);
        QFETCH(const QString, printed);
        const Folder folder;
        folder.writeGraph("m.pb", "x = Placeholder; s/a = Neg(x); s/b = Relu(s/a); y = Tanh(s/b)");
        QDir::setCurrent(folder.path());
        std::ostringstream out;
        QCOMPARE(runCommandLine(splitWords(line.toStdString()), {out, out}), status);
        VERIFY_CONTAINS(toQt(out.str()), printed);
        QCOMPARE(QDir().entryList({"out.*"}).size(), status == 0 && line.contains(" -o ") ? 1 : 0);
    }

    void anUnexpectedExceptionEndsWithAMessage()
    {
        const Folder folder;

        struct FaultyBuffer : std::streambuf {
            int_type overflow(int_type /*letter*/) override { throw std::out_of_range("a fault"); }
        } buffer;

        std::ostream out(&buffer);
        out.exceptions(std::ios::badbit);
        std::ostringstream err;
        QCOMPARE(runCommandLine({"info", folder.writeGraph("m.pb", "x = Placeholder").toStdString()}, {out, err}), 2);
        VERIFY_CONTAINS(toQt(err.str()), "this is a fault in Graft: a fault");
    }

    void decimalCommaChangesNoResult()
    {
        const Folder folder;
        QDir::setCurrent(folder.path());
        folder.write("m.pbtxt",
                     "node { name: 'x' op: 'Placeholder' attr { key: 'dtype' value { type: DT_FLOAT } } }"
                     "node { name: 'y' op: 'LeakyRelu' input: 'x' attr { key: 'alpha' value { f: 0.25 } } }");
        const auto results = [] {
            std::ostringstream out;
            for (const char* line : {"edit m.pbtxt -o out.pbtxt -e 'const k [0.5,1e-3]' -e 'const h 2.5'",
                                     "value out.pbtxt k", "info out.pbtxt --nodes", "render out.pbtxt -o out.svg"})
                out << runCommandLine(splitWords(line), {out, out});
            return toQt(out.str() + readFile("out.pbtxt") + readFile("out.svg"));
        };
        const QString plain = results();
        QVERIFY(plain.contains("alpha=0.25"));
        QCOMPARE(QProcess::execute("localedef", {"-i", "de_DE", "-f", "ISO-8859-1", folder.filePath("comma")}), 0);
        qputenv("LOCPATH", folder.path().toUtf8());
        const auto restore = qScopeGuard([] {
            std::setlocale(LC_NUMERIC, "C");
            QLocale::setDefault(QLocale::system());
            qunsetenv("LOCPATH");
        });
        QVERIFY(std::setlocale(LC_NUMERIC, "comma"));
        QLocale::setDefault(QLocale::German);
        QCOMPARE(std::to_string(0.5), "0,500000");
        QCOMPARE(results(), plain);
    }
};

GRAFT_SUITE(CommandLineTest)
#include "command_line_test.moc"
