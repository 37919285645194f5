#include "layout/engine/lay_out.h"
#include "layout/view/first_view.h"
#include "model/base/text.h"
#include "model/platform/files.h"
#include "tests/support/graphs.h"
#include "tests/support/networks.h"
#include "tests/support/suite.h"

#include <QTemporaryDir>

#include <random>

using namespace graft;
using namespace graft::test;

namespace {
Scene sceneOf(const Graph& graph, const Expansion& expansion = {true}, const ViewOptions& options = {},
              const PlacerOptions& placing = {}, std::shared_ptr<const Routes>* routes = nullptr,
              const Scene* before = nullptr)
{
    TextMetrics metrics;
    for (FontWidths* font : {&metrics.title, &metrics.subtitle, &metrics.row})
        font->advances.fill(6);
    Placer placer(placing);
    return layOut(std::make_shared<const Hierarchy>(graph, options), expansion, metrics, placer, {}, routes, before);
}

QString edgesOf(const Scene& scene)
{
    QStringList curves;
    for (const Curve& curve : scene.curves)
        curves += toQt(cat(scene.hierarchy->key(scene.boxes[curve.from].item), '>',
                           scene.hierarchy->key(scene.boxes[curve.to].item)));
    curves.sort();
    return curves.join(' ');
}

/// What is wrong with a picture, or nothing.
QString faultOf(const Scene& scene)
{
    const auto name = [&](BoxId box) { return toQt(scene.hierarchy->key(scene.boxes[box].item)); };
    const auto grown = [&](BoxId box, double by) { return scene.boxes[box].rect.adjusted(-by, -by, by, by); };
    for (BoxId id = 0; id < std::ssize(scene.boxes); ++id) {
        const BoxId parent = scene.boxes[id].parent;
        if (!(parent == noBox ? scene.bounds : scene.boxes[parent].rect).contains(grown(id, -0.1)))
            return name(id) + " sticks out";
        for (const SpatialIndex* index : {&scene.faceIndex, &scene.borderIndex})
            for (const BoxId other : index->find(grown(id, -0.1)))
                if (other != id && scene.boxes[other].parent == parent)
                    return name(id) + " overlaps " + name(other);
    }
    std::set<std::pair<OpId, int>> drawn;
    for (const Curve& curve : scene.curves) {
        const std::span<const QPointF> points = scene.pointsOf(curve);
        const QString label = name(curve.from) + '>' + name(curve.to);
        if (!grown(curve.from, 0.1).contains(points.front()) || !grown(curve.to, 0.1).contains(points.back()))
            return label + " misses its boxes";
        for (std::size_t at = 0; at + 3 < points.size(); at += 3)
            for (const BoxId crossed : scene.faceIndex.find(QRectF(points[at], points[at + 3]).normalized()))
                if (grown(crossed, -1)
                        .intersects(QRectF(points[at], points[at + 3]).normalized().adjusted(0, 0, 0.01, 0.01)))
                    return label + " runs through " + name(crossed);
        for (const Edge& edge : scene.edgesOf(curve))
            if (curve.from == scene.boxOf(edge.source.op) && curve.to == scene.boxOf(edge.consumer))
                drawn.emplace(edge.consumer, edge.slot);
    }
    for (const Edge& edge : scene.hierarchy->edges()) {
        const BoxId from = scene.boxOf(edge.source.op);
        const BoxId to = scene.boxOf(edge.consumer);
        if (from != to && !drawn.contains({edge.consumer, edge.slot}) &&
            scene.boxes[from].stubs.out.count + scene.boxes[to].stubs.in.count == 0)
            return name(from) + '>' + name(to) + " is neither drawn nor a stub";
    }
    return {};
}

/// Ops in random scopes, which therefore feed each other in cycles, with some loops and control edges.
std::string randomStatements(unsigned seed)
{
    std::mt19937 random(seed);
    const auto below = [&](std::size_t limit) { return random() % limit; };
    std::vector<std::string> names{"x"};
    std::string statements = "x = Placeholder";
    const std::size_t reach = 2 + below(30);
    for (int index = 0, count = 5 + below(120); index < count; ++index) {
        std::string name;
        for (std::size_t depth = below(4); depth > 0; --depth)
            name += cat(static_cast<char>('a' + below(3)), '/');
        name += cat(std::string(1 + below(12), 'n'), index);
        const auto earlier = [&] { return names[names.size() - 1 - below(std::min(reach, names.size()))]; };
        const std::string first = earlier();
        const std::string second = earlier();
        const std::size_t kind = below(20);
        statements += ';' + (kind == 0 ? loopStatements(name, first, second)
                                       : cat(name, kind < 3 ? " = Neg(" : " = Add(", first, kind < 3 ? ", ^" : ", ",
                                             second, ')'));
        names.push_back(kind == 0 ? name + "/Exit" : name);
    }
    return statements;
}

constexpr auto residualStatements =
    "x = Placeholder; b/c/p = Neg(x); b/c/q = Neg(b/c/p); b/add = Add(x, b/c/q); y = Neg(b/add)";
} // namespace

