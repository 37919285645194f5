#include "app/command_line.h"
#include "app/windows/window_manager.h"
#include "model/base/text.h"
#include "model/formats/load.h"
#include "model/graph/ends.h"
#include "model/platform/files.h"
#include "model/state/variables.h"
#include "model/values/tensor_text.h"
#include "tests/support/suite.h"
#include "tests/support/window/driver.h"
#include "ui/canvas/canvas.h"

#include <QCryptographicHash>
#include <QDateTime>
#include <QDockWidget>

#include <filesystem>
#include <sstream>

using namespace graft;
using namespace graft::test;

namespace {
/// A copy of the fixtures of version 1, as they would be had they been written in this folder.
class VersionOneHome : public Folder {
public:
    VersionOneHome()
    {
        std::filesystem::copy(GRAFT_SOURCE_DIR "/tests/fixtures/version1", path().toStdString(),
                              std::filesystem::copy_options::recursive);
        const QByteArray written = "/home/user/models";
        const auto viewKey = [](const QByteArray& folder) {
            return QCryptographicHash::hash(folder + "/model.pb", QCryptographicHash::Sha1).toHex();
        };
        for (const char* name : {"settings.ini", "recovery/crashed/journal.jsonl"})
            write(name, QByteArray::fromStdString(readFile(filePath(name).toStdString()))
                            .replace(written, path().toUtf8())
                            .replace(viewKey(written), viewKey(path().toUtf8())));
        constexpr qint64 timeOfTheSave = 1798282821202;
        QFile model(filePath("model.pb"));
        if (!model.open(QIODevice::ReadWrite) ||
            !model.setFileTime(QDateTime::fromMSecsSinceEpoch(timeOfTheSave), QFile::FileModificationTime))
            throw std::runtime_error("cannot set the model's time");
    }
};

constexpr auto wiringAfterAllSteps = "x block/a=Neg(x) block/b=Relu(block/a) y=Tanh(block/b) gain scaled=Mul(y gain)";

QString storedAttrs(const Graph& graph)
{
    return toQt(attrText(opNamed(graph, "gain").attr("value")) + ' ' +
                attrText(opNamed(graph, "scaled").attr("_note")));
}

constexpr auto attrsAfterAllSteps = "float32[2] [1.5,-2] \"two words\"";
} // namespace

class StoredFormatsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:

    void recipeOfVersionOneRuns()
    {
        const VersionOneHome home;
        const auto at = [&](const char* name) { return home.filePath(name).toStdString(); };
        std::ostringstream out;
        QCOMPARE(runCommandLine({"edit", at("recipe/model.pb"), "-o", at("out.pb"), "-f", at("recipe/recipe.txt")},
                                {out, out}),
                 0);
        const Model saved = loadModel(at("out.pb"));
        QCOMPARE(wiringOf(saved.top), wiringAfterAllSteps);
        QCOMPARE(storedAttrs(saved.top), attrsAfterAllSteps);
    }

    void journalOfVersionOneReplaysWithItsHistory()
    {
        const VersionOneHome home;
        WindowManager manager({home.filePath("settings.ini"), home.filePath("recovery")});
        manager.start({});
        const Driver user(*manager.windows()[0]);
        user.pushButton("Restore");
        QCOMPARE(wiringOf(user.graph()), wiringAfterAllSteps);
        QCOMPARE(storedAttrs(user.graph()), attrsAfterAllSteps);
        QVERIFY(user.window().isWindowModified());

        user.press("Ctrl+Shift+Z");
        QCOMPARE(namesOf(user.graph()), "undone block/a block/b y gain scaled");
        for (int undos = 0; undos < 3; ++undos)
            user.press("Ctrl+Z");
        QCOMPARE(namesOf(user.graph()), "x s/a s/b y gain scaled");
        QVERIFY(!user.window().isWindowModified());
        for (int undos = 0; undos < 2; ++undos)
            user.press("Ctrl+Z");
        QCOMPARE(namesOf(user.graph()), "x s/a s/b y");
    }

    void journalOfASavedModelReplaysFromItsBase()
    {
        const Folder home;
        std::filesystem::copy(GRAFT_SOURCE_DIR "/tests/fixtures/version1-saved-model", home.path().toStdString(),
                              std::filesystem::copy_options::recursive);
        const std::string journal = "recovery/crashed/journal.jsonl";
        home.write(toQt(journal), QByteArray::fromStdString(readFile(home.filePath(toQt(journal)).toStdString()))
                                      .replace("/home/user/models", home.path().toUtf8()));
        const std::map<QString, qint64> timesOfTheBase{{"saved_model.pb", 1798616080986},
                                                       {"variables/variables.index", 1798616072797},
                                                       {"variables/variables.data-00000-of-00001", 1798616072786}};
        for (const auto& [name, time] : timesOfTheBase) {
            QFile file(home.filePath("recovery/crashed/base.files/" + name));
            QVERIFY(file.open(QIODevice::ReadWrite) &&
                    file.setFileTime(QDateTime::fromMSecsSinceEpoch(time), QFile::FileModificationTime));
        }
        WindowManager manager({home.filePath("settings.ini"), home.filePath("recovery")});
        manager.start({});
        const Driver user(*manager.windows()[0]);
        user.pushButton("Restore");
        Document& document = user.workspace().document;
        QCOMPARE(document.history().index(), 4);
        user.press("Ctrl+Shift+Z");
        const Model model = *document.snapshot();
        QCOMPARE(endsOf(model).outputs.at(0).key, "out");
        QCOMPARE(tensorSummary(readVariable(model, model.top.find("gain"))), "float32[2] [4,5]");
        const std::set<std::string> types = reachOf(model, model.top).opTypes;
        QVERIFY(types.contains("Relu6") && types.contains("Neg") && !types.contains("Relu"));
    }

    void settingsOfVersionOneComeBack()
    {
        const VersionOneHome home;
        const Settings settings(home.filePath("settings.ini"));
        QCOMPARE(settings.appearance(), Appearance::Dark);
        QCOMPARE(settings.recentFiles(), QStringList{home.filePath("model.pb")});

        WindowManager manager({home.filePath("settings.ini"), home.filePath("no-recovery")});
        manager.start({home.filePath("model.pb")});
        const Driver user(*manager.windows()[0]);
        QCOMPARE(user.workspace().picture.options().flow, Flow::Right);
        QVERIFY(user.workspace().picture.expansion()->openByDefault);
        QCOMPARE(user.highlighted(), "y scaled");
        QCOMPARE(user.window().canvas().camera().viewport().zoom, 0.7935779816513762);
    }

    void panelsOfVersionOneComeBackInAMaximisedWindowThatIsShownLate()
    {
        const VersionOneHome home;
        MainWindow window;
        Settings(home.filePath("settings.ini")).restoreLayout(window);
        window.setWindowState(Qt::WindowMaximized);
        window.workspace().document.open(home.filePath("model.pb").toStdString());
        QTRY_VERIFY(window.workspace().document.isOpen());
        window.show();
        Driver(window).settle();
        auto* walk = window.findChild<QDockWidget*>("Walk");
        QCOMPARE(window.tabifiedDockWidgets(walk).size(), 3);
        QVERIFY(walk->widget());
    }
};

GRAFT_SUITE(StoredFormatsTest)
#include "stored_formats_test.moc"
