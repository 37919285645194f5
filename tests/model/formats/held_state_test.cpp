#include "model/base/text.h"
#include "model/checkpoint/stored_values.h"
#include "model/edit/step_input.h"
#include "model/formats/load.h"
#include "model/formats/save_plan.h"
#include "model/platform/archive.h"
#include "model/platform/files.h"
#include "model/proto/containers.pb.h"
#include "model/proto/messages.h"
#include "model/values/elements.h"
#include "model/values/tensor_text.h"
#include "tests/support/containers.h"
#include "tests/support/graphs.h"
#include "tests/support/saving.h"
#include "tests/support/suite.h"

#include <QScopeGuard>
#include <QTemporaryDir>

#include <sys/resource.h>
#include <sys/stat.h>

#include <filesystem>
#include <fstream>

using namespace graft;
using namespace graft::test;

class HeldStateTest : public QObject {
    Q_OBJECT
    /// Floats of this many are too large to be held in memory.
    static constexpr int large = 300'000;

    std::string at(const std::string& name) const { return m_folder->filePath(toQt(name)).toStdString(); }

    void save(const Model& model, const std::string& name) const
    {
        saveModel(model, at(name), formatFor(model, at(name)));
    }

    QString warnings(const Model& model, const std::string& name) const
    {
        Diagnostics found = planSave(model, at(name), formatFor(model, at(name))).saving().warnings;
        // None of these models has a signature.
        std::erase_if(
            found, [](const Diagnostic& each) { return each.remedy && each.remedy->words == Words{"set-signature"}; });
        return textOf(found);
    }

    /// Its variable `w` is all `value`, and `b` is 7.
    Model exported(const std::string& name, float value) const
    {
        std::filesystem::remove_all(at(name));
        save(metaModelFrom("w = VariableV2; b = VariableV2", ""), name);
        std::filesystem::create_directories(at(name + "/variables"));
        std::filesystem::create_directories(at(name + "/assets"));
        writeCheckpoint(at(name + "/variables/variables"), {{"b", {7}}, {"w", std::vector<float>(large, value)}});
        writeFile(at(name + "/assets/words"), std::string(4 * large, static_cast<char>(value)));
        writeFile(at(name + "/README"), "read me");
        return loadModel(at(name));
    }

    Model checkpointed(const std::string& name, float value) const
    {
        writeFile(at(name + ".meta"), metaGraphBytes("w = VariableV2; b = VariableV2", ""));
        writeCheckpoint(at(name), {{"b", {7}}, {"w", {value}}});
        return loadModel(at(name + ".meta"));
    }

    void overwriteInPlace(const std::string& name) const
    {
        const auto before = std::filesystem::last_write_time(at(name));
        std::fstream(at(name), std::ios::in | std::ios::out | std::ios::binary) << "other";
        std::filesystem::last_write_time(at(name), before);
    }

    static Model withValues(Model model, const std::function<void(StoredValues&)>& change)
    {
        const auto values = std::make_shared<StoredValues>(*model.values);
        change(*values);
        model.values = values;
        return model;
    }

    static Model withB(const Model& model, const std::string& literal)
    {
        return withValues(model, [&](StoredValues& values) {
            values.set("b", std::make_shared<const tf::TensorProto>(parseTensor(literal, std::nullopt)));
        });
    }

    static double first(const Model& model, const std::string& key)
    {
        const tf::TensorProto tensor = model.values->read({key});
        return Elements(tensor).real(0);
    }

    static HeldFilePtr member(const std::string& bytes) { return std::make_shared<const HeldFile>(bytes); }

    const std::string m_shard = "/variables/variables.data-00001-of-00002";
    std::unique_ptr<QTemporaryDir> m_folder;
private Q_SLOTS:

    void init() { m_folder = std::make_unique<QTemporaryDir>(); }

    void savesWhatWasOpenedAfterAnotherExport()
    {
        const Model model = exported("m", 1);
        const auto before = filesBelow(at("m"));
        const std::string stamp = contentStamp(at("m"));
        exported("m", 2);
        QVERIFY(contentStamp(at("m")) != stamp);
        save(model, "copy");
        QVERIFY(filesBelow(at("copy")) == before);
        VERIFY_CONTAINS(warnings(model, "m"), "replaces them");
        save(model, "m");
        QVERIFY(filesBelow(at("m")) == before);
        QCOMPARE(warnings(model, "m"), "");
        VERIFY_CONTAINS(warnings(modelFrom("k = Const"), "m"), "deletes them");
    }