class LayOutTest : public QObject {
    Q_OBJECT

private Q_SLOTS:

    void skipConnectionShowsAtEveryFoldLevel()
    {
        const Model model = modelFrom(residualStatements);
        QCOMPARE(edgesOf(sceneOf(model.top, {})), "b/>y x>b/");
        QCOMPARE(edgesOf(sceneOf(model.top, {false, {"b/"}})), "b/add>y b/c/>b/add x>b/add x>b/c/");
        QCOMPARE(edgesOf(sceneOf(model.top)), "b/add>y b/c/p>b/c/q b/c/q>b/add x>b/add x>b/c/p");
    }

    void earlierRoutesChangeNothingInThePicture()
    {
        std::shared_ptr<const Routes> routes;
        for (unsigned seed = 0; seed < 12; ++seed) {
            const std::string statements = randomStatements(seed);
            for (const char* more : {"", "; a/b/added = Neg(x)", "; a/b/added_with_a_long_name = Neg(x)"}) {
                const Model model = modelFrom(statements + more);
                const ViewOptions options{.flow = seed % 3 == 0 ? Flow::Right : Flow::Down};
                const Scene afresh = sceneOf(model.top, {true}, options);
                const Scene again = sceneOf(model.top, {true}, options, {}, &routes);
                QVERIFY(std::ranges::equal(again.boxes, afresh.boxes, {}, &Box::rect, &Box::rect));
                QVERIFY(std::ranges::equal(again.curves, afresh.curves, {}, &Curve::labelRoom, &Curve::labelRoom));
                QCOMPARE(again.points, afresh.points);
            }
        }
    }

    void onlyWhatChangedIsPlacedAgain()
    {
        const std::string diamond = "; a/l = Neg(a/x); a/r = Relu(a/x); a/y = Add(a/l, a/r)";
        const PlacerOptions broken{.helper = "/bin/false"};
        std::shared_ptr<const Routes> routes;
        QCOMPARE(sceneOf(modelFrom("a/x = Placeholder" + diamond).top, {true}, {}, {}, &routes).standByCount, 0);
        // Without a helper, a piece that is placed again shows by the stand-by layout.
        const Model grown = modelFrom("x = Placeholder; y = Neg(x); a/x = Placeholder" + diamond);
        QCOMPARE(sceneOf(grown.top, {true}, {}, broken, &routes).standByCount, 0);
        const Model changed = modelFrom("a/x = Placeholder; a/z = Exp(a/x)" + diamond);
        QCOMPARE(sceneOf(changed.top, {true}, {}, broken, &routes).standByCount, 5);
        QVERIFY(!routes);
    }

    void oneTensorReadTwiceGivesTwoEdges()
    {
        const Scene scene = sceneOf(modelFrom("x = Placeholder; y = Mul(x, x)").top);
        QCOMPARE(edgesOf(scene), "x>y x>y");
        QVERIFY(scene.pointsOf(scene.curves[0]).back() != scene.pointsOf(scene.curves[1]).back());
    }

    void onlyTheBackEdgeOfALoopIsMarked()
    {
        const Scene scene = sceneOf(modelFrom("x = Placeholder;" + loopStatements("w", "x", "x")).top);
        QCOMPARE(std::ranges::count_if(scene.curves, &Curve::loops), 1);
        QCOMPARE(scene.graph().op(scene.itemOf(std::ranges::find_if(scene.curves, &Curve::loops)->from).op).type,
                 "NextIteration");
    }

