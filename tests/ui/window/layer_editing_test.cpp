#include "model/base/text.h"
#include "model/graph/ends.h"
#include "model/platform/files.h"
#include "model/state/variable_names.h"
#include "model/state/weights.h"
#include "model/values/npy_writer.h"
#include "model/walk/walk.h"
#include "tests/support/containers.h"
#include "tests/support/exported_models.h"
#include "tests/support/suite.h"
#include "tests/support/window/driver.h"

#include <QComboBox>
#include <QLineEdit>
#include <QTreeWidget>

using namespace graft;
using namespace graft::test;

namespace {
/// A window on a SavedModel whose layers are behind two wrappers.
struct ExportSession {
    ExportSession()
    {
        writeLayeredModel(path);
        window.workspace().document.open(path);
        user.settle();
    }

    [[nodiscard]] const Focus& focus() const { return user.workspace().focus; }

    [[nodiscard]] Model saved() const
    {
        user.trigger("file.save");
        if (!user.workspace().document.history().isClean())
            throw std::runtime_error("it was not saved: " + user.labels().toStdString());
        return loadModel(path);
    }

    void select(const std::string& op) const
    {
        user.workspace().focus.goTo({{user.graph().find(op)}});
        user.settle();
    }

    Folder folder;
    std::string path = folder.filePath("model").toStdString();
    MainWindow window{std::make_unique<Workspace>()};
    Driver user{window};
};

/// `x > features y`.
QString keysOf(const Model& model, const std::string& signature)
{
    const Ends ends = signatureEnds(model.top, model.meta->signature_def().at(signature));
    const auto key = [](const End& end) { return end.key; };
    return toQt(cat(join(ends.inputs, " ", key), " > ", join(ends.outputs, " ", key)));
}

QString storedText(const Model& model, const std::string& name)
{
    const auto [function, op] = storedValueNamed(model, {}, name);
    const ValuePtr value = valueOf(model, function, op);
    const Elements elements(*value);
    return toQt(cat(elements.text(0), ' ', elements.text(1)));
}

/// The first that shows this key.
void clickSignatureRow(const Driver& user, const QString& key)
{
    user.press("Ctrl+8");
    const auto& tree = static_cast<QTreeWidget&>(user.widget("Signatures"));
    const QTreeWidgetItem* item = tree.findItems(key, Qt::MatchExactly | Qt::MatchRecursive).at(0);
    QTest::mouseClick(tree.viewport(), Qt::LeftButton, {}, tree.visualItemRect(item).center());
    user.settle();
}
} // namespace

class LayerEditingTest : public QObject {
    Q_OBJECT

private Q_SLOTS:

    void aLayerBecomesAnOutput()
    {
        const ExportSession session;
        const Driver& user = session.user;
        user.click("relu/Relu");
        user.press("Shift+O");
        VERIFY_CONTAINS(user.labels(), "Outputs: relu (float32 [2]), y");
        user.press("Return");
        QCOMPARE(user.history(), "add-output relu/Relu:0 relu");
        const Model model = session.saved();
        QCOMPARE(keysOf(model, "serving_default"), "x > relu y");
        QCOMPARE(keysOf(model, "serve"), "x > relu y");
        QCOMPARE(storedText(model, "dense/kernel"), "2 3");
    }

    void theSelectionOutlastsInliningAndItsUndo()
    {
        const ExportSession session;
        const Driver& user = session.user;
        user.click("relu/Relu");
        user.press("Shift+O Return");
        for (const char* action : {"edit.undo", "edit.redo", "edit.undo"}) {
            QCOMPARE(session.focus().function(), "");
            QCOMPARE(user.selected(), "relu/Relu");
            user.trigger(action);
        }
    }

    void aPreparedInputIsDrawnWithTheLayers()
    {
        const ExportSession session;
        const Driver& user = session.user;
        user.trigger("model.prepare");
        static_cast<QComboBox&>(user.widget("Callers give")).setCurrentText("Bytes (uint8)");
        static_cast<QComboBox&>(user.widget("Values")).setCurrentIndex(1);
        user.settle();
        VERIFY_CONTAINS(user.labels(), "Inputs: x (uint8");
        user.press("Return");
        QCOMPARE(user.history(), "insert x:0 'Cast(x, DstT=float32) / 255' --scope prepare --dtype uint8");
        const auto drawn = [&] {
            const OpSet before = walkBackward(user.graph(), std::array{user.graph().find("relu/Relu")}, {});
            return toQt(join(before.ids(), " ", [&](OpId id) { return user.graph().op(id).type; }));
        };
        VERIFY_CONTAINS(drawn(), "RealDiv");
        user.trigger("edit.undo");
        QVERIFY(!drawn().contains("RealDiv"));
        user.trigger("edit.redo");
        const Model model = session.saved();
        QCOMPARE(model.top.dtype(endsOf(model).inputs.at(0).tensor), tf::DT_UINT8);
        user.workspace().document.open(session.path);
        user.settle();
        VERIFY_CONTAINS(drawn(), "RealDiv");
    }