    void refusesValuesThatWereOverwrittenInPlace()
    {
        const Model model = exported("m", 1);
        overwriteInPlace("m" + m_shard);
        for (const Model& each : {model, withB(model, "8.0")})
            for (const char* name : {"copy", "m"})
                VERIFY_CONTAINS(errorOf([&] { save(each, name); }), "the checksum of w is wrong");
        std::filesystem::resize_file(at("m" + m_shard), 5);
        VERIFY_CONTAINS(errorOf([&] { save(model, "copy"); }), "overwritten or removed after it was opened");
        QVERIFY(!statusOf(at("copy")).exists());
    }

    void touchedShardIsStillSaved()
    {
        const Model model = exported("m", 1);
        std::filesystem::last_write_time(at("m" + m_shard), std::filesystem::file_time_type::clock::now());
        save(model, "copy");
        QCOMPARE(first(loadModel(at("copy")), "w"), 1);
    }

    void needsTheOldFolderNoMoreAfterASave()
    {
        for (const bool isEdited : {false, true}) {
            const Model opened = exported("m", 1);
            save(isEdited ? withB(opened, "8.0") : opened, "copy");
            for (const std::string& name : {"m" + m_shard, std::string("m/assets/words")})
                std::filesystem::resize_file(at(name), 5);
            save(opened, "undone");
            QCOMPARE(first(loadModel(at("undone")), "w"), 1);
            QCOMPARE(first(loadModel(at("undone")), "b"), 7);
            QCOMPARE(statusOf(at("undone/assets/words")).size, 4 * large);
        }
    }

    void savingTheSameValuesAgainCopiesNothing()
    {
        const Model opened = exported("m", 1);
        const FileStatus shard = statusOf(at("m" + m_shard));
        save(opened, "m");
        QVERIFY(statusOf(at("m" + m_shard)).isSameFile(shard));
        save(withB(opened, "8.0"), "m");
        const std::string path = at("m/variables/variables.data-00000-of-00001");
        const FileStatus rewritten = statusOf(path);
        save(withB(opened, "8.0"), "m");
        QVERIFY(statusOf(path).isSameFile(rewritten));
        QCOMPARE(namesIn(at("m/variables")).size(), 2);
        save(withB(opened, "9.0"), "m");
        QCOMPARE(first(loadModel(at("m")), "b"), 9);
    }

    void writesStringsAndCopiedValues()
    {
        const Model other = checkpointed("other", 5);
        const Model model = withValues(withB(exported("m", 1), cat("[\"\", \"", std::string(300, 'x'), "\"]")),
                                       [&](StoredValues& values) { values.copy("theirs", *other.values, "w"); });
        save(model, "copy");
        const Model saved = loadModel(at("copy"));
        QCOMPARE(saved.values->keys(), (Words{"b", "theirs", "w"}));
        QCOMPARE(first(saved, "theirs"), 5);
        QCOMPARE(saved.values->read({"b"}).string_val(1), std::string(300, 'x'));
    }

    void removedValuesAndFilesAreGone()
    {
        Model model = withValues(exported("m", 1), [](StoredValues& values) { values.keepOnly({}); });
        const auto files = std::make_shared<FolderFiles>(*model.files);
        files->byPath.erase("assets/words");
        model.files = files;
        save(model, "m");
        QVERIFY(!statusOf(at("m/variables")).exists() && !statusOf(at("m/assets/words")).exists());
        QCOMPARE(readFile(at("m/README")), "read me");
    }

    void laterSavesLeaveTheOwnersChanges()
    {
        const Model model = exported("m", 1);
        save(model, "copy");
        for (const std::string name : {"m", "copy"}) {
            writeFile(at(name + "/README"), "newer");
            writeFile(at(name + "/assets/added"), "added");
            save(model, name);
            QCOMPARE(readFile(at(name + "/README")), "newer");
            QCOMPARE(readFile(at(name + "/assets/added")), "added");
        }
    }

    void doesNotCopyTheTargetIntoItself()
    {
        save(exported("m", 1), "m/inner");
        save(loadModel(at("m")), "m/inner");
        QVERIFY(!statusOf(at("m/inner/inner")).exists());
    }

    void incompleteCheckpointOnlyWarns()
    {
        exported("m", 1);
        std::filesystem::remove(at("m" + m_shard));
        const Model model = loadModel(at("m"));
        VERIFY_CONTAINS(warnings(model, "copy"), "incomplete");
        save(model, "copy");
        QVERIFY(filesBelow(at("copy")) == filesBelow(at("m")));
        save(withB(model, "8.0"), "copy");
        QCOMPARE(loadModel(at("copy")).values->keys(), Words{"b"});
    }

