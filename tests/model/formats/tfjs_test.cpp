#include "model/base/text.h"
#include "model/formats/load.h"
#include "model/formats/save_plan.h"
#include "model/graph/ends.h"
#include "model/platform/file_status.h"
#include "model/platform/files.h"
#include "model/steps/check_for.h"
#include "tests/support/graphs.h"
#include "tests/support/saving.h"
#include "tests/support/suite.h"
#include "tests/support/tfjs_sample.h"

#include <QTemporaryDir>

using namespace graft;
using namespace graft::test;

class TfjsTest : public QObject {
    Q_OBJECT

    std::string path(const char* name) const { return m_folder->filePath(name).toStdString(); }

    static QString valueOf(const Model& model, const char* name)
    {
        return toQt(attrText(opNamed(model.top, name).attr("value")));
    }

    std::optional<QTemporaryDir> m_folder;

private Q_SLOTS:

    void init()
    {
        m_folder.emplace();
        writeFile(path("model.json"), tfjsSampleJson());
        writeFile(path("a.bin"), tfjsSampleWeights().substr(0, 5));
        writeFile(path("b.bin"), tfjsSampleWeights().substr(5));
    }

    void weightsAreReadAcrossFilesInTheirNodesDtypes()
    {
        const Model model = loadModel(path(""));
        QCOMPARE(valueOf(model, "w"), "float32[2,2] [[-1,-0.5],[0,0.5]]");
        QCOMPARE(valueOf(model, "b"), "float32[2] [1,2]");
        QCOMPARE(valueOf(model, "n"), "int64[] 7");
        QCOMPARE(toQt(endsOf(model).outputs.at(0).key), "y");
        QVERIFY(checkFor(model, targetNamed("tfjs")).empty());
    }

    void aByteOrderMarkAndLineEndsChangeNothing()
    {
        const QByteArray clean = bytesOf(loadModel(path("model.json")));
        writeFile(path("model.txt"), "\xef\xbb\xbf" + toQt(tfjsSampleJson()).replace('\n', "\r\n").toStdString());
        QCOMPARE(bytesOf(loadModel(path("model.txt"))), clean);
    }

    void fusedOpsStayInTfjsAndBecomePlainElsewhere()
    {
        const Model model = loadModel(path("model.json"));
        saveModel(model, path("again.json"), formatFor(model, path("again.json")));
        QCOMPARE(bytesOf(loadModel(path("again.json"))), bytesOf(model));
        saveModel(model, path("plain.pb"), formatFor(model, path("plain.pb")));
        QCOMPARE(wiringOf(loadModel(path("plain.pb")).top),
                 "x w b n y=Relu(y/BiasAdd) y/MatMul=MatMul(x w) y/BiasAdd=BiasAdd(y/MatMul b)");
    }

    void quantisationStaysUntilAValueNoLongerFitsIt()
    {
        const Model model = loadModel(path("model.json"));
        saveModel(model, path("same.json"), {&tfjsFormat()});
        VERIFY_CONTAINS(toQt(readFile(path("same.json"))), "uint8");
        saveModel(edited(model, "set-value w [[0.1,0],[0,0]]"), path("other.json"), {&tfjsFormat()});
        QCOMPARE(valueOf(loadModel(path("other.json")), "w"), "float32[2,2] [[0.1,0],[0,0]]");
    }

    void savingAgainLeavesNoWeightFileOfItsOwnBehind()
    {
        const Model model = loadModel(path("model.json"));
        for (const char* step : {"set-value b [3,4]", "set-value b [5,6]"})
            saveModel(edited(model, step), path("web"), {&tfjsFormat()});
        QCOMPARE(namesIn(path("web")).size(), 2);
        QCOMPARE(valueOf(loadModel(path("web")), "b"), "float32[2] [5,6]");
    }

    void anIntegerThatItCannotHoldIsNamed()
    {
        const Model model = edited(loadModel(path("model.json")), "set-value n 5000000000");
        VERIFY_CONTAINS(toQt(join(planSave(model, path("wide.json"), {&tfjsFormat()}).saving().leftBehind, ";")),
                        "beyond 32 bits in n");
    }

    void badInput_data()
    {
        QTest::addColumn<QString>("part");
        QTest::addColumn<QString>("replacement");
        QTest::addColumn<QString>("message");
        QTest::newRow("missing file") << "b.bin" << "c.bin" << "c.bin is missing";
        QTest::newRow("outside") << "b.bin" << "../b.bin" << "outside the model's folder";
        QTest::newRow("too short") << R"("shape": [2])" << R"("shape": [3])" << "a.bin is too short";
        QTest::newRow("huge") << R"("shape": [2])" << R"("shape": [4000000000, 4000000000])" << "impossible shape";
        QTest::newRow("no weight") << R"({"name": "b", "shape")" << R"({"name": "c", "shape")"
                                   << "no weight for the constant b";
        QTest::newRow("dtype") << "int32" << "int128" << "which TensorFlow.js lacks";
        QTest::newRow("cut off") << "]}]}" << "" << "JSON is malformed";
        QTest::newRow("wrong field") << R"("op": "Placeholder")" << R"("op": {})" << "modelTopology is malformed";
    }

    void badInput()
    {
        QFETCH(const QString, part);
        QFETCH(const QString, replacement);
        QFETCH(const QString, message);
        writeFile(path("model.json"), toQt(tfjsSampleJson()).replace(part, replacement).toStdString());
        VERIFY_CONTAINS(errorOf([&] { std::ignore = loadModel(path("model.json")); }), message);
    }
};

GRAFT_SUITE(TfjsTest)
#include "tfjs_test.moc"
