#include "model/base/text.h"
#include "model/graph/argument_origins.h"
#include "model/graph/calls.h"
#include "model/shapes/shapes.h"
#include "model/walk/across_calls.h"
#include "tests/support/containers.h"
#include "tests/support/graphs.h"
#include "tests/support/suite.h"

using namespace graft;
using namespace graft::test;

class CallsTest : public QObject {
    Q_OBJECT
    static QString walk(const Model& model, const std::string& function, const std::string& flags)
    {
        const WalkQuery query =
            parseWalk(model.graph(function), parseArguments({.parameters = walkParameters()}, splitWords(flags)));
        return toQt(join(walkAcrossCalls(model, function, query), "; ", [&](const auto& entry) {
            const Graph& graph = model.graph(entry.first);
            return cat(entry.first, ": ", join(entry.second.ids(), " ", [&](OpId id) { return graph.op(id).name; }));
        }));
    }

    static QString origins(const Model& model, const std::string& function)
    {
        return toQt(join(argumentOrigins(model, function), "; ", [&](const auto& entry) {
            return cat(model.graph(function).op(entry.first).name, '=', entry.second);
        }));
    }

    const Model m_wrapped =
        metaModelFrom("x = Placeholder; w = VarHandleOp[shape=[]]; other = Placeholder;" +
                          callStatement("serve", "wrapper", "x, w", "DT_FLOAT DT_RESOURCE") +
                          callStatement("direct", "layer", "other, w", "DT_FLOAT DT_RESOURCE"),
                      signatureText("serving_default", "x:0", "serve:0"),
                      libraryText({functionText("wrapper(i, h: resource) -> (o = call:output:0)",
                                                callStatement("call", "layer", "i, h", "DT_FLOAT DT_RESOURCE")),
                                   functionText("layer(a, v: resource) -> (out = mul:z:0)",
                                                "read = ReadVariableOp(v); mul = Mul(a, read:value:0)")}));

    /// Each turn adds `step` to `sum`.
    const Model m_loop =
        modelFrom("x = Placeholder; k = Const; loop = While[T={list {type: DT_FLOAT type: DT_FLOAT}}, "
                  "cond={func {name: 'test'}}, body={func {name: 'turn'}}](x, k)",
                  libraryText({functionText("turn(sum, step) -> (more = add:z:0, same = step)", "add = Add(sum, step)"),
                               functionText("test(sum, step) -> (go: bool = less:z:0)", "less = Less(sum, sum)")}));
private Q_SLOTS:

    void labelsCallees()
    {
        const auto describe = [](const Callee& callee) { return cat(callee.label, '=', callee.function); };
        QCOMPARE(join(calleesOf(m_loop, opNamed(m_loop.top, "loop")), " ", describe), "body=turn cond=test");
        QVERIFY(calleesOf(m_loop, opNamed(m_loop.top, "x")).empty());
    }

    void shapesFollowEveryKindOfCall()
    {
        const Model model =
            modelFrom("x = Placeholder[shape=[2]]; p = Placeholder[dtype=bool]; to = Placeholder[dtype=string];"
                      "branch = XlaIf[Tin={list {type: DT_FLOAT}}, Tout={list {type: DT_FLOAT}}, then_branch={func "
                      "{name: 'F'}}, else_branch={func {name: 'F'}}](p, x);"
                      "remote = RemoteCall[Tin={list {type: DT_FLOAT}}, Tout={list {type: DT_FLOAT}}, f={func {name: "
                      "'F'}}](to, x)",
                      unaryFunction("F", "Neg"));
        const Shapes shapes = shapesOf(model);
        for (const char* name : {"branch", "remote"})
            QCOMPARE(shapeText(shapes.of({model.top.find(name), 0})), "[2]");
    }

    void findsCallers()
    {
        const auto describe = [this](const Caller& caller) {
            return cat(caller.function, '/', m_wrapped.graph(caller.function).op(caller.op).name);
        };
        QCOMPARE(join(callersOf(m_wrapped, "layer"), " ", describe), "/direct wrapper/call");
    }

    void aFunctionWithoutANameIsRefused()
    {
        VERIFY_CONTAINS(errorOf([] { return modelFrom("x = Placeholder", unaryFunction("", "Neg")); }),
                        "one of its functions has no name");
    }

