#include "model/base/text.h"
#include "model/platform/archive.h"
#include "model/platform/files.h"
#include "model/proto/containers.pb.h"
#include "model/state/variables.h"
#include "tests/app/windows/program_run.h"
#include "tests/support/containers.h"
#include "tests/support/model_bytes.h"
#include "tests/support/suite.h"

#include <QAction>
#include <QDateTime>
#include <QFileDialog>
#include <QPushButton>

using namespace graft;
using namespace graft::test;

namespace {
constexpr auto threeOps = "x = Placeholder; a = Neg(x); y = Relu(a)";

void setAge(const QString& path, int seconds)
{
    QFile file(path);
    if (!file.open(QIODevice::ReadWrite) ||
        !file.setFileTime(QDateTime::currentDateTime().addSecs(-seconds), QFile::FileModificationTime))
        throw std::runtime_error("cannot set the file's time");
}

void exportWeight(const Folder& home, const QString& name, float weight)
{
    QDir(home.path()).mkpath(name + "/variables");
    writeCheckpoint(home.filePath(name + "/variables/variables").toStdString(), {{"w", {weight}}});
    // Two exports within one tick of the clock would look the same.
    setAge(home.filePath(name + "/variables/variables.index"), static_cast<int>(weight) * 100);
}

/// A SavedModel that multiplies by the variable `w`, and has one asset.
QString exportWeighted(const Folder& home, const QString& name, float weight)
{
    const auto strings = [](const char* op, const char* shape, const char* value) {
        return cat(op, " = Const[dtype=string, value={tensor {dtype: DT_STRING tensor_shape {", shape,
                   "} string_val: '", value, "'}}];");
    };
    tf::SavedModel saved;
    std::ignore = saved.add_meta_graphs()->ParseFromString(metaGraphBytes(
        cat("x = Placeholder; w = VariableV2[shape=[1]]; y = Mul(x, w);", strings("file", "", "model"),
            strings("keys", "dim {size: 1}", "w"), strings("slices", "dim {size: 1}", ""),
            "stored = RestoreV2[dtypes={list {type: DT_FLOAT}}](file, keys, slices); restore = Assign(w, stored);"
            "save = SaveV2[dtypes={list {type: DT_FLOAT}}](file, keys, slices, w);"
            "done = Identity[T=string](file, ^save)"),
        cat("meta_info_def { tags: 'serve' } saver_def { filename_tensor_name: 'file:0' save_tensor_name: 'done:0' "
            "restore_op_name: 'restore' version: V2 }",
            signatureText("serving_default", "x:0", "y:0"))));
    exportWeight(home, name, weight);
    QDir(home.path()).mkpath(name + "/assets");
    home.write(name + "/assets/words", QByteArray::number(weight));
    home.write(name + "/saved_model.pb", QByteArray::fromStdString(saved.SerializeAsString()));
    return home.filePath(name);
}

float weightOf(const Model& model)
{
    const tf::TensorProto value = readVariable(model, model.top.find("w"), {});
    float weight = 0;
    value.tensor_content().copy(reinterpret_cast<char*>(&weight), sizeof weight);
    return value.float_val().empty() ? weight : value.float_val(0);
}

/// The weight, the asset and whether the op is there.
QString contentOf(const QString& folder, const char* op)
{
    const Model model = loadModel(folder.toStdString());
    return toQt(cat(weightOf(model), ' ', readFile(folder.toStdString() + "/assets/words"), ' ',
                    model.top.find(op) == noOp ? "" : op));
}

void saveAs(const ProgramRun& run, const QString& path)
{
    run.user->press("Ctrl+Shift+S");
    run.user->chooseFile(path);
}

QDir journalFolderIn(const Folder& home)
{
    return QDir(home.filePath("recovery")).entryInfoList(QDir::Dirs | QDir::NoDotAndDotDot).value(0).filePath();
}
} // namespace

class RecoveryTest : public QObject {
    Q_OBJECT

private Q_SLOTS:

    void workComesBackThoughTheOriginalWentBeforeAnySave_data()
    {
        QTest::addColumn<bool>("goesFirst");
        QTest::newRow("before the first step") << true;
        QTest::newRow("between two steps") << false;
    }

    void workComesBackThoughTheOriginalWentBeforeAnySave()
    {
        QFETCH(const bool, goesFirst);
        const Folder home;
        const QString path = exportWeighted(home, "model", 3);
        {
            const ProgramRun run(home, {path});
            if (goesFirst)
                QDir(path).removeRecursively();
            run.apply("rename x input");
            QDir(path).removeRecursively();
            run.apply("rename y output");
        }
        const ProgramRun run(home, {});
        run.user->pushButton("Restore");
        QCOMPARE(run.user->history(), "rename x input; rename y output");
        QCOMPARE(weightOf(*run.user->workspace().document.snapshot()), 3);
    }

