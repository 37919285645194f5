#include "model/base/text.h"
#include "tests/support/containers.h"
#include "tests/support/layered_model.h"
#include "tests/support/suite.h"
#include "tests/support/window/driver.h"
#include "ui/canvas/hit.h"
#include "ui/outline/outline_model.h"
#include "ui/painting/picture_export.h"

#include <QAbstractItemView>
#include <QFile>

using namespace graft;
using namespace graft::test;

namespace {
/// A window on a model in the manner of a Keras export, with every scope closed.
struct LayeredSession : Session {
    LayeredSession() : Session("x = Placeholder")
    {
        const QString file = folder.write("layers.meta", QByteArray::fromStdString(layeredModelBytes()));
        user.workspace().document.open(file.toStdString());
        user.settle();
        user.workspace().picture.setExpansion({});
        user.settle();
    }

    [[nodiscard]] QString textOf(BoxId box) const
    {
        const Face face = user.scene().faceOf(box);
        return toQt(cat(face.title, '|', face.subtitle, '|',
                        join(face.rows, "|", [](const FaceRow& row) { return cat(row.label, ' ', row.value); })));
    }

    /// The rows under the outline's top row of that label, or the top rows themselves, each with its detail.
    [[nodiscard]] QString outlineRows(const QString& branch = {}) const
    {
        const QAbstractItemModel& model = *static_cast<QAbstractItemView&>(user.widget("Outline")).model();
        const QModelIndex parent =
            branch.isEmpty() ? QModelIndex()
                             : model.match(model.index(0, 0), Qt::DisplayRole, branch, 1, Qt::MatchExactly).value(0);
        QString rows = "|";
        for (int row = 0; row < model.rowCount(parent); ++row) {
            const QModelIndex index = model.index(row, 0, parent);
            rows += index.data().toString() + ' ' + index.data(OutlineModel::detailRole).toString() + '|';
        }
        return rows;
    }
};
} // namespace

class LayersTest : public QObject {
    Q_OBJECT

private Q_SLOTS:

    void weightsShowOnTheirLayerAndNotAsInputs()
    {
        const LayeredSession session;
        const Driver& user = session.user;
        QCOMPARE(user.workspace().focus.function(), "");
        QVERIFY(user.graph().find("dense_1/add") != noOp);
        VERIFY_CONTAINS(session.textOf(user.box("dense_1/")), "|dense/kernel ⟨3×2⟩|dense/bias float16 ⟨2⟩");
        VERIFY_CONTAINS(session.outlineRows("dense_1"), "|dense/kernel ⟨3×2⟩|dense/bias float16 ⟨2⟩|");
        for (const QString& shown : {session.outlineRows(), user.rowsOf("Inspector")})
            QVERIFY2(!shown.contains("resource") && !shown.contains("scale_y"), qPrintable(shown));
        user.click("dense_1/");
        VERIFY_CONTAINS(user.rowsOf("Inspector"), "Weights\n[3,2]\tdense/kernel\nfloat16 [2]\tdense/bias\n");
    }

    void aDissolvedLayerKeepsItsWeightsInTheOutline()
    {
        const Model model =
            modelFrom("x = Placeholder; gamma = VarHandleOp[shape=[3]];" +
                          callStatement("y", "f", "x, gamma", "DT_FLOAT DT_RESOURCE"),
                      libraryText({functionText("f(a, g: resource) -> (b = net/out:y:0)",
                                                "net/norm/read = ReadVariableOp(g); net/norm/sum/neg = Neg(a);"
                                                "net/norm/sum/mul = Mul(net/norm/sum/neg:y:0, net/norm/read:value:0);"
                                                "net/out = Neg(net/norm/sum/mul:z:0)")}));
        const OutlineTree tree(model, "f", true, {});
        const int row = tree.nodeOf({{model.graph("f").find("g")}});
        QCOMPARE(tree.label(row), "gamma");
        QCOMPARE(tree.label(tree.node(row).parent), "norm/sum");
    }

