#include "model/base/text.h"
#include "model/walk/query.h"
#include "model/walk/walk.h"
#include "tests/support/graphs.h"
#include "tests/support/suite.h"

using namespace graft;
using namespace graft::test;

class WalkTest : public QObject {
    Q_OBJECT
    static WalkQuery queryOf(const Graph& graph, const std::string& flags)
    {
        return parseWalk(graph, parseArguments({.parameters = walkParameters()}, splitWords(flags)));
    }

    static QString walk(const Model& model, const std::string& flags)
    {
        return namesOf(model.top, runWalk(model.top, queryOf(model.top, flags)));
    }

    const Model m_diamond = modelFrom(
        "x = Placeholder; k = Const; a = Mul(x, k); b = Relu(a); c = Neg(a); y = Add(b, c); late = Const(^b)");
private Q_SLOTS:

    void followsFlags_data()
    {
        QTest::addColumn<QString>("expected");
        QTest::newRow("--from b") << "b y";
        QTest::newRow("--from a:0") << "b c y";
        QTest::newRow("--to b") << "x k a b";
        QTest::newRow("--from x --to b") << "x a b";
        QTest::newRow("--from b --to c") << "";
        QTest::newRow("--from b --to c --union") << "x k a b c y";
        QTest::newRow("--from b --control") << "b y late";
        QTest::newRow("--from b --control --stop b") << "b late";
        QTest::newRow("--to y --stop b") << "x k a c y";
        QTest::newRow("--from x --from a --exclusive") << "b c y";
        QTest::newRow("--from x --from a --within [a,b]") << "a b";
        QTest::newRow("--to y --skip-type Add --skip-type Mul") << "b c y";
    }

    void followsFlags()
    {
        QFETCH(const QString, expected);
        QCOMPARE(walk(m_diamond, QTest::currentDataTag()), expected);
        const WalkQuery query = queryOf(m_diamond.top, QTest::currentDataTag());
        QVERIFY(queryOf(m_diamond.top, joinWords(walkWords(m_diamond.top, query))) == query);
    }

    void stopBlocksOnePortOnly()
    {
        const Model model = modelFrom("x = Placeholder; s = Unpack[num=2](x); a = Relu(s:0); b = Relu(s:1)");
        QCOMPARE(walk(model, "--from x --stop s:0"), "x s b");
    }

    void crossesLoops()
    {
        const Model model = modelFrom("x = Placeholder; k = Const;" + loopStatements("w", "x", "k"));
        QCOMPARE(walk(model, "--from w/Next --to w/Exit --within 'Merge|Next|Switch|Exit'"),
                 "w/Merge w/Switch w/Next w/Exit");
    }

    void deepChainNeedsNoStack()
    {
        tf::GraphDef chain = graphDefFrom("n0 = Placeholder");
        for (int at = 1; at < 100000; ++at) {
            tf::NodeDef& node = *chain.add_node();
            node.set_name(cat('n', at));
            node.add_input(cat('n', at - 1));
        }
        const Model model = modelOf(chain);
        QCOMPARE(runWalk(model.top, queryOf(model.top, "--to n99999")).size(), 100000);
    }

    void pathIsShortestAndTakesControlEdges()
    {
        const Model model =
            modelFrom("x = Placeholder; a = Neg(x); b = Neg(a); c = Neg(b); n = NoOp(^x); y = Neg(c, ^n)");
        const std::vector targets{model.top.find("y")};
        QCOMPARE(namesOf(model.top, OpSet(shortestPath(model.top, model.top.find("x"), targets))), "x n y");
        QVERIFY(shortestPath(model.top, model.top.find("c"), std::vector{model.top.find("n")}).empty());
    }

    void boundaryListsWhatCrosses()
    {
        const Graph& graph = m_diamond.top;
        const Boundary boundary = boundaryOf(graph, runWalk(graph, queryOf(graph, "--from a --to b")));
        QVERIFY(boundary.inputs == resolveTensors(graph, {"x", "k"}));
        QVERIFY(boundary.outputs == resolveTensors(graph, {"a", "b"}));
    }

    void growingStopsAtTheBoundary()
    {
        const Graph& graph = m_diamond.top;
        QCOMPARE(namesOf(graph, growWithin(graph, resolveOps(graph, {"b"}), OpSet(resolveOps(graph, {"a"})))),
                 "a b c y");
    }

    void unknownNameGetsSuggestions()
    {
        VERIFY_CONTAINS(errorOf([&] { return walk(m_diamond, "--from latte"); }), "did you mean late");
    }
};
GRAFT_SUITE(WalkTest)
#include "walk_test.moc"