    void nothingComesBetweenTheStepsOfAReplay()
    {
        const Folder home;
        const QString path = home.writeGraph("model.pb", threeOps);
        {
            const ProgramRun run(home, {path});
            for (int step = 0; step < 12; ++step)
                run.apply(cat("add n", step, " NoOp").c_str());
        }
        {
            const ProgramRun run(home, {path});
            Workspace& workspace = run.user->workspace();
            QUndoStack& history = workspace.document.history();
            for (QPushButton* button : run.user->window().recoveryBanner().findChildren<QPushButton*>())
                if (button->text() == "Restore")
                    button->click();
            workspace.focus.applyStep({"add", "late", "NoOp"});
            QVERIFY(workspace.document.isBusy());
            const QDeadlineTimer patience(std::chrono::minutes(1));
            while (history.count() < 12 && !patience.hasExpired()) {
                for (const char* action : {"edit.undo", "edit.redo", "edit.undo"})
                    run.user->window().actionSet().action(action)->trigger();
                history.setIndex(0);
                QCoreApplication::processEvents();
            }
            run.user->settle();
            QCOMPARE(history.index(), 13);
        }
        const ProgramRun run(home, {});
        run.user->pushButton("Restore");
        QCOMPARE(namesOf(run.user->graph()), "x a y n0 n1 n2 n3 n4 n5 n6 n7 n8 n9 n10 n11 late");
    }

    void workOnAChosenMemberIsRestoredToIt()
    {
        const Folder home;
        const auto member = [](const char* op) { return std::make_shared<const HeldFile>(savedModelBytes(op)); };
        const QString path = home.write(
            "models.tar", QByteArray::fromStdString(packArchive({{"1/saved_model.pb", member("one = Const")},
                                                                 {"2/saved_model.pb", member("two = Const")}})));
        {
            const ProgramRun run(home, {path});
            run.user->workspace().document.open(path.toStdString(), {.member = "1"});
            run.user->settle();
            run.apply("add more NoOp");
        }
        const ProgramRun run(home, {});
        run.user->pushButton("Restore");
        QCOMPARE(namesOf(run.user->graph()), "one more");
        QVERIFY(run.user->workspace().document.holder().isArchive);
    }

    void stepSavedOverATouchedFileRunsOnce()
    {
        const Folder home;
        const QString path = home.writeGraph("model.pb", threeOps);
        {
            const ProgramRun run(home, {path});
            run.apply("rename y saved");
            setAge(path, 50);
            run.user->press("Ctrl+S");
            run.user->pushButton("Save Anyway");
            run.apply("rename x unsaved");
        }
        const ProgramRun run(home, {});
        run.user->pushButton("Restore");
        QCOMPARE(namesOf(run.user->graph()), "unsaved a saved");
        run.user->press("Ctrl+Z");
        QVERIFY(!run.user->window().isWindowModified());
        run.user->press("Ctrl+Z");
        QCOMPARE(namesOf(run.user->graph()), "x a y");
    }

    void workAfterSaveAsNeedsNoOriginal()
    {
        for (const bool undoesFirst : {false, true}) {
            const Folder home;
            const QString path = home.writeGraph("model.pb", threeOps);
            {
                const ProgramRun run(home, {path});
                run.apply("rename y saved");
                saveAs(run, home.filePath("copy.pb"));
                QVERIFY(QFile::remove(path));
                if (undoesFirst)
                    run.user->press("Ctrl+Z");
                run.apply("rename x unsaved");
            }
            const ProgramRun run(home, {});
            run.user->pushButton("Restore");
            QCOMPARE(namesOf(run.user->graph()), undoesFirst ? "unsaved a y" : "unsaved a saved");
            QCOMPARE(run.user->window().windowFilePath(), home.filePath("copy.pb"));
        }
    }

    void withoutItsBaseReplayStartsFromTheLastSave()
    {
        const Folder home;
        {
            const ProgramRun run(home, {home.writeGraph("model.pb", threeOps)});
            run.apply("rename y saved");
            run.user->press("Ctrl+S");
            run.apply("rename x unsaved");
        }
        QVERIFY(journalFolderIn(home).remove("base") && journalFolderIn(home).remove("base.json"));
        {
            const ProgramRun run(home, {});
            run.user->pushButton("Restore");
            QCOMPARE(run.user->history(), "rename x unsaved");
            run.apply("rename a later");
        }
        const ProgramRun run(home, {});
        run.user->pushButton("Restore");
        QCOMPARE(namesOf(run.user->graph()), "unsaved later saved");
        QCOMPARE(run.offer(), "");
    }

