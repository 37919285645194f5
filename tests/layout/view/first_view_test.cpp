#include "layout/view/face.h"
#include "layout/view/first_view.h"
#include "model/base/text.h"
#include "tests/support/graphs.h"
#include "tests/support/networks.h"
#include "tests/support/suite.h"

using namespace graft;
using namespace graft::test;

namespace {
/// The titles of the main path's boxes, separated by ` | `.
QString boxesShown(const Hierarchy& hierarchy, const Expansion& expansion)
{
    QStringList titles;
    for (ItemId id = 1; id < hierarchy.itemCount();
         id = expansion.isOpen(hierarchy, id) ? id + 1 : hierarchy.item(id).end)
        if (!expansion.isOpen(hierarchy, id) && hierarchy.item(id).role == Role::Main)
            titles +=
                toQt(hierarchy.item(id).op == noOp ? titleOf(hierarchy, id) : std::string(hierarchy.shortName(id)));
    return titles.join(" | ");
}

QString firstBoxesOf(const std::string& statements)
{
    const Hierarchy hierarchy(modelFrom(statements).top, {});
    return boxesShown(hierarchy, firstViewOf(hierarchy).expansion);
}

ItemId itemTitled(const Hierarchy& hierarchy, const std::string& title)
{
    for (ItemId id = 1; id < hierarchy.itemCount(); ++id)
        if (titleOf(hierarchy, id) == title)
            return id;
    throw std::runtime_error("no item has the title " + title);
}

QString rowsTitled(const Hierarchy& hierarchy, const std::string& title)
{
    const Face face = faceOf(hierarchy, itemTitled(hierarchy, title), {});
    return toQt(join(face.rows, " | ",
                     [](const FaceRow& row) { return std::string(trimmed(cat(row.label, ' ', row.value))); }));
}

Network twelveLayers(const std::string& oddActivation = "Relu")
{
    Network network;
    network.convolve("stem/", 8);
    for (int layer = 0; layer < 12; ++layer)
        network.residual(cat("net/layer_", layer, "/a/"), cat("net/layer_", layer, "/b/"),
                         cat("net/layer_", layer, "/add"), 8, layer == 5 ? oddActivation : "Relu");
    network.convolve("net/head/", 2);
    return network;
}
} // namespace

class FirstViewTest : public QObject {
    Q_OBJECT

private Q_SLOTS:

    void likeLayersAreOneBoxThatDescribesOneOfThem()
    {
        const Hierarchy hierarchy(modelFrom(twelveLayers().finish()).top, {});
        QCOMPARE(boxesShown(hierarchy, firstViewOf(hierarchy).expansion), "x | stem | layer × 12 | head | y");
        QCOMPARE(rowsTitled(hierarchy, "layer × 12"), "Conv2D 3×3, 8 → ReLU | Conv2D 3×3, 8 → ReLU → Add");
        QCOMPARE(faceOf(hierarchy, itemTitled(hierarchy, "layer × 12"), {}).size, "13.8K params");
        QCOMPARE(rowsTitled(hierarchy, "head"), "Conv2D 3×3, 2 → ReLU | kernel ⟨3×3×8×2⟩");
    }

    void theOneThatDiffersIsMarked()
    {
        const Hierarchy hierarchy(modelFrom(twelveLayers("Tanh").finish()).top, {});
        VERIFY_CONTAINS(rowsTitled(hierarchy, "layer × 12"), "ReLU → Add | ≠ layer_5 differs");
        VERIFY_CONTAINS(rowsTitled(hierarchy, "layer_5"), "Tanh → Add | ≠ differs");
        QVERIFY(!rowsTitled(hierarchy, "layer_6").contains("differs"));
    }

    void siblingsWithOnePrefixAreABlock()
    {
        Network network;
        for (int block = 1; block <= 7; ++block) {
            network.convolve(cat("block_", block, "_expand_1/"), block < 5 ? 8 * block : 64);
            network.apply(cat("re_lu_", block, "/Relu6"), "Relu6");
            network.convolve(cat("block_", block, "_project_1/"), 4);
        }
        QCOMPARE(firstBoxesOf(network.finish()), "x | block_1 | block_2 | block_3 | block_4 | block_5–7 × 3 | y");
    }

    void withoutNamesLayersAndResidualBlocksAreFoundByTheirFlow()
    {
        Network network;
        network.convolve("stem/", 4);
        for (char letter = 'a'; letter <= 'l'; ++letter)
            network.residual(cat(letter, 'p'), cat(letter, 'q'), cat(letter, "sum"), letter < 'g' ? 8 : 16);
        const Hierarchy hierarchy(modelFrom(network.finish()).top, {});
        const QString boxes = boxesShown(hierarchy, firstViewOf(hierarchy).expansion);
        QCOMPARE(boxes, "x | stem | apconv … fpconv × 6 | gpconv … lpconv × 6 | y");
    }

    void aLongChainOfUnlikeLayersIsCutIntoSpans()
    {
        Network network;
        for (int layer = 1; layer <= 200; ++layer)
            network.convolve(cat("conv", layer, '/'), layer);
        const QString boxes = firstBoxesOf(network.finish());
        QVERIFY2(boxes.count('|') <= 13, qPrintable(boxes));
        VERIFY_CONTAINS(boxes, "x | conv1 … conv");
    }

    void aCardNamesItsFormAndNotItsShapeArithmetic()
    {
        Network network;
        network.statements +=
            "; act/three = Const[value={tensor { dtype: DT_FLOAT float_val: 3 }}]"
            "; act/six = Const[value={tensor { dtype: DT_FLOAT float_val: 6 }}]"
            "; act/size = Shape(x); act/axis = Const[dtype=int32]; act/count = Prod(act/size, act/axis)"
            "; act/flat = Reshape(x, act/count); act/add = Add(act/flat, act/three); act/ramp = Relu6(act/add)"
            "; act/sixth = RealDiv(act/ramp, act/six); act/mul = Mul(act/flat, act/sixth)";
        QCOMPARE(rowsTitled(Hierarchy(modelFrom(network.statements).top, {}), "act"), "Hard swish");
    }

    void aGroupsResultIsNoWeightAndNothingThatOnlySideWorkReads()
    {
        const Model model =
            modelFrom("x = Placeholder; d/w = VariableV2; d/w/read = Identity(d/w); d/m = MatMul(x, d/w/read); "
                      "d/r = Relu(d/m); y = Neg(d/r); gradients/g = Mul(d/m, d/w/read); save/s = Neg(d/w)");
        const Hierarchy hierarchy(model.top, {});
        QVERIFY(hierarchy.resultsOf(itemTitled(hierarchy, "d")) == std::vector<Tensor>({{model.top.find("d/r"), 0}}));
    }

    void anEditKeepsInSightWhatWasAndOpensNothingElse()
    {
        const Model model = modelFrom(twelveLayers().finish());
        const Hierarchy before(model.top, {});
        Expansion expansion = firstViewOf(before).expansion;
        const Hierarchy after(
            edited(model, "rename net/ body/; insert body/layer_3/add Neg(x); add y/other Neg --input y").top, {});
        expansion.keepInSight(before, after);
        QCOMPARE(boxesShown(after, expansion), "x | stem | layer × 12 | head | y | y/other");
    }
};

GRAFT_SUITE(FirstViewTest)
#include "first_view_test.moc"
