#include "model/base/text.h"
#include "model/formats/format_table.h"
#include "model/formats/load.h"
#include "model/formats/save_plan.h"
#include "model/platform/files.h"
#include "model/proto/containers.pb.h"
#include "model/proto/messages.h"
#include "tests/support/containers.h"
#include "tests/support/graphs.h"
#include "tests/support/saving.h"
#include "tests/support/suite.h"

#include <QScopeGuard>
#include <QTemporaryDir>

#include <filesystem>

using namespace graft;
using namespace graft::test;

class SaveTest : public QObject {
    Q_OBJECT
    std::string at(const std::string& name) const { return m_folder->filePath(toQt(name)).toStdString(); }

    void save(const Model& model, const std::string& name, FormatChoice choice = {}) const
    {
        saveModel(model, at(name), formatFor(model, at(name), choice));
    }

    QString filesIn(const std::string& name) const
    {
        return toQt(join(filesBelow(at(name)), " ", [](const auto& file) { return file.first; }));
    }

    static void addUnknownField(google::protobuf::Message& message)
    {
        message.GetReflection()->MutableUnknownFields(&message)->AddVarint(111, 5);
    }

    /// Writes the folder `given`, with two meta graphs, odd spellings and unknown fields at every level.
    Model givenSavedModel() const
    {
        tf::SavedModel saved;
        for (const std::string tag : {"train", "serve"}) {
            tf::MetaGraphDef& meta = *saved.add_meta_graphs();
            std::ignore = meta.ParseFromString(metaGraphBytes(
                "y = Mul(x:0, w:00, ^k, ^k); x = Placeholder; w = VariableV2[shape=[2]]; k = Const; z = Odd(gone:3)",
                cat("meta_info_def { tags: '", tag, "' }", signatureText("serving_default", "x:0", "y")),
                libraryText({functionText("f(a) -> (b = n:y)", "n = Neg(a:0)")})));
            addUnknownField(meta);
            addUnknownField(*meta.mutable_graph_def()->mutable_node(0));
        }
        addUnknownField(saved);
        std::filesystem::create_directories(at("given/assets"));
        std::filesystem::create_directories(at("given/variables"));
        writeFile(at("given/saved_model.pb"), printBinary(saved));
        for (const char* name : {"assets/words", "variables/variables.index", "fingerprint.pb", "notes.txt"})
            writeFile(at("given/") + name, name);
        return loadModel(at("given"));
    }

    std::unique_ptr<QTemporaryDir> m_folder;
private Q_SLOTS:

    void init() { m_folder = std::make_unique<QTemporaryDir>(); }

    void nameChoosesTheFormat_data()
    {
        QTest::addColumn<QString>("format");
        QTest::newRow("a.pb") << "GraphDef";
        QTest::newRow("a.pbtxt.gz") << "text GraphDef, gzipped";
        QTest::newRow("a.meta") << "MetaGraphDef";
        QTest::newRow("a") << "SavedModel";
        QTest::newRow("v1.2/") << "SavedModel";
        QTest::newRow("given/saved_model.pb") << "SavedModel";
    }

    void nameChoosesTheFormat()
    {
        QFETCH(const QString, format);
        QCOMPARE(toQt(describeFormat(formatFor(givenSavedModel(), at(QTest::currentDataTag())))), format);
    }

    void uneditedModelKeepsEveryByte()
    {
        save(givenSavedModel(), "copy");
        QCOMPARE(readFile(at("copy/saved_model.pb")), readFile(at("given/saved_model.pb")));
        QCOMPARE(filesIn("copy"), "assets/words notes.txt saved_model.pb variables/variables.index");
    }

    void editTouchesOnlyItsOwnMetaGraph()
    {
        const Model given = givenSavedModel();
        save(edited(given, "rename k kept; rename y z2"), "copy");
        QCOMPARE(namesOf(loadModel(at("copy")).top), "z2 x w kept z");
        QCOMPARE(bytesOf(loadModel(at("copy"), {{"train"}})), bytesOf(given));
        save(edited(loadModel(at("copy")), "rename kept k; rename z2 y"), "back");
        QCOMPARE(readFile(at("back/saved_model.pb")), readFile(at("given/saved_model.pb")));
    }

    void savesInPlaceAgainAndAgain()
    {
        const Model model = givenSavedModel();
        save(model, "given", {.encoding = Encoding::Text});
        QCOMPARE(filesIn(""),
                 "given/assets/words given/notes.txt given/saved_model.pbtxt given/variables/variables.index");
        saveModel(edited(model, "rename k kept"), model.origin.path, model.origin.format);
        QCOMPARE(filesIn("given"), "assets/words notes.txt saved_model.pb variables/variables.index");
        QCOMPARE(namesOf(loadModel(at("given")).top), "y x w kept z");
    }