    void savedWorkIsOfferedIfItsFileIsGone()
    {
        const Folder home;
        const QString path = home.writeGraph("model.pb", threeOps);
        {
            const ProgramRun run(home, {path});
            run.apply("rename y saved");
            run.user->press("Ctrl+S");
        }
        QVERIFY(QFile::remove(path));
        const ProgramRun run(home, {});
        run.user->pushButton("Restore");
        QCOMPARE(namesOf(run.user->graph()), "x a saved");
        QVERIFY(run.user->window().isWindowModified());
    }

    void restoredWorkAsksBeforeItOverwritesANewerFile()
    {
        const Folder home;
        const QString path = home.writeGraph("model.pb", threeOps);
        {
            const ProgramRun run(home, {path});
            run.user->press("Ctrl+S");
            run.apply("rename y unsaved");
        }
        home.writeGraph("model.pb", "other = Placeholder");
        const ProgramRun run(home, {});
        run.user->pushButton("Restore");
        QCOMPARE(namesOf(run.user->graph()), "x a unsaved");
        run.user->press("Ctrl+S");
        VERIFY_CONTAINS(run.user->labels(), "changed on disk since it was read");
    }

    void otherWeightsAreNotReplayedOnSilently()
    {
        const Folder home;
        ProgramRun(home, {exportWeighted(home, "model", 1)}).apply("rename y out");
        removeJournalBases(home);
        QVERIFY(!ProgramRun(home, {}).offer().contains("other weights"));
        exportWeight(home, "model", 2);
        VERIFY_CONTAINS(ProgramRun(home, {}).offer(), "other weights");
    }

    void changedCheckpointThatAStepNamesIsPointedOut()
    {
        const Folder home;
        exportWeight(home, "later", 2);
        ProgramRun(home, {exportWeighted(home, "model", 1)})
            .apply(qPrintable("freeze --checkpoint " + home.filePath("later/variables/variables")));
        QVERIFY(!ProgramRun(home, {}).offer().contains("other weights"));
        exportWeight(home, "later", 3);
        VERIFY_CONTAINS(ProgramRun(home, {}).offer(), "later/variables/variables.index has changed");
    }

    void copyKeepsItsWeightsWhenTheOriginalIsExportedAgain()
    {
        const Folder home;
        const QString copy = home.filePath("copy");
        {
            const ProgramRun run(home, {exportWeighted(home, "model", 1)});
            saveAs(run, copy);
            exportWeighted(home, "model", 2);
            run.apply("rename y saved");
            run.user->press("Ctrl+S");
            QCOMPARE(contentOf(copy, "saved"), "1 1 saved");
            run.user->press("Ctrl+Z");
            run.apply("rename y unsaved");
        }
        QVERIFY(QDir(home.filePath("model")).removeRecursively());
        const ProgramRun run(home, {});
        run.user->pushButton("Restore");
        run.user->press("Ctrl+S");
        QCOMPARE(contentOf(copy, "unsaved"), "1 1 unsaved");
    }

    void keptVersionKeepsItsWeights()
    {
        for (const bool crashes : {false, true}) {
            const Folder home;
            const QString path = exportWeighted(home, "model", 1);
            std::optional<ProgramRun> run(std::in_place, home, QStringList{path});
            exportWeight(home, "model", 2);
            QTRY_VERIFY(run->user->window().fileBanner().text().contains("checkpoint"));
            run->user->pushButton("Keep This Version");
            run->apply("rename y kept");
            if (crashes) {
                run.emplace(home, QStringList());
                run->user->pushButton("Restore");
            }
            run->user->press("Ctrl+S");
            run->user->pushButton("Save Anyway");
            QCOMPARE(contentOf(path, "kept"), "1 1 kept");
        }
    }

    void savingAsksBeforeItDeletesVariables()
    {
        const Folder home;
        const QString target = exportWeighted(home, "target", 2);
        const ProgramRun run(home, {home.writeGraph("plain.pb", threeOps)});
        run.user->press("Ctrl+Shift+S");
        static_cast<QFileDialog&>(run.user->foremost()).setOption(QFileDialog::DontConfirmOverwrite);
        run.user->chooseFile(target + "/saved_model.pb");
        VERIFY_CONTAINS(run.user->labels(), "delete");
        run.user->pushButton("Cancel");
        QCOMPARE(contentOf(target, "y"), "2 2 y");
    }
};

GRAFT_SUITE(RecoveryTest)
#include "recovery_test.moc"