    void aLayerIsEditedInTheViewOfTheSignature()
    {
        const ExportSession session;
        const Driver& user = session.user;
        user.trigger("model.prepare");
        static_cast<QComboBox&>(user.widget("Values")).setCurrentIndex(1);
        user.settle();
        user.press("Return");
        session.select("relu/Relu");
        user.trigger("op.bypass");
        VERIFY_CONTAINS(user.history(), "; bypass relu/Relu");
        QCOMPARE(user.graph().find("relu/Relu"), noOp);
        QVERIFY(user.graph().find("head/mul") != noOp);
    }

    void anOutputIsFinishedWithALabelForEachClass()
    {
        const ExportSession session;
        const Driver& user = session.user;
        user.trigger("model.finish");
        auto& labels = static_cast<QLineEdit&>(user.widget("Labels"));
        labels.setText(session.folder.write("three.txt", "background\ncat\ndog\n"));
        user.settle();
        VERIFY_CONTAINS(user.labels(), "has 3 labels, and the output 2 classes");
        labels.setText(session.folder.write("two.txt", "cat\ndog\n"));
        user.settle();
        user.press("Return");
        QCOMPARE(keysOf(session.saved(), "serving_default"), "x > top_classes top_labels top_scores y");
    }

    void noSoftmaxIsPutBehindAnother()
    {
        for (const std::string type : {"Softmax", "Neg"}) {
            const Session session(cat("x = Placeholder[shape=[1,3]]; s = ", type, "(x); y = Identity(s)"));
            session.user.trigger("model.finish");
            session.user.press("Space");
            QCOMPARE(session.user.labels().contains("is a softmax already"), type == "Softmax");
            session.user.press("Return");
            QCOMPARE(session.user.history().contains("probabilities"), type != "Softmax");
        }
    }

    void aFeatureExtractorIsSavedAsPreviewed()
    {
        const ExportSession session;
        const Driver& user = session.user;
        user.click("relu/Relu");
        user.press("Shift+B");
        QCOMPARE(user.highlighted(), "w x dense/read dense/mul relu/Relu");
        const QString preview = user.labels();
        user.press("Return");
        const Model model = session.saved();
        VERIFY_CONTAINS(preview, "with 2 parameters");
        user.press("Esc");
        user.workspace().focus.select({});
        user.press("Ctrl+3");
        const QString count = QString::number(reachedOpCount(session.focus().model()));
        VERIFY_CONTAINS(preview, "then has " + count + " ops");
        VERIFY_CONTAINS(user.rowsOf("Inspector"), "Ops\t" + count + '\n');
        QCOMPARE(toQt(tensorName(model.top, endsOf(model).outputs.at(0).tensor)), "relu/Relu:0");
        QCOMPARE(model.top.find("head/mul"), noOp);
    }

    void aHeadTakesWhatItsFirstLayerRead()
    {
        const ExportSession session;
        const Driver& user = session.user;
        user.click("relu/Relu");
        user.press("Shift+F");
        VERIFY_CONTAINS(user.labels(), "Inputs: dense_mul (float32 [2])");
        user.press("Return");
        QCOMPARE(user.history(), "extract --to c:0 --stop dense/mul:0");
        const Model model = session.saved();
        QCOMPARE(keysOf(model, "serving_default"), "dense_mul > y");
        QCOMPARE(model.top.find("w"), noOp);
    }

    void aHeadTakesSkipConnectionsButNoWeights()
    {
        const Session session("x = Placeholder; a = Relu(x); b = Neg(a); w = Const; v = Abs(w); c = Mul(b, v);"
                              "y = Add(c, a)");
        session.user.click("c");
        session.user.press("Shift+F Return");
        QCOMPARE(session.user.history(), "extract --to y:0 --stop a:0 --stop b:0");
    }

    void aForwardWalkIsExtractedFromAFunction()
    {
        const ExportSession session;
        session.user.click("relu/Relu");
        session.user.press("F");
        session.user.pushButton("Extract");
        session.user.press("Return");
        QCOMPARE(keysOf(session.focus().model(), "serving_default"), "dense_mul > y");
    }

    void keysAreRenamedInPlace()
    {
        const ExportSession session;
        const Driver& user = session.user;
        clickSignatureRow(user, "y");
        VERIFY_CONTAINS(user.rowsOf("Signatures"), "serve\ttwin of serving_default");
        QCOMPARE(user.selected(), "y#result");
        user.press("F2");
        user.type("scores");
        user.press("Return");
        QCOMPARE(user.history(), "rename-key y scores");
        VERIFY_CONTAINS(user.rowsOf("Signatures"), "Outputs\nscores\tfloat32");
        // No row is selected now, so there is none to remove.
        user.press("Del");
        QCOMPARE(user.history(), "rename-key y scores");
        QCOMPARE(keysOf(session.saved(), "serve"), "x > scores");
        user.trigger("edit.undo");
        VERIFY_CONTAINS(user.rowsOf("Signatures"), "Outputs\ny\tfloat32");
    }