    void aWeightInAClosedLayerCanBeSelected()
    {
        const LayeredSession session;
        const Driver& user = session.user;
        const BoxId box = user.box("dense_1/");
        const QPointF point = rowRect(user.scene().boxes[box].rect, user.scene().faceOf(box), 1).center();
        user.workspace().focus.select(hitAt(user.scene(), point, 1).selection(user.scene()));
        user.settle();
        QCOMPARE(user.selected(), "dense/kernel_1");
        VERIFY_CONTAINS(user.rowsOf("Inspector"), "Weight\nName\tdense/kernel\nType\tfloat32 [3,2]");
        QCOMPARE(static_cast<QAbstractItemView&>(user.widget("Outline")).currentIndex().data(), "dense/kernel");
    }

    void theWaitForReadsHasNoCardOfItsOwn()
    {
        const LayeredSession session;
        const Driver& user = session.user;
        QCOMPARE(user.graph().find("NoOp"), noOp);
        user.workspace().focus.enter("layers");
        user.settle();
        QCOMPARE(user.scene().boxOf(user.graph().find("NoOp")), user.box("Identity"));
        QCOMPARE(session.outlineRows("Identity"), "|NoOp NoOp|");
    }

    void inputsAndOutputsGoByTheirKeys()
    {
        const LayeredSession session;
        const Driver& user = session.user;
        VERIFY_CONTAINS(session.textOf(user.box("serving_default_in")), "Input|features|int32");
        VERIFY_CONTAINS(session.textOf(user.scene().boxOf(user.graph().ops(OpKind::Result)[0])), "Output|scores|");
        VERIFY_CONTAINS(session.outlineRows(), "|features int32 input|");
        VERIFY_CONTAINS(session.outlineRows(), "|scores output|");
        VERIFY_CONTAINS(user.rowsOf("Inspector"), "Inputs\nfeatures\tfeatures\nOutputs\nscores\tscale_1/mul:0\n");
    }

    void anEdgeNamesADtypeOtherThanFloat32()
    {
        const LayeredSession session;
        const Scene& scene = session.user.scene();
        Marks marks(scene);
        marks.shapes = session.user.workspace().analysis.shapes();
        QFile picture(session.folder.filePath("picture.svg"));
        exportPicture(scene, marks, Theme::from(lightPalette()), picture.fileName().toStdString());
        QVERIFY(picture.open(QFile::ReadOnly));
        const QString svg = QString::fromUtf8(picture.readAll());
        VERIFY_CONTAINS(svg, ">int32 4×3<");
        VERIFY_CONTAINS(svg, ">4×2<");
    }

    void aScopeHasOneOpCount_data()
    {
        QTest::addColumn<bool>("folds");
        QTest::addColumn<QString>("count");
        QTest::newRow("with the constant and the variables that are folded in from outside") << true << "10";
        QTest::newRow("without parameter rows") << false << "7";
    }

    void aScopeHasOneOpCount()
    {
        QFETCH(const bool, folds);
        QFETCH(const QString, count);
        const LayeredSession session;
        const Driver& user = session.user;
        user.workspace().picture.setOptions({.foldParameters = folds});
        user.settle();
        VERIFY_CONTAINS(session.textOf(user.box("dense_1/")), '|' + count + " ops|");
        VERIFY_CONTAINS(session.outlineRows(), "|dense_1 " + count + '|');
        user.click("dense_1/");
        VERIFY_CONTAINS(user.rowsOf("Inspector"), "Ops\t" + count + '\n');
    }

    void totalsAreTheSameInTheFunctionAndAtTheTopLevel()
    {
        const LayeredSession session;
        const Driver& user = session.user;
        for (const Focus::Path& path : {Focus::Path{"layers"}, Focus::Path()}) {
            user.workspace().focus.showPath(path);
            user.settle();
            VERIFY_CONTAINS(user.rowsOf("Inspector"), "Parameters\t8\n");
            VERIFY_CONTAINS(user.rowsOf("Inspector"), "Multiply-adds\t24\n");
        }
    }
};

GRAFT_SUITE(LayersTest)
#include "layers_test.moc"
