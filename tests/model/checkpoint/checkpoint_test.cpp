#include "model/base/text.h"
#include "model/formats/load.h"
#include "model/formats/save_plan.h"
#include "model/graph/names.h"
#include "model/platform/files.h"
#include "model/proto/containers.pb.h"
#include "model/state/variables.h"
#include "model/values/elements.h"
#include "tests/support/containers.h"
#include "tests/support/graphs.h"
#include "tests/support/saving.h"
#include "tests/support/suite.h"

#include <QTemporaryDir>

#include <filesystem>

using namespace graft;
using namespace graft::test;
using namespace std::string_literals;

class CheckpointTest : public QObject {
    Q_OBJECT
    std::string at(const std::string& name) const { return m_folder->filePath(toQt(name)).toStdString(); }

    static std::string strings(const std::string& name, const std::string& value)
    {
        return cat(name,
                   " = Const[dtype=string, value={tensor {dtype: DT_STRING tensor_shape {dim {size: 1}} string_val: '",
                   value, "'}}];");
    }

    /// The saver restores `w` from a slice of `stored`. `b` is in the checkpoint under its own name.
    Model given(const std::string& statements, const std::string& library = {}) const
    {
        writeCheckpoint(at("m"), {{"b", {5, 6}}, {"stored", {1, 2, 3, 4}}});
        writeFile(at("m.meta"),
                  metaGraphBytes(cat("x = Placeholder; w = VarHandleOp[shape=[2]]; b = VariableV2[shape=[2]];",
                                     strings("file", "m"), strings("keys", "stored"), strings("slices", "4 1,2"),
                                     "r = RestoreV2[dtypes={list {type: DT_FLOAT}}](file, keys, slices);"
                                     "restore = AssignVariableOp(w, r);",
                                     statements),
                                 "saver_def { filename_tensor_name: 'file:0' restore_op_name: 'restore' }", library));
        return loadModel(at("m.meta"));
    }

    static QString numbersOf(const tf::TensorProto& tensor)
    {
        const Elements elements(tensor);
        QStringList numbers;
        for (std::int64_t index = 0; index < elements.size(); ++index)
            numbers << QString::number(elements.real(index));
        return numbers.join(' ');
    }

    static QString valueOf(const Model& model, const std::string& name)
    {
        QString numbers;
        const QString failure = errorOf([&] { numbers = numbersOf(readVariable(model, resolveOp(model.top, name))); });
        return numbers + failure;
    }

    std::unique_ptr<QTemporaryDir> m_folder;
private Q_SLOTS:

    void init() { m_folder = std::make_unique<QTemporaryDir>(); }

    void followsTheSaverOrElseTheName()
    {
        const Model model = given("unsaved = VariableV2[shape=[2]]; long = VariableV2[shape=[3], shared_name=b]");
        QVERIFY(hasCheckpoint(model));
        QCOMPARE(valueOf(model, "w"), "2 3");
        QCOMPARE(valueOf(model, "b"), "5 6");
        VERIFY_CONTAINS(valueOf(model, "unsaved"), "holds no value for unsaved");
        VERIFY_CONTAINS(valueOf(model, "long"), "long is float32 [3], but the checkpoint holds float32 [2]");
        VERIFY_CONTAINS(valueOf(model, "x"), "not a variable");
    }

    void variableOutlivesItsSaver()
    {
        const Model model = edited(given("y = ReadVariableOp(w)"), "extract --to y; rename w v");
        QVERIFY(!model.meta->has_saver_def());
        QCOMPARE(valueOf(model, "v"), "2 3");
        saveModel(model, at("out"), {&savedModelFormat()});
        QCOMPARE(valueOf(loadModel(at("out")), "v"), "2 3");
    }

    void damagedShardSpoilsOnlyItsOwnValues()
    {
        given("");
        const std::string shard = at("m.data-00001-of-00002");
        writeFile(shard, std::string(16, 'x'));
        VERIFY_CONTAINS(valueOf(loadModel(at("m.meta")), "w"),
                        "m.data-00001-of-00002 is damaged: the checksum of stored is wrong");
        writeFile(shard, "short");
        VERIFY_CONTAINS(valueOf(loadModel(at("m.meta")), "w"), "is cut short");
        std::filesystem::remove(shard);
        VERIFY_CONTAINS(valueOf(loadModel(at("m.meta")), "w"), "cannot read the checkpoint's shard");
        QCOMPARE(valueOf(loadModel(at("m.meta")), "b"), "5 6");
    }