    void hubKeepsOneEdgeAndTheRestBecomeStubs()
    {
        std::string statements = "mask = Placeholder; a0x = Placeholder";
        for (int index = 1; index <= 20; ++index)
            statements += cat("; a", index, "x = Add(a", index - 1, "x, mask)");
        const Scene scene = sceneOf(modelFrom(statements).top, {true}, {.blocks = false});
        QCOMPARE(edgesOf(scene).count("mask>"), 1);
        QCOMPARE(scene.boxes[scene.boxOf(scene.graph().find("mask"))].stubs.out.count, 19);
        QCOMPARE(scene.faceOf(scene.boxOf(scene.graph().find("a7x"))).rows.back().label, "mask");
    }

    void massesOfControlEdgesAreCountedAtBothEnds()
    {
        std::string statements = "x = Placeholder";
        std::string waits;
        for (char letter = 'a'; letter <= 't'; ++letter) {
            statements += cat("; all/", letter, " = Neg(x)");
            waits += cat(", ^all/", letter);
        }
        const Model model = modelFrom(cat(statements, "; p = Neg(x", waits, "); all/q2 = Neg(x", waits, ')'));
        const auto stubsOf = [](const Scene& scene, const char* name) {
            return scene.boxes[scene.boxOf(scene.graph().find(name))].stubs;
        };
        const Scene open = sceneOf(model.top, {true}, {.blocks = false});
        QCOMPARE(stubsOf(open, "p").in.count, 20);
        QCOMPARE(stubsOf(open, "all/c").out.count, 2);
        // Edges within a closed scope do not count.
        QCOMPARE(stubsOf(sceneOf(model.top, {}, {.blocks = false}), "all/c").out.count, 20);
        QCOMPARE(stubsOf(sceneOf(model.top, {true}, {.controlEdges = false, .blocks = false}), "p").in.count, 0);
    }

    void aBackboneWithManyReadersKeepsItsHeadsBelowIt()
    {
        std::string statements = "x = Placeholder; backbone = Neg(x)";
        for (char letter = 'a'; letter <= 'p'; ++letter)
            statements += cat("; size", letter, " = Shape(backbone); head", letter, " = Neg(backbone)");
        const Scene scene = sceneOf(modelFrom(statements).top, {true}, {.blocks = false});
        QCOMPARE(edgesOf(scene).count("backbone>head"), 16);
        QVERIFY(edgesOf(scene).count("backbone>size") <= 1);
    }

    void operandsArriveInTheirOrder()
    {
        const Scene scene =
            sceneOf(modelFrom("a = Placeholder; b = Placeholder; p = RealDiv(a, b); q = RealDiv(b, a)").top);
        std::map<std::pair<OpId, int>, double> arrivals;
        for (const Curve& curve : scene.curves)
            arrivals[{scene.edgesOf(curve)[0].consumer, scene.edgesOf(curve)[0].slot}] =
                scene.pointsOf(curve).back().x();
        for (const OpId op : {scene.graph().find("p"), scene.graph().find("q")})
            QVERIFY(arrivals.at({op, 0}) < arrivals.at({op, 1}));
    }

    void aLongChainGoesOnInColumnsThatStayWhenABoxIsOpened()
    {
        Network network;
        for (int layer = 1; layer <= 20; ++layer)
            network.convolve(cat("net/conv", layer, '/'), layer);
        const Model model = modelFrom(network.finish() + "; skip = Add(net/conv2/activation, y)");
        for (const Flow flow : {Flow::Down, Flow::Right}) {
            Expansion expansion = firstViewOf(Hierarchy(model.top, {})).expansion;
            const auto turnsOf = [&](const Scene& scene) {
                return std::ranges::count_if(scene.curves, [&](const Curve& curve) {
                    const QPointF way = scene.pointsOf(curve).back() - scene.pointsOf(curve).front();
                    return (flow == Flow::Down ? way.y() : way.x()) < 0;
                });
            };
            const Scene closed = sceneOf(model.top, expansion, {.flow = flow});
            QCOMPARE(faultOf(closed), "");
            QVERIFY(turnsOf(closed) >= 2);
            QVERIFY(std::max(closed.bounds.width(), closed.bounds.height()) < 2000);
            expansion.exceptions.insert("net/conv9/");
            const Scene opened = sceneOf(model.top, expansion, {.flow = flow});
            QCOMPARE(faultOf(opened), "");
            QCOMPARE(turnsOf(opened), turnsOf(closed));
        }
    }