    void anEditLeavesNoStaleCopyOfAFunction()
    {
        const Model model =
            modelFrom("x = Placeholder; y = f(x)", unaryFunction("f", "Neg") + unaryFunction("f", "Neg"));
        QVERIFY(!bytesOf(edited(model, "set-type r Abs --function f")).contains("Neg"));
    }

    void twoFunctionsOfOneNameAreNotEdited()
    {
        const Model model = modelFrom("x = Placeholder; y = f(x)",
                                      unaryFunction("f", "Neg") + unaryFunction("f", "g") + unaryFunction("g", "Abs"));
        QVERIFY(callersOf(model, "g").empty());
        VERIFY_CONTAINS(refusalOf(model, "simplify"), "two different functions are named f");
    }

    void servingPathPassesWrappers()
    {
        QCOMPARE(servingPath(m_wrapped), (Words{"wrapper", "layer"}));
        QCOMPARE(servingPath(m_loop), Words());
    }

    void namesWhatReachesArguments()
    {
        QCOMPARE(origins(m_wrapped, "wrapper"), "i=x; h=w");
        QCOMPARE(origins(m_wrapped, "layer"), "a=other, x; v=w");
        QCOMPARE(origins(m_loop, "turn"), "step=k");
    }

    void walkLeavesABodyByTheCallThatEnteredIt()
    {
        QCOMPARE(walk(m_wrapped, "", "--from x"), ": x serve; layer: a mul out; wrapper: i call o");
        QCOMPARE(walk(m_wrapped, "", "--from w --to direct"), ": w direct; layer: v read mul out");
    }

    void walkClimbsIntoEveryCaller()
    {
        QCOMPARE(walk(m_wrapped, "layer", "--to read"), ": w serve direct; layer: v read; wrapper: h call");
        QCOMPARE(walk(m_wrapped, "layer", "--from read --stop mul"), "layer: read mul");
    }

    void walkGoesRoundALoop()
    {
        QCOMPARE(walk(m_loop, "", "--from k"), ": k loop; test: sum step less go; turn: sum step add more same");
    }

    void inlinesRepeatedly()
    {
        const Model flat = edited(m_wrapped, "inline");
        QCOMPARE(inputsOf(flat.top, "serve"), "serve/call");
        QCOMPARE(inputsOf(flat.top, "serve/call/mul"), "x serve/call/read");
        QVERIFY(flat.library.functions().empty());
        QCOMPARE(edited(m_wrapped, "inline serve").library.functions().size(), 1);
    }

    void inlineKeepsControlOrder()
    {
        const Model model =
            modelFrom("x = Placeholder; first = NoOp; c = f(x, ^first); last = NoOp(^c)",
                      libraryText({functionText("f(a) -> (b = a, ^effect)", "k = Const; effect = Neg(k:output:0)")}));
        const Model flat = edited(model, "inline c");
        QCOMPARE(inputsOf(flat.top, "c/inputs_ready"), "^first");
        QCOMPARE(inputsOf(flat.top, "c/k"), "^c/inputs_ready");
        QCOMPARE(inputsOf(flat.top, "c"), "x ^c/effect ^c/inputs_ready");
        QCOMPARE(inputsOf(flat.top, "last"), "^c");
    }

    void inlineEndsOnRecursionAndOnExplosion()
    {
        const Model recursive =
            modelFrom("x = Placeholder; c = f(x)", libraryText({functionText("f(a) -> (b = c:b:0)", "c = f(a)")}));
        VERIFY_CONTAINS(toQt(outcomesOf(recursive, "inline")[0].report.warnings.at(0).cause), "leads into a recursion");
        QCOMPARE(servingPath(recursive), Words{"f"});

        std::vector<std::string> doubling{functionText("f0(a) -> (b = a)", "")};
        for (int level = 1; level < 70; ++level)
            doubling.push_back(functionText(cat('f', level, "(a) -> (b = q:b:0)"),
                                            cat("p = f", level - 1, "(a); q = f", level - 1, "(p:b:0)")));
        VERIFY_CONTAINS(refusalOf(modelFrom("x = Placeholder; c = f69(x)", libraryText(doubling)), "inline"),
                        "more than 2,000,000 ops");
        VERIFY_CONTAINS(refusalOf(m_loop, "inline loop"), "it is a While, and only a plain call");
    }
};
GRAFT_SUITE(CallsTest)
#include "calls_test.moc"
