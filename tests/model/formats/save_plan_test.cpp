#include "model/base/text.h"
#include "model/checkpoint/stored_values.h"
#include "model/formats/load.h"
#include "model/formats/warm_up.h"
#include "model/platform/files.h"
#include "model/proto/containers.pb.h"
#include "model/proto/messages.h"
#include "model/values/elements.h"
#include "model/values/tensor_text.h"
#include "tests/support/containers.h"
#include "tests/support/graphs.h"
#include "tests/support/saving.h"
#include "tests/support/stored_bytes.h"
#include "tests/support/suite.h"

#include <QProcess>
#include <QTemporaryDir>

#include <filesystem>

using namespace graft;
using namespace graft::test;

class SavePlanTest : public QObject {
    Q_OBJECT

    [[nodiscard]] std::string at(const std::string& name) const { return m_folder->filePath(toQt(name)).toStdString(); }

    [[nodiscard]] SavePlan plan(const Model& model, const std::string& name) const
    {
        return planSave(model, at(name), formatFor(model, at(name)));
    }

    void put(const std::string& name, const std::string& content = "text") const
    {
        std::filesystem::create_directories(std::filesystem::path(at(name)).parent_path());
        writeFile(at(name), content);
    }

    [[nodiscard]] Model checkpointed(const std::string& name, float value) const
    {
        put(name + ".meta", metaGraphBytes("w = VariableV2", ""));
        writeCheckpoint(at(name), {{"w", {value}}});
        return loadModel(at(name + ".meta"));
    }

    [[nodiscard]] double weightAt(const std::string& prefix) const
    {
        return Elements(StoredValues::open(at(prefix))->read({"w"})).real(0);
    }

    /// A SavedModel in `m` whose output is the path of its asset, with the stored value 5.
    void exportWithAsset() const
    {
        tf::SavedModel saved;
        std::ignore = saved.add_meta_graphs()->ParseFromString(metaGraphBytes(
            "x = Placeholder[shape=[2]]; y = Neg(x); path = Placeholder[dtype=string]; w = VariableV2",
            "meta_info_def { tags: 'serve' } asset_file_def { tensor_info { name: 'path:0' } filename: 'words' }"
            "signature_def { key: 'serving_default' value { inputs { key: 'x' value { name: 'x:0' dtype: DT_FLOAT } } "
            "outputs { key: 'y' value { name: 'y:0' dtype: DT_FLOAT } } } }"));
        put("m/saved_model.pb", printBinary(saved));
        put("m/assets/words");
        std::filesystem::create_directories(at("m/variables"));
        writeCheckpoint(at("m/variables/variables"), {{"w", {5}}});
    }

    [[nodiscard]] QString pathsIn(const std::string& folder) const
    {
        std::map<std::string, std::string> files = filesBelow(at(folder));
        std::erase_if(files, [](const auto& file) {
            return file.first.starts_with("variables/variables") || file.first == "saved_model.pb";
        });
        return toQt(join(files, " ", [](const auto& file) { return file.first; }));
    }

    std::unique_ptr<QTemporaryDir> m_folder;

private Q_SLOTS:

    void init() { m_folder = std::make_unique<QTemporaryDir>(); }

    void metaFileReplacesTheCheckpointOfTheOneThatItReplaces()
    {
        plan(checkpointed("first", 100), "out.meta").write();
        const SavePlan second = plan(checkpointed("second", 200), "out.meta");
        VERIFY_CONTAINS(textOf(second.saving().warnings), "replaces it");
        second.write();
        QCOMPARE(weightAt("out"), 200);
    }

    void checkpointOfNoMetaFileOrOfAnotherTakesConsent()
    {
        writeCheckpoint(at("lone"), {{"w", {1}}});
        std::ignore = checkpointed("paired", 1);
        const Model model = checkpointed("m", 2);
        for (const auto& [name, prefix] : {std::pair("lone.meta", "lone"), {"paired.meta.gz", "paired"}}) {
            const SavePlan planned = plan(model, name);
            QVERIFY_THROWS_EXCEPTION(Refusal, planned.write());
            QCOMPARE(weightAt(prefix), 1);
            planned.write(Consent::Forced);
            QCOMPARE(weightAt(prefix), 2);
        }
    }

    void modelWithoutValuesLeavesTheCheckpointBesideIt()
    {
        writeCheckpoint(at("out"), {{"w", {1}}});
        plan(modelFrom("w = VariableV2"), "out.meta").write();
        QCOMPARE(weightAt("out"), 1);
    }

    void variablesWithoutValuesDoNotReplaceThoseThatHaveSome()
    {
        exportWithAsset();
        VERIFY_CONTAINS(errorOf([&] { plan(modelFrom("w = VariableV2"), "m").write(); }), "--force");
        QCOMPARE(weightAt("m/variables/variables"), 5);
        QVERIFY(plan(modelFrom("w = Const"), "m").saving().objections.empty());
    }

    void consentDoesNotCoverWhatCameToThePathLater()
    {
        const SavePlan planned = plan(modelFrom("w = VariableV2"), "m");
        exportWithAsset();
        QVERIFY_THROWS_EXCEPTION(Refusal, planned.write(Consent::Forced));
        QCOMPARE(weightAt("m/variables/variables"), 5);
    }

