#include "model/base/text.h"
#include "model/platform/files.h"
#include "tests/support/suite.h"

#include <QDirIterator>
#include <QRegularExpression>
#include <QTest>

using namespace graft;

namespace {
/// Every room, from the ground up. A file may include its own room and those before it.
QStringList roomsInOrder()
{
    const std::vector<std::pair<QString, QString>> parts{
        {"model", "base platform proto values ops graph walk eval shapes pattern checkpoint state onnx targets formats "
                  "check diff "
                  "edit steps run"},
        {"layout", "view scene engine worker"},
        {"ui", "painting document widgets canvas dialogs values walk signatures run history inspector outline problems "
               "actions window"},
        {"app", "commands windows"},
    };
    QStringList rooms;
    for (const auto& [part, names] : parts)
        for (const QString& name : names.split(' '))
            rooms += part + '/' + name;
    // The program's own files stand above all its rooms.
    return rooms << "app";
}

QString roomOf(const QString& path)
{
    return path.section('/', 0, path.count('/') > 1 ? 1 : 0);
}

/// By their paths from the project's root.
QStringList sourceFiles()
{
    const QDir root(GRAFT_SOURCE_DIR);
    QStringList paths;
    for (const char* part : {"model", "layout", "ui", "app"})
        for (QDirIterator entries(root.filePath(part), {"*.h", "*.cpp"}, QDir::Files, QDirIterator::Subdirectories);
             entries.hasNext();)
            paths += root.relativeFilePath(entries.next());
    return paths;
}

QStringList includesOf(const QString& path)
{
    static const QRegularExpression line("#include [\"<](.+)[\">]");
    QStringList headers;
    for (const QRegularExpressionMatch& match :
         line.globalMatch(toQt(readFile(GRAFT_SOURCE_DIR "/" + path.toStdString()))))
        headers += match.captured(1);
    return headers;
}
} // namespace

class RoomsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:

    void eachRoomIncludesOnlyThoseBelowIt()
    {
        const QStringList rooms = roomsInOrder();
        const QRegularExpression ofTheProject("^(model|layout|ui|app|tests)/");
        QSet<QString> inhabited;
        QStringList faults;
        for (const QString& path : sourceFiles()) {
            inhabited += roomOf(path);
            const QStringList allowed = rooms.first(rooms.indexOf(roomOf(path)) + 1);
            for (const QString& header : includesOf(path).filter(ofTheProject))
                if (!allowed.contains(roomOf(header)))
                    faults += path + " includes " + header;
        }
        QCOMPARE(faults.join('\n'), "");
        QCOMPARE(inhabited, QSet<QString>(rooms.begin(), rooms.end()));
    }

    void librariesStayInTheirRooms_data()
    {
        QTest::addColumn<QString>("headers");
        QTest::addColumn<QString>("files");
        QTest::newRow("Graphviz") << "^graphviz/" << "^layout/worker/";
        QTest::newRow("widgets") << "^Q(Gui|Widget|Application|Painter|Color|Font|Icon)" << "^(ui|app)/";
        QTest::newRow("pictures") << "^QImage" << "^(ui/|app/|model/run/pictures)";
        QTest::newRow("the operating system")
            << "^(sys/|linux/|(unistd|fcntl|spawn|poll|signal|dirent)\\.h|csignal)" << "^model/platform/";
    }

    void librariesStayInTheirRooms()
    {
        QFETCH(const QString, headers);
        QFETCH(const QString, files);
        QStringList users = sourceFiles();
        users.removeIf(
            [&](const QString& path) { return includesOf(path).filter(QRegularExpression(headers)).empty(); });
        QVERIFY(!users.empty());
        QCOMPARE(users, users.filter(QRegularExpression(files)));
    }

    void eachSourceFileHasItsOwnHeader()
    {
        QStringList headless = sourceFiles().filter(QRegularExpression("(?<!/main|/allocator)\\.cpp$"));
        headless.removeIf([](const QString& path) { return includesOf(path).value(0) == path.chopped(3) + 'h'; });
        QCOMPARE(headless.join(' '), "");
    }
};

GRAFT_SUITE(RoomsTest)
#include "rooms_test.moc"