    void holdsMoreFilesThanThereAreDescriptors()
    {
        writeFile(at("file"), "content");
        rlimit limit{};
        QCOMPARE(getrlimit(RLIMIT_NOFILE, &limit), 0);
        const auto restore = qScopeGuard([limit] { setrlimit(RLIMIT_NOFILE, &limit); });
        limit.rlim_cur = 100;
        QCOMPARE(setrlimit(RLIMIT_NOFILE, &limit), 0);
        std::vector<HeldFilePtr> held(200);
        std::ranges::generate(held, [&] { return HeldFile::open(at("file"), 0); });
        QCOMPARE(held.back()->bytes(), "content");
        writeFile(at("file"), "CONTENT");
        QCOMPARE(held.front()->bytes(), "content");
        VERIFY_CONTAINS(errorOf([&] { return held.back()->bytes(); }), "overwritten or removed");
    }

    void metaFileNeverTrimsItsOwnCheckpoint()
    {
        const Model trimmed = withValues(checkpointed("a", 1), [](StoredValues& values) { values.keepOnly({"b"}); });
        save(trimmed, "new.meta");
        save(withB(trimmed, "8.0"), "new.meta");
        QCOMPARE(loadModel(at("new.meta")).values->keys(), Words{"b"});
        const auto before = filesBelow(at(""));
        save(trimmed, "a.meta");
        QCOMPARE(readFile(at("a.index")), before.at("a.index"));
        save(withB(trimmed, "8.0"), "a.meta");
        QCOMPARE(first(loadModel(at("a.meta")), "b"), 8);
        QCOMPARE(first(loadModel(at("a.meta")), "w"), 1);
    }

    void keepsModesLinksAndPipes()
    {
        const Model model = exported("m", 1);
        std::filesystem::permissions(at("m/saved_model.pb"), std::filesystem::perms(0640));
        save(model, "m");
        QCOMPARE(statusOf(at("m/saved_model.pb")).mode, 0640);
        std::filesystem::create_symlink("caf\xe9.pb", at("link.pb"));
        save(model, "link.pb");
        QCOMPARE(namesOf(loadModel(at("") + "/caf\xe9.pb").top), "w b");
        QCOMPARE(mkfifo(at("pipe.pb").c_str(), 0600), 0);
        VERIFY_CONTAINS(errorOf([&] { save(model, "pipe.pb"); }), "a pipe or a device");
    }

    void opensAnArchiveAndNeverOverwritesIt()
    {
        ArchiveMembers members;
        for (const int version : {9, 10}) {
            exported("m", static_cast<float>(version));
            for (const auto& [path, bytes] : filesBelow(at("m")))
                members[cat("./deep/", version, '/', path)] = member(bytes);
        }
        writeFile(at("packed.pb"), packArchive(members));
        const Model model = loadModel(at("packed.pb"));
        save(model, "out");
        QVERIFY(filesBelow(at("out")) == filesBelow(at("m")));
        VERIFY_CONTAINS(errorOf([&] { save(model, "packed.pb"); }), "an archive is never overwritten");
    }

    void refusesBadArchives()
    {
        const auto errorFor = [](const std::string& bytes) { return errorOf([&] { return parseModel(bytes, "a"); }); };
        VERIFY_CONTAINS(errorFor(packArchive({{"notes", member("x")}})), "holds no SavedModel");
        VERIFY_CONTAINS(errorFor(packArchive({{"m/../../x", member("x")}})), "outside its folder");
        VERIFY_CONTAINS(errorFor(packArchive({{"x", member(std::string(9000, 'x'))}}).substr(0, 2000)), "cut short");
    }

    void stepReplaysAModelThatIsGone()
    {
        exported("m", 1);
        checkpointed("c", 2);
        Step step{.folder = at("")};
        const Syntax syntax;
        const StepInput input(Arguments(syntax, {}), step);
        for (const char* name : {"m", "c.meta"})
            std::ignore = input.model(name);
        std::ignore = input.checkpointPath("c");
        std::filesystem::remove_all(at("m"));
        checkpointed("c", 3);
        QCOMPARE(first(input.model("m"), "w"), 1);
        QCOMPARE(input.model("m").files->byPath.at("assets/words")->size(), 4 * large);
        QCOMPARE(first(input.model("c.meta"), "w"), 2);
        VERIFY_CONTAINS(errorOf([&] { return input.checkpointPath("c"); }), "other values");
    }

    void linesMayEndInCarriageReturns()
    {
        QCOMPARE(namesOf(parseModel("# comment\rnode {\rname: 'a'\rop: 'NoOp'\r}\r", "").top), "a");
    }

    void savedModelsFileStandsForItsFolder()
    {
        exported("m", 1);
        save(modelFrom("k = Const"), "m/saved_model.pb");
        QCOMPARE(loadModel(at("m")).origin.format.type, &savedModelFormat());
    }
};
GRAFT_SUITE(HeldStateTest)
#include "held_state_test.moc"