    void commentsAreNotLostInPlace()
    {
        put("plain.pbtxt", "node { name: 'a' op: 'NoOp' device: '\\'#' }");
        plan(loadModel(at("plain.pbtxt")), "plain.pbtxt").write();
        put("noted.pbtxt", "node { name: 'a' op: 'NoOp' } # A note.\r\n");
        const Model noted = loadModel(at("noted.pbtxt"));
        VERIFY_CONTAINS(errorOf([&] { plan(noted, "noted.pbtxt").write(); }), "comments");
        VERIFY_CONTAINS(textOf(plan(noted, "copy.pbtxt").saving().notes), "comments");
        plan(noted, "noted.pbtxt").write(Consent::Forced);
        QVERIFY(plan(noted, "noted.pbtxt").saving().objections.empty());
    }

    void copyHasNothingHiddenAndNothingFromOutside()
    {
        exportWithAsset();
        for (const char* name : {"m/.env", "m/.git/config", "m/assets/.notes", "m/docs/a.txt", "private/rows"})
            put(name);
        std::filesystem::create_directory_symlink("../private", at("m/data"));
        std::filesystem::create_symlink("../../private/rows", at("m/assets/rows"));
        std::filesystem::create_symlink(".env", at("m/settings"));
        std::filesystem::create_symlink("docs/a.txt", at("m/README"));
        // Its own files are followed wherever they lie.
        for (const std::string name : {"assets/words", "variables/variables.index"}) {
            const std::string stored = std::filesystem::path(name).filename();
            std::filesystem::rename(at("m/" + name), at("private/" + stored));
            std::filesystem::create_symlink("../../private/" + stored, at("m/" + name));
        }
        QCOMPARE(QProcess::execute("tar", {"-C", m_folder->path(), "-cf", toQt(at("m.tar")), "m", "private"}), 0);
        for (const std::string given : {"m", "m.tar"}) {
            const std::string out = cat("out", given.size());
            const SavePlan planned = plan(loadModel(at(given)), out);
            VERIFY_CONTAINS(textOf(planned.saving().notes), "go along: README, docs/a.txt");
            VERIFY_CONTAINS(textOf(planned.saving().notes), ".env");
            planned.write();
            QCOMPARE(pathsIn(out), "README assets/words docs/a.txt");
            QCOMPARE(weightAt(out + "/variables/variables"), 5);
        }
        plan(edited(loadModel(at("m")), "rename y z"), "m").write();
        QVERIFY(std::filesystem::exists(at("m/.env")) && std::filesystem::is_symlink(at("m/data")));
    }

    void assetThatIsCutAwayGoesAndOneThatWasNeverListedStays()
    {
        exportWithAsset();
        put("m/assets/labels");
        const Model cut = edited(loadModel(at("m")), "extract --to y");
        for (const char* out : {"copy", "m"}) {
            plan(cut, out).write();
            QCOMPARE(pathsIn(out), "assets/labels");
        }
    }

    void onlyWarmUpRequestsThatStillFitGoAlong()
    {
        const auto field = [](char number, const std::string& content) {
            return cat(static_cast<char>(number << 3 | 2), static_cast<char>(content.size()), content);
        };
        const auto request = [&](const std::string& more) {
            return recordOf(field(
                6, field(1, field(2, field(1, "x") + field(2, printBinary(parseTensor("[1.0,2.0]", {})))) + more)));
        };
        exportWithAsset();
        const std::string plain = request("");
        const std::string filtered = request(field(3, "y"));
        put(cat("m/", warmUpFile), plain + filtered);
        const auto requestsAfter = [&](const char* step) {
            plan(edited(loadModel(at("m")), step), "out").write();
            return filesBelow(at("out"))[warmUpFile];
        };
        QVERIFY(requestsAfter("rename x input") == plain + filtered);
        QVERIFY(requestsAfter("rename-key y scores") == plain);
        QVERIFY(requestsAfter("rename-key x image").empty());
        QVERIFY(requestsAfter("set-shape x [3]").empty());
    }

    void tfjsTakesOnlyTheFaultsThatItsFileHad()
    {
        const SavePlan unfit = plan(modelFrom("x = Placeholder; y = Erfc(x)"), "m.json");
        VERIFY_CONTAINS(errorOf([&] { unfit.write(); }), "adapt tfjs");
        unfit.write(Consent::Forced);
        const Model opened = loadModel(at("m.json"));
        QVERIFY(plan(edited(opened, "rename y z"), "m.json").saving().objections.empty());
        QVERIFY(!plan(edited(opened, "insert x Erfc(x)"), "m.json").saving().objections.empty());
    }

    void tfjsKeepsTheOrderOfItsKeys()
    {
        put("m.json",
            R"({"modelTopology": {"node": [{"name": "p", "op": "Placeholder"}, {"name": "d", "op": "Placeholder"}]},
            "userDefinedMetadata": {"structuredOutputKeys": ["Z", "B"], "signature": {
            "inputs": {"price": {"name": "p:0"}, "discount": {"name": "d:0"}},
            "outputs": {"z": {"name": "d:0"}, "b": {"name": "p:0"}}}}})");
        plan(edited(loadModel(at("m.json")), "rename-key price worth; rename-key b a"), "out.json").write();
        const std::string text = readFile(at("out.json"));
        QVERIFY(text.find("\"worth\"") < text.find("\"discount\"") && text.find("\"z\":") < text.find("\"a\":"));
        VERIFY_CONTAINS(toQt(text), R"("structuredOutputKeys":["Z","a"])");
    }

    void tfjsIsHeldToTheLimitOnOps()
    {
        std::string json = R"({"modelTopology": {"node": [{})";
        for (int count = 0; count < 2'000'000; ++count)
            json += ",0";
        VERIFY_CONTAINS(errorOf([&] { return parseModel(json + "]}}", "m.json"); }), "more than 2,000,000 ops");
    }
};

GRAFT_SUITE(SavePlanTest)
#include "save_plan_test.moc"