    void aRefusedKeyIsNotShown()
    {
        ExportSession session;
        clickSignatureRow(session.user, "x");
        QCOMPARE(session.user.selected(), "x");
        session.user.press("F2 Backspace Return");
        VERIFY_CONTAINS(session.window.banner().text(), "a key cannot be empty");
        VERIFY_CONTAINS(session.user.rowsOf("Signatures"), "Inputs\nx\tfloat32");
    }

    void anOutputGoesFromBothTwinsAndASignatureAlone()
    {
        const ExportSession session;
        const Driver& user = session.user;
        user.click("relu/Relu");
        user.press("Ctrl+8");
        user.pushButton("Add Output");
        user.press("Return");
        clickSignatureRow(user, "y");
        user.press("Del");
        QCOMPARE(keysOf(session.focus().model(), "serving_default"), "x > relu");
        QCOMPARE(keysOf(session.focus().model(), "serve"), "x > relu");
        clickSignatureRow(user, "serve");
        user.pushButton("Remove Signature");
        QVERIFY(!session.focus().model().meta->signature_def().contains("serve"));
        QCOMPARE(keysOf(session.saved(), "serving_default"), "x > relu");
        user.pushButton("Add Signature");
        QCOMPARE(user.foremost().windowTitle(), "Set Signature");
    }

    void aSignatureIsSetWithTheOpOnScreen()
    {
        const ExportSession session;
        const Driver& user = session.user;
        user.trigger("model.signature");
        static_cast<QLineEdit&>(user.widget("Output")).setText("hidden=relu/Relu");
        user.press("Return");
        QCOMPARE(keysOf(session.saved(), "serving_default"), "x > hidden");
    }

    void allCallsAreInlinedFromAmongTheLayers()
    {
        const ExportSession session;
        session.user.trigger("model.inline");
        QCOMPARE(session.focus().function(), "");
        VERIFY_CONTAINS(namesOf(session.user.graph()), "relu/Relu");
    }

    void cellsOfAVariableAreEditedAndUndone()
    {
        const ExportSession session;
        const Driver& user = session.user;
        session.select("dense/read");
        user.press("V Down");
        user.type("-4.5");
        user.press("Return");
        VERIFY_CONTAINS(user.labels(), "Min: -4.5\nMax: 2\n");
        user.press("Up");
        user.type("many");
        user.press("Return");
        VERIFY_CONTAINS(user.labels(), "Cannot set-value dense/kernel many");
        QCOMPARE(user.history(), "set-value dense/kernel -4.5 --at '[1]'");
        user.press("Ctrl+Z");
        VERIFY_CONTAINS(user.labels(), "Min: 2\nMax: 3\n");
        user.press("Ctrl+Shift+Z Esc");
        QCOMPARE(storedText(session.saved(), "dense/kernel"), "2 -4.5");
    }

    void cellsOfAConstantAreEdited()
    {
        const ExportSession session;
        session.select("head/scale");
        session.user.press("V");
        session.user.type("9");
        session.user.press("Esc");
        QCOMPARE(session.user.history(), "");
        session.user.type("6");
        session.user.press("Return Esc");
        QCOMPARE(storedText(session.saved(), "head/scale"), "6 7");
    }

    void aVariableIsReplacedFromAFile()
    {
        const ExportSession session;
        const Driver& user = session.user;
        const QString file = session.folder.filePath("new.npy");
        writeNpy(file.toStdString(),
                 Elements(*valueOf(session.focus().model(), "layer",
                                   session.focus().model().graph("layer").find("head/scale"))),
                 {});
        session.select("w");
        user.press("V");
        user.pushButton("Replace from");
        user.chooseFile(file);
        VERIFY_CONTAINS(user.labels(), "Min: 5\nMax: 7\n");
        user.pushButton("Export .npy");
        user.chooseFile(session.folder.filePath("again.npy"));
        QCOMPARE(readFile(session.folder.filePath("again.npy").toStdString()), readFile(file.toStdString()));
        user.press("Esc");
        QCOMPARE(storedText(session.saved(), "dense/kernel"), "5 7");
    }

    void aSecondModelIsAppended_data()
    {
        QTest::addColumn<QString>("chosen");
        QTest::newRow("its folder") << "second";
        QTest::newRow("its file") << "second/saved_model.pb";
    }

    void aSecondModelIsAppended()
    {
        QFETCH(const QString, chosen);
        const ExportSession session;
        const Driver& user = session.user;
        writeLayeredModel(session.folder.filePath("second").toStdString());
        user.trigger("model.append");
        user.chooseFile(session.folder.filePath(chosen));
        VERIFY_CONTAINS(user.labels(), "with 4 parameters (now 2)");
        user.press("Return");
        QCOMPARE(session.focus().function(), "");
        const Model model = session.saved();
        QCOMPARE(toQt(tensorName(model.top, endsOf(model).outputs.at(0).tensor)), "next/c:0");
        QCOMPARE(storedText(model, "next/w"), "2 3");
    }
};

GRAFT_SUITE(LayerEditingTest)
#include "layer_editing_test.moc"