    void noDamageToTheIndexGivesAWrongValue()
    {
        given("");
        const std::string whole = readFile(at("m.index"));
        for (std::size_t position = 0; position < whole.size(); ++position) {
            std::string bytes = whole;
            bytes[position] = static_cast<char>(~bytes[position]);
            QFile index(toQt(at("m.index")));
            QVERIFY(index.open(QIODevice::WriteOnly | QIODevice::Unbuffered));
            index.write(bytes.data(), std::ssize(bytes));
            const QString value = valueOf(loadModel(at("m.meta")), "b");
            QVERIFY2(value == "5 6" || value.contains("m.index is damaged"), qPrintable(value));
        }
    }

    void namesAMissingOrAnOldCheckpoint()
    {
        given("");
        std::filesystem::remove(at("m.index"));
        VERIFY_CONTAINS(valueOf(loadModel(at("m.meta")), "b"), "there is no " + toQt(at("m.index")));
        for (const char* shard : {"m.data-00000-of-00002", "m.data-00001-of-00002"})
            std::filesystem::remove(at(shard));
        VERIFY_CONTAINS(valueOf(loadModel(at("m.meta")), "b"), "has no checkpoint");
        writeFile(at("m-00000-of-00001"), cat("old format", tableMagic));
        VERIFY_CONTAINS(valueOf(loadModel(at("m.meta")), "b"), "V1 checkpoint, which is not supported");
    }

    void sliceKeysSortAsNumbersDo()
    {
        QCOMPARE(sliceKey("p", {{0, 64}, {-1, 2}}), "\0p\0\1\1\2\x80\x7f\xc0\x40\x82"s);
        for (std::int64_t number = 1; number < INT64_MAX / 2; number *= 2)
            QVERIFY(sliceKey("p", {{number - 1}, {1}}) < sliceKey("p", {{number}, {1}}));
    }

    void slicesShareRuns()
    {
        QString runs;
        forEachSharedRun(parseSlice("4 6 -:3,3", {4, 6}), parseSlice("4 6 1,2:2,3", {4, 6}),
                         [&](auto from, auto to, auto count) { runs += toQt(cat(from, '>', to, 'x', count, ' ')); });
        QCOMPARE(runs, "3>1x2 6>4x2 ");
        VERIFY_CONTAINS(errorOf([] { return parseSlice("4 3,2", {4}); }), "not of a tensor");
    }

    void freezesThroughACall()
    {
        const Model model = given(callStatement("c", "f", "x, w", "DT_FLOAT DT_RESOURCE") + "y = Add(c, b)",
                                  libraryText({functionText("f(a, v: resource) -> (out = m:z:0)",
                                                            "read = ReadVariableOp(v); m = Mul(a, read:value:0)")}));
        const Model frozen = edited(model, "freeze --to y");
        QCOMPARE(namesOf(frozen.top), "x w b c y");
        QCOMPARE(numbersOf(opNamed(frozen.top, "w").attr("value").tensor()), "2 3");
        QCOMPARE(opNamed(frozen.graph("f"), "read").type, "Identity");
        QCOMPARE(frozen.library.find("f")->header->signature().input_arg(1).type(), tf::DT_FLOAT);
        QVERIFY(bytesOf(frozen).contains("read:output:0"));
    }

    void freezeRefusesWhatItCannotKeep()
    {
        const Model model = given("y = AssignAdd(b, x); odd = Custom(w)");
        VERIFY_CONTAINS(refusalOf(model, "freeze --to y"), "y (AssignAdd), which writes to b");
        VERIFY_CONTAINS(refusalOf(model, "freeze --to odd"), "needs the variable w, not its value");
        VERIFY_CONTAINS(refusalOf(model, "freeze"), "name its outputs with --to");
    }
};
GRAFT_SUITE(CheckpointTest)
#include "checkpoint_test.moc"