    void skipsGoStraightAcrossColumns()
    {
        Network network;
        for (int layer = 1; layer <= 20; ++layer)
            network.convolve(cat("net/conv", layer, '/'), layer);
        const std::string chain = network.finish();
        for (int from = 1; from < 19; from += 2) {
            for (int to = from + 2; to <= 20; to += 3) {
                const Model model = modelFrom(cat(chain, "; net/conv", to, "/skip = Neg(net/conv", from, "/activation)",
                                                  "; net/conv", to, "/sum = Add(net/conv", to, "/skip, net/conv", to,
                                                  "/activation)", "; both = Add(y, net/conv", to, "/sum)"));
                const Scene scene = sceneOf(model.top, firstViewOf(Hierarchy(model.top, {})).expansion);
                QCOMPARE(faultOf(scene), "");
                // No curve goes further up or down than a bend beyond the rows of its ends.
                for (const Curve& curve : scene.curves) {
                    const QRectF ends = scene.boxes[curve.from].rect | scene.boxes[curve.to].rect;
                    if (scene.boxes[curve.from].parent == scene.boxes[curve.to].parent)
                        for (const QPointF point : scene.pointsOf(curve))
                            QVERIFY(point.y() > ends.top() - 80 && point.y() < ends.bottom() + 80);
                }
            }
        }
    }

    void columnsOutlastASmallEditAndCanBeSwitchedOff()
    {
        const auto chainOf = [](int layers, const ViewOptions& options, const Scene* before = nullptr) {
            Network network;
            for (int layer = 1; layer <= layers; ++layer)
                network.convolve(cat("net/conv", layer, '/'), layer);
            const Model model = modelFrom(network.finish());
            return sceneOf(model.top, firstViewOf(Hierarchy(model.top, {})).expansion, options, {}, nullptr, before);
        };
        const auto headsOf = [](const Scene& scene) {
            return join(scene.columns.value_or(std::vector<ColumnStart>()), " ",
                        [](const ColumnStart& start) { return start.key; });
        };
        const Scene before = chainOf(20, {});
        QVERIFY(headsOf(chainOf(22, {})) != headsOf(before));
        QCOMPARE(headsOf(chainOf(22, {}, &before)), headsOf(before));
        QCOMPARE(headsOf(chainOf(20, {.columns = false})), "");
        QCOMPARE(headsOf(chainOf(4, {})), "");
    }

    void concatIsNoHubAndRowsStayShort()
    {
        std::string statements;
        std::vector<std::string> inputs;
        for (char letter = 'a'; letter <= 't'; ++letter)
            statements += inputs.emplace_back(1, letter) + " = Placeholder;";
        const Scene scene = sceneOf(
            modelFrom(cat(statements, "axis = Const[dtype=int32]; y = ConcatV2[N=20](", join(inputs, ", "), ", axis)"))
                .top);
        QCOMPARE(scene.curves.size(), inputs.size());
        QCOMPARE(faultOf(scene), "");
        std::map<double, int> boxesInRow;
        for (const Box& box : scene.boxes)
            QVERIFY(++boxesInRow[box.rect.top()] <= 9);
    }

    void bookkeepingStandsBesideTheMainPath()
    {
        const Scene scene = sceneOf(
            modelFrom("save/a = Placeholder; save/b = Neg(save/a); save/c = Neg(save/b); x = Placeholder; y = Neg(x)")
                .top,
            {});
        QVERIFY(scene.boxes[scene.boxOf(scene.graph().find("save/a"))].rect.left() >
                scene.boxes[scene.boxOf(scene.graph().find("y"))].rect.right());
    }

    void pieceWithTheMostOpsLeadsThoughAnotherIsTaller()
    {
        const Scene scene = sceneOf(modelFrom("a = Placeholder; b = Neg(a); c = Neg(b); x = Placeholder; m/p = Neg(x); "
                                              "m/q = Neg(m/p); m/r = Neg(m/q)")
                                        .top,
                                    {});
        QVERIFY(scene.boxes[scene.boxOf(scene.graph().find("x"))].rect.right() <
                scene.boxes[scene.boxOf(scene.graph().find("a"))].rect.left());
    }

    void readerStartsWhereDataComesIn()
    {
        const Model model = modelFrom("r = RandomUniform; a = Neg(r); b = Neg(a); x = Placeholder; y = Add(b, x)");
        for (const Flow flow : {Flow::Down, Flow::Right}) {
            const Scene scene = sceneOf(model.top, {true}, {.flow = flow});
            QCOMPARE(scene.start, scene.boxOf(model.top.find("x")));
        }
        QCOMPARE(sceneOf(Graph()).start, noBox);
    }

