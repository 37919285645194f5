#include "model/base/text.h"
#include "model/formats/load.h"
#include "model/platform/archive.h"
#include "model/platform/files.h"
#include "tests/support/containers.h"
#include "tests/support/graphs.h"
#include "tests/support/model_bytes.h"
#include "tests/support/stored_bytes.h"
#include "tests/support/suite.h"

#include <QTemporaryDir>

#include <filesystem>

using namespace graft;
using namespace graft::test;

class ModelSearchTest : public QObject {
    Q_OBJECT

    [[nodiscard]] std::string root() const { return m_folder->path().toStdString(); }

    void put(const std::string& name, const std::string& bytes, int hoursOld = 0) const
    {
        const std::filesystem::path path = cat(root(), '/', name);
        create_directories(path.parent_path());
        writeFile(path, bytes);
        last_write_time(path, last_write_time(path) - std::chrono::hours(hoursOld));
    }

    [[nodiscard]] QString opened(const std::string& member = {}) const
    {
        return namesOf(loadModel(root(), {.member = member}).top);
    }

    [[nodiscard]] QString failure(const std::string& member = {}) const
    {
        return errorOf([&] { return opened(member); });
    }

    [[nodiscard]] Holder found() const { return loadModel(root()).origin.holder; }

    std::optional<QTemporaryDir> m_folder;

private Q_SLOTS:

    void init() { m_folder.emplace(); }

    void servingFolderGivesItsHighestVersion()
    {
        for (const std::string version : {"99", "0100", "draft"})
            put(version + "/saved_model.pb", savedModelBytes("v" + version + " = Const"));
        put("200/variables/variables.index", "still being written");
        QCOMPARE(opened(), "v0100");
        QCOMPARE(found().members, (Words{"0100", "99", "draft"}));
        QCOMPARE(found().modelPath(), root() + "/0100");
        QCOMPARE(opened("99/"), "v99");
        VERIFY_CONTAINS(failure("../99"), "no model ../99 (it has 0100, 99");
    }

    void onlyALoneUnnumberedModelIsTaken()
    {
        put("a/saved_model.pb", savedModelBytes("a = Const"));
        QCOMPARE(opened(), "a");
        put("b/saved_model.pb", savedModelBytes("b = Const"));
        VERIFY_CONTAINS(failure(), "several SavedModels; open one of a");
        QCOMPARE(opened("b"), "b");
    }

    void checkpointFolderGivesTheMetaFileThatItNames()
    {
        for (const std::string step : {"9", "20", "100"})
            put("m-" + step + ".meta", metaGraphBytes("s" + step + " = Const", ""));
        writeCheckpoint(root() + "/m-20", {{"w", {1}}});
        QCOMPARE(opened(), "s100");
        put("checkpoint", "all_model_checkpoint_paths: \"m-9\"\nmodel_checkpoint_path: \"C:\\\\old\\\\m\\05520\"\n");
        QCOMPARE(found().members, (Words{"m-20.meta", "m-100.meta", "m-9.meta"}));
        QVERIFY(loadModel(root()).values);
        put("checkpoint", "model_checkpoint_path: \"m-300\"\n");
        QCOMPARE(opened(), "s100");
        VERIFY_CONTAINS(toQt(found().reason), "m-300.meta is missing");
    }

    void logFolderGivesItsNewestGraph()
    {
        put("z.tfevents.1", recordOf(graphEvent("old = Const")), 3);
        put("run/train/a.tfevents.2", recordOf(traceEvent("step", "traced = Const")), 2);
        put("run/validation/a.tfevents.3", recordOf(""), 1);
        std::filesystem::create_directory_symlink(root(), root() + "/run/loop");
        QCOMPARE(opened(), "traced");
        QCOMPARE(found().members, (Words{"run/train/a.tfevents.2", "z.tfevents.1"}));
    }

    void tracedGraphsComeAfterTheOthers()
    {
        const std::string bytes = recordOf(traceEvent("step", "traced = Const")) + recordOf(graphEvent("g = Const"));
        const Model model = parseModel(bytes, "");
        QCOMPARE(namesOf(model.top), "g");
        QCOMPARE(model.origin.choices, (Words{"1: GraphDef at step 0", "2: trace step at step 0"}));
        QCOMPARE(namesOf(parseModel(bytes, "", {.choice = 1}).top), "traced");
    }

    void archiveOffersItsModels()
    {
        const auto member = [](const char* op) { return std::make_shared<const HeldFile>(savedModelBytes(op)); };
        const std::string bytes = packArchive(
            {{"m/9/saved_model.pb", member("nine = Const")}, {"m/10/saved_model.pb", member("ten = Const")}});
        QCOMPARE(parseModel(bytes, "").origin.holder.members, (Words{"m/10/saved_model.pb", "m/9/saved_model.pb"}));
        QCOMPARE(namesOf(parseModel(bytes, "", {.member = "m/9"}).top), "nine");
        VERIFY_CONTAINS(errorOf([&] { return parseModel(packArchive({{"x/frozen.pb", member("a = Const")}}), ""); }),
                        "unpack it and open x/frozen.pb");
    }

    void saysWhatAFolderHoldsInstead_data()
    {
        QTest::addColumn<QString>("advice");
        QTest::newRow("notes.txt") << "holds no saved_model.pb";
        QTest::newRow("frozen.pb") << "open frozen.pb";
        QTest::newRow("ckpt-1.index") << "values but no graph";
        QTest::newRow("best.keras") << "graft convert";
        QTest::newRow("saved_model.cpb") << "chunked";
        QTest::newRow("train/a.tfevents.1") << "no graph in its 1 events file";
    }

    void saysWhatAFolderHoldsInstead()
    {
        QFETCH(const QString, advice);
        put(QTest::currentDataTag(), "x");
        VERIFY_CONTAINS(failure(), advice);
    }
};

GRAFT_SUITE(ModelSearchTest)
#include "model_search_test.moc"