    void savingInPlaceKeepsTheWorkingDirectory()
    {
        const Model model = givenSavedModel();
        const auto restore = qScopeGuard([before = std::filesystem::current_path()] { current_path(before); });
        std::filesystem::current_path(at("given"));
        saveModel(model, ".", formatFor(model, ".", {.encoding = Encoding::Text}));
        QCOMPARE(loadModel(".").origin.format.encoding, Encoding::Text);
        QCOMPARE(filesIn("given"), "assets/words notes.txt saved_model.pbtxt variables/variables.index");
    }

    void replacesAnotherModelButNotItsOwnersFiles()
    {
        givenSavedModel();
        save(modelFrom("k = Const"), "given");
        QCOMPARE(filesIn("given"), "notes.txt saved_model.pb");
        QCOMPARE(loadModel(at("given")).origin.choices, Words{"serve"});
    }

    void neverReplacesWhatIsNoSavedModel()
    {
        const Model model = givenSavedModel();
        const auto before = filesBelow(at(""));
        VERIFY_CONTAINS(errorOf([&] { save(model, "given/assets"); }), "not a SavedModel");
        VERIFY_CONTAINS(errorOf([&] { save(model, "given/assets/words"); }), "it is a file");
        VERIFY_CONTAINS(errorOf([&] { save(model, "missing/folder"); }), "cannot write");
        QVERIFY(filesBelow(at("")) == before);
    }

    void failedSaveLeavesEverythingAsItWas()
    {
        const Model model = edited(givenSavedModel(), "rename k kept");
        save(modelFrom("old = Const"), "old.pb");
        save(modelFrom("old = Const"), "old");
        const auto before = filesBelow(at(""));
        for (const char* name : {"old.pb", "old", "given", "new"}) {
            std::stop_source source;
            const Progress stopsMidway{source.get_token(), [&](double) { source.request_stop(); }};
            QVERIFY_THROWS_EXCEPTION(Cancelled, saveModel(model, at(name), formatFor(model, at(name)), stopsMidway));
            QVERIFY2(filesBelow(at("")) == before, name);
        }
    }

    void namesAFileThatCouldNotBeRead()
    {
        givenSavedModel();
        std::filesystem::create_symlink("nowhere", at("given/assets/broken"));
        VERIFY_CONTAINS(textOf(planSave(loadModel(at("given")), at("copy"), {&savedModelFormat()}).saving().warnings),
                        "assets/broken");
    }

    void metaGraphTakesItsCheckpointIntoASavedModel()
    {
        writeFile(at("m.ckpt-5.meta"), metaGraphBytes("w = VariableV2[shape=[1]]", ""));
        writeCheckpoint(at("m.ckpt-5"), {{"w", {1}}});
        save(loadModel(at("m.ckpt-5.meta")), "out");
        QCOMPARE(filesIn("out/variables"), "variables.data-00000-of-00001 variables.index");
    }

    void namesWhatAFormatLeavesBehind()
    {
        const Model model = givenSavedModel();
        const auto lost = [&](FileFormat format) {
            return toQt(join(planSave(model, at("out"), format).saving().leftBehind, "; "));
        };
        QCOMPARE(lost({&savedModelFormat()}), "");
        QCOMPARE(lost({&savedModelFormat(), Encoding::Text}), "unknown fields, which text cannot hold");
        QCOMPARE(lost({&metaGraphFormat()}), "1 other meta graph; the SavedModel's unknown fields");
        VERIFY_CONTAINS(lost({&graphDefFormat()}), "the stored values of the variables");
        VERIFY_CONTAINS(lost({&graphDefFormat()}), "1 signature (serving_default); the meta graph's unknown fields");
    }

    void namesTheBitsOfNanThatTextLoses()
    {
        tf::GraphDef graph = graphDefFrom("k = Const");
        tf::AttrValue& attr = (*graph.mutable_node(0)->mutable_attr())["_number"];
        attr.set_f(std::numeric_limits<float>::quiet_NaN());
        QVERIFY(planSave(modelOf(graph), at("out"), {&graphDefFormat(), Encoding::Text}).saving().leftBehind.empty());
        attr.set_f(-attr.f());
        VERIFY_CONTAINS(
            toQt(
                join(planSave(modelOf(graph), at("out"), {&graphDefFormat(), Encoding::Text}).saving().leftBehind, "")),
            "NaNs");
    }
};
GRAFT_SUITE(SaveTest)
#include "save_test.moc"