    void walkAloneHasStubsForItsBoundary()
    {
        const Model model = modelFrom("x = Placeholder; a = Neg(x); b = Neg(a); y = Neg(b)");
        const Scene scene = sceneOf(model.top, {}, {.only = std::make_shared<OpSet>(std::vector<OpId>{1, 2})});
        QCOMPARE(edgesOf(scene), "a>b");
        QCOMPARE(scene.faceOf(0).rows.back().label, "x:0");
        QCOMPARE(scene.faceOf(1).rows.back().label, "b:0");
    }

    void randomGraphsGiveSoundAndRepeatablePictures()
    {
        for (unsigned seed = 0; seed < 60; ++seed) {
            const Model model = modelFrom(randomStatements(seed));
            const ViewOptions options{.flow = seed % 3 == 0 ? Flow::Right : Flow::Down, .scopes = seed % 5 != 0};
            const Expansion expansion{seed % 2 == 0, {"a/", "b/c/"}};
            const Scene scene = sceneOf(model.top, expansion, options);
            QVERIFY2(faultOf(scene).isEmpty(), qPrintable(QString("seed %1: %2").arg(seed).arg(faultOf(scene))));
            QCOMPARE(scene.standByCount, 0);
            QVERIFY(sceneOf(model.top, expansion, options).points == scene.points);
        }
    }

    void deepScopesAndLongChainsNeedNoRecursion()
    {
        std::vector<OpPtr> ops{std::make_shared<Op>(makePlaceholder("x", tf::DT_FLOAT, {}))};
        std::string scope;
        for (int index = 1; index < 30'000; ++index) {
            scope += index < 3000 ? "s/" : "";
            ops.push_back(
                std::make_shared<Op>(makeOp(cat(index < 3000 ? scope : "", 'n', index), "Neg", {{index - 1, 0}})));
        }
        const Scene scene = sceneOf(Graph(ops));
        QCOMPARE(scene.curves.size(), ops.size() - 1);
        QCOMPARE(scene.standByCount, 0);
    }

    void pictureComesWhateverTheHelperDoes_data()
    {
        QTest::addColumn<QByteArray>("script");
        QTest::newRow("is missing") << QByteArray();
        QTest::newRow("crashes") << QByteArray("read -r line; kill -SEGV $$");
        QTest::newRow("exits at once") << QByteArray("exit 0");
        QTest::newRow("hangs") << QByteArray("exec sleep 600");
        QTest::newRow("answers words") << QByteArray("while read -r line; do echo no idea; done");
        QTest::newRow("answers too little") << QByteArray("while read -r line; do echo 5; done");
        QTest::newRow("puts all in one place")
            << QByteArray("while read -r gap count rest; do yes 7 | head -n $count | xargs; done");
        QTest::newRow("never ends its line") << QByteArray("exec cat /dev/zero");
    }

    void pictureComesWhateverTheHelperDoes()
    {
        QFETCH(const QByteArray, script);
        const QTemporaryDir folder;
        const QString helper = folder.filePath("helper");
        if (!script.isEmpty()) {
            writeFile(helper.toStdString(), "#!/bin/sh\n" + script.toStdString() + '\n');
            QFile::setPermissions(helper, QFile::ReadOwner | QFile::ExeOwner);
        }
        const Model model = modelFrom(residualStatements);
        const Scene scene = sceneOf(model.top, {true}, {}, {helper.toStdString(), std::chrono::milliseconds(300)});
        QVERIFY(scene.standByCount > 0);
        QCOMPARE(faultOf(scene), "");
        QCOMPARE(edgesOf(scene), edgesOf(sceneOf(model.top)));
    }

    void edgesOfAnUnrolledLoopReachTheirSteps()
    {
        std::string statements = "x = Placeholder; u = Unpack[num=15](x); v = Unpack[num=15](x); rnn/s0x = Neg(u)";
        for (int step = 1; step < 30; ++step)
            statements +=
                cat("; rnn/s", step, "x = Add(rnn/s", step - 1, "x, ", step < 15 ? "u:" : "v:", step % 15, ')');
        const Scene scene = sceneOf(modelFrom(statements).top);
        QVERIFY(std::ranges::none_of(scene.curves, [&](const Curve& curve) { return scene.boxes[curve.to].open; }));
        VERIFY_CONTAINS(edgesOf(scene), "v>rnn/s29x");
    }
};

GRAFT_SUITE(LayOutTest)
#include "lay_out_test.moc"
