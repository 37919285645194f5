#include "model/base/text.h"
#include "model/formats/graph_writer.h"
#include "model/graph/names.h"
#include "model/steps/step_table.h"
#include "tests/support/graphs.h"
#include "tests/support/saving.h"
#include "tests/support/suite.h"

using namespace graft;
using namespace graft::test;

class StepsTest : public QObject {
    Q_OBJECT
    static void addColumns()
    {
        QTest::addColumn<QString>("graph");
        QTest::addColumn<QString>("expected");
    }

    /// A row is named by its steps.
    static void row(const char* steps, const std::string& graph, const char* expected)
    {
        QTest::newRow(steps) << toQt(graph) << expected;
    }

    static QString warningsOf(const Model& model, std::string_view steps)
    {
        return textOf(outcomesOf(model, steps).back().report.warnings);
    }

    static QString attrOf(const Model& model, std::string_view op, std::string_view key)
    {
        const tf::AttrValue* value = opNamed(model.top, op).attrs.find(key);
        return value ? toQt(attrText(*value)) : QString();
    }

    const std::string m_chain = "x = Placeholder; z = Placeholder; a = Neg(x); y = Add(a, x)";
    const std::string m_guarded = "x = Placeholder; g = NoOp; a = Identity(x, ^g); b = Identity(a); y = Neg(b); "
                                  "late = Const(^b)";
    const std::string m_cond = "x = Placeholder; p = Placeholder[dtype=bool]; s = Switch(x, p); t = Identity(s:1); "
                               "k = Const(^t); f = Neg(s); m = Merge(f, k)";
    const std::string m_loop = "x = Placeholder; z = Placeholder; k = Const;" + loopStatements("w", "x", "k");
private Q_SLOTS:

    void rewires_data()
    {
        addColumns();
        row("reroute x=z", m_chain, "x z a=Neg(z) y=Add(a z)");
        row("reroute x=z --only y", m_chain, "x z a=Neg(x) y=Add(a z)");
        row("reroute x=a", m_chain, "x z a=Neg(x) y=Add(a a)");
        row("reroute x=z a=x", m_chain, "x z a=Neg(z) y=Add(x z)");
        row("add n Abs --input x; reroute x=n --only a", m_chain, "x z a=Neg(n) y=Add(a x) n=Abs(x)");
        row("replace x=z --target y", m_chain, "x z a=Neg(x) y=Add(a x) a_1=Neg(z) y_1=Add(a_1 z)");
        row("replace a=z --target y --scope s", m_chain, "x z a=Neg(x) y=Add(a x) s/y=Add(z x)");
        row("replace z=x --target y --if-connected", m_chain, "x z a=Neg(x) y=Add(a x)");
        row("replace x=z --target y --scope v",
            "x = Placeholder; z = Placeholder; n = Neg(x); "
            "w = VariableV2[shape=[]](^n); y = Add(w, n)",
            "x z n=Neg(x) w=VariableV2(^n) y=Add(w n) v/n=Neg(z) v/y=Add(w v/n)");
        row("cut a", m_chain, "x z a=Neg(x) y=Add(a_input x) a_input");
        row("extract --to a", m_chain, "x a=Neg(x)");
        row("extract --to y --stop a", m_chain, "x y=Add(a x) a");
        row("swap a x", "x = Placeholder; a = Const; y = Sub(a, x)", "x a y=Sub(x a)");
        row("set-input y 1 z", m_chain, "x z a=Neg(x) y=Add(a z)");
        row("set-input sum 1 x", "x = Const; sum = AddN(x, ^x)", "x sum=AddN(x x ^x)");
        row("add-control a z", m_chain, "x z a=Neg(x ^z) y=Add(a x)");
        row("remove-control a ^z", "z = Const; a = Const(^z, ^z)", "z a");
        row("bypass a", m_guarded, "x g b=Identity(x ^g) y=Neg(b) late=Const(^b)");
        row("bypass b a", m_guarded, "x g y=Neg(x ^g) late=Const(^x ^g)");
        row("bypass g", m_guarded, "x a=Identity(x) b=Identity(a) y=Neg(b) late=Const(^b)");
        row("bypass n", "a = Const; b = Const; n = IdentityN[T={list {type: 1 type: 1}}](a, b); y = Sub(n:1, n)",
            "a b y=Sub(b a)");
        row("bypass --type Identity", m_cond + "; i = Identity(m); out = Identity(i)",
            "x p s=Switch(x p) t=Identity(s:1) k=Const(^t) f=Neg(s) m=Merge(f k) out=Identity(m)");
        row("delete y a", m_chain, "x z");
        row("delete a --with-readers", m_chain, "x z");
        row("delete a --cut", m_chain, "x z y=Add(a_input x) a_input");
        row("delete s/", "s = Const; s/a = Const; s/b/c = Neg(s/a); y = Neg(s, ^s/a)", "s y=Neg(s)");
        row("rename x in", m_chain, "in z a=Neg(in) y=Add(a in)");
        row("rename s/ t/u/", "s = Const; s/a = Neg(s); ss/a = Neg(s/a)", "s t/u/a=Neg(s) ss/a=Neg(t/u/a)");
        row("rename s/ /", "s/a = Const; s/b = Neg(s/a)", "a b=Neg(a)");
        row("rename s/ s/s/", "s/a = Const; s/s/a = Neg(s/a)", "s/s/a s/s/s/a=Neg(s/s/a)");
        row("rename typo x", "typo = Const; y = Neg(x)", "x y=Neg(x)");
        row("rename a#2 b", "a = Const; a = Const; y = Neg(a)", "a b y=Neg(a)");
        row("name-output a out", m_chain, "x z a=Neg(x) y=Add(a x) out=Identity(a)");
        row("duplicate y a", m_chain, "x z a=Neg(x) y=Add(a x) a_1=Neg(x) y_1=Add(a_1 x)");
        row("add n Neg --input ^z --input x", m_chain, "x z a=Neg(x) y=Add(a x) n=Neg(x ^z)");
        row("pin p false", m_cond, "x p f=Neg(x) m=Identity(f)");
        row("pin p true", m_cond, "x p t=Identity(x) k=Const(^t) m=Identity(k)");
        row("pin q true",
            "x = Placeholder; q = Placeholder[dtype=bool]; n = LogicalNot(q); s = Switch(x, n); "
            "a = Neg(s); b = Abs(s:1); m = Merge(b, a); i = Neg[T=int32](m:1)",
            "x q a=Neg(x) m=Identity(a) i=Neg(m/value_index) m/value_index=Const(^m)");
        row("pin v true",
            "x = Const; v = VariableV2[dtype=bool, shape=[]]; c = Const[dtype=bool]; "
            "set = Assign[T=bool](v, c); s = Switch(x, v); y = Neg(s:1)",
            "x v c set=Assign(v c) y=Neg(x) v/pinned");
        row("pin f 2", m_cond,
            "x p s=Switch(x p) t=Identity(s:1) k=Const(^t) f=Neg(s) m=Merge(f/pinned k) "
            "f/pinned=Const(^f)");
        row("pin inner true",
            "x = Const; outer = Placeholder[dtype=bool]; inner = Placeholder[dtype=bool]; "
            "o = Switch[T=bool](inner, outer); s = Switch(x, o:1); y = Neg(s:1)",
            "x outer inner o=Switch(inner outer) y=Neg(s/taken) o/pivot=Identity(o:1) s/taken=Identity(x ^o/pivot)");
    }

    void rewires()
    {
        QFETCH(const QString, graph);
        QFETCH(const QString, expected);
        QCOMPARE(wiringOf(edited(modelFrom(graph.toStdString()), QTest::currentDataTag()).top), expected);
    }

    void refuses_data()
    {
        addColumns();
        row("reroute x=i", m_chain + "; i = Const[dtype=int32]", "needs float32");
        row("reroute x=y", m_chain, "cycle");
        row("reroute x=z x=a", m_chain, "two replacements");
        row("reroute a=z --only a", m_chain, "reads none");
        row("reroute w/factor=z", m_loop, "mix loop frames");
        row("replace z=x --target y", m_chain, "no target depends on z:0");
        row("cut w/Mul", m_loop, "inside the loop w");
        row("cut c", "c = Custom", "--dtype");
        row("name-output w/Mul out", m_loop, "cannot be fetched");
        row("swap x a", m_chain, "cycle");
        row("bypass t", m_cond, "pivot");
        row("bypass i", "x = Const; g = NoOp; i = Identity(x, ^g); m = Merge(i, x)", "cannot wait");
        row("bypass x", m_chain, "no data input");
        row("bypass", m_chain, "nothing was chosen");
        row("delete a", m_chain, "y still reads a:0");
        row("delete nte/", "net/a = Const", "did you mean net/");
        row("rename a y", m_chain, "already an op named y");
        row("rename a _a", m_chain, "not a legal name");
        row("rename a b/", m_chain, "is a scope");
        row("add n Rellu --input x", m_chain, "did you mean Relu");
        row("add n Cast --input x", m_chain, "DstT");
        row("add n Add --input x", m_chain, "takes 2");
        row("set-input y 3 x", m_chain, "2 data inputs");
        row("set-input y first x", m_chain, "not an index");
        row("remove-control y x", m_chain, "no control input");
        row("set-attr y T=bool", m_chain, "not among");
        row("set-attr y T=real", m_chain, "attr T: real is not a dtype");
        row("set-attr k dtype=int32", "k = Const", "set-value");
        row("unset-attr y Q", m_chain, "has no attr Q");
        row("set-value x 1", m_chain, "not a Const");
        row("set-value k 0.5", "k = Const[dtype=int32]", "int32");
        row("set-shape a [1]", m_chain, "not a Placeholder");
        row("set-device /gpu:first a", m_chain, "malformed device");
        row("const x 1", m_chain, "already an op named x");
        row("pin p maybe", m_cond, "bool");
        row("bipass a", m_chain, "did you mean bypass");
    }

    void refuses()
    {
        QFETCH(const QString, graph);
        QFETCH(const QString, expected);
        VERIFY_CONTAINS(refusalOf(modelFrom(graph.toStdString()), QTest::currentDataTag()), expected);
    }

    void warns_data()
    {
        addColumns();
        row("extract --to y --stop a", m_chain, "x is still needed, by a path around the stops: x > y");
        row("cut f", m_cond, "one branch");
        row("delete t", m_cond, "both branches");
        row("remove-control k t", m_cond, "both branches");
        row("add-control k s", m_cond, "both branches");
        row("delete x z --with-readers", m_chain, "no op is left");
        row("bypass y", m_chain, "was an output");
        row("pin x [1,2]", "x = Placeholder[shape=[3]]", "had the shape [3]");
        row("const s [8,6]; add r Reshape --input x --input s; set-shape x [?,2,3]", "x = Placeholder[shape=[8,2,3]]",
            "the Reshape r may still hold the old size");
    }

    void warns()
    {
        QFETCH(const QString, graph);
        QFETCH(const QString, expected);
        VERIFY_CONTAINS(warningsOf(modelFrom(graph.toStdString()), QTest::currentDataTag()), expected);
    }

    void refusesWordsThatNoFileCouldHold()
    {
        VERIFY_CONTAINS(refusalOf(modelFrom(m_chain), "set-device /job:\xff x"), "not UTF-8");
    }

    void extractReportsTheLeakingPath()
    {
        QCOMPARE(outcomesOf(modelFrom(m_chain), "extract --to y --stop a")[0].report.path, (Words{"x", "y"}));
    }

    void copiesOfALoopGetTheirOwnFrame()
    {
        const Model replaced = edited(modelFrom(m_loop), "replace x=z --target w/Exit --scope s");
        QCOMPARE(attrOf(replaced, "s/w/Enter", "frame_name"), "\"s/w\"");
        QCOMPARE(attrOf(replaced, "s/w/factor", "frame_name"), "\"s/w\"");
        QCOMPARE(inputsOf(replaced.top, "s/w/Merge"), "s/w/Enter s/w/Next");
        QCOMPARE(attrOf(edited(modelFrom(m_loop), "duplicate w/"), "w/Enter_1", "frame_name"), "\"w_1\"");
        QCOMPARE(attrOf(edited(modelFrom(m_loop), "duplicate w/factor"), "w/factor_1", "frame_name"), "\"w\"");
    }

    void aDuplicatedVariableIsAnotherVariable()
    {
        const Model model = edited(modelFrom("v = VarHandleOp[shared_name=v, shape=[]]"), "duplicate v");
        QCOMPARE(attrOf(model, "v_1", "shared_name"), "\"v_1\"");
    }

    void addWorksOutAttrs()
    {
        const Model model = edited(modelFrom("x = Placeholder; i = Const[dtype=int64]", unaryFunction("F", "Neg")),
                                   "add c ConcatV2 --input x --input x --input x --input i;"
                                   "add n IdentityN --input i --input x; add call PartitionedCall --input x --attr f=F;"
                                   "add k Const --attr value=[1,2] --attr dtype=float64");
        QCOMPARE(attrOf(model, "c", "N"), "3");
        QCOMPARE(attrOf(model, "c", "Tidx"), "int64");
        QCOMPARE(attrOf(model, "n", "T"), "[int64,float32]");
        QCOMPARE(attrOf(model, "call", "Tout"), "[float32]");
        QCOMPARE(attrOf(model, "k", "value"), "float64[2] [1,2]");
    }

    void pinTurnsAnIfIntoACall()
    {
        const Model model = edited(
            modelFrom(
                "x = Placeholder; p = Placeholder[dtype=bool]; y = StatelessIf[Tcond=bool, Tin={list {type: 1}}, "
                "Tout={list {type: 1}}, then_branch={func {name: 'Then'}}, else_branch={func {name: 'Else'}}](p, x)",
                unaryFunction("Then", "Neg") + unaryFunction("Else", "Abs") + unaryFunction("Spare", "Abs")),
            "pin p false");
        QCOMPARE(wiringOf(model.top), "x p y=PartitionedCall(x)");
        QCOMPARE(attrOf(model, "y", "f"), "Else");
        QVERIFY(!model.library.find("Then"));
        QVERIFY(model.library.find("Spare"));
    }

    void defaultsComeAndGo()
    {
        const Model bare = modelFrom("x = Const; y = MatMul[transpose_b=true, _note=false](x, x)");
        const Model full = edited(bare, "add-defaults");
        QCOMPARE(attrOf(full, "y", "transpose_a"), "false");
        QCOMPARE(bytesOf(edited(full, "strip-defaults")), bytesOf(bare));
    }

    void devicesAreClearedInFunctionsToo()
    {
        const Model bare = modelFrom("x = Const; y = F(x)", unaryFunction("F", "Neg"));
        const Model placed = edited(bare, "set-device /device:GPU:1 x y; set-device /cpu:0 r --function F");
        QCOMPARE(opNamed(placed.graph("F"), "r").device, "/cpu:0");
        QCOMPARE(bytesOf(edited(placed, "clear-devices")), bytesOf(bare));
    }

    void functionBodiesKeepTheirSpelling()
    {
        const Model model =
            edited(modelFrom("x = Const; y = F(x)", unaryFunction("F", "Neg")),
                   "add n Relu --input r --function F; reroute r=n --function F; bypass r --function F");
        const tf::FunctionDef stored = graphDefOf(model)->library().function(0);
        QCOMPARE(stored.node_def_size(), 1);
        QCOMPARE(stored.node_def(0).input(0), "a");
        QCOMPARE(stored.ret().at("b"), "n:activations:0");
        VERIFY_CONTAINS(refusalOf(model, "delete a --function F"), "signature");
    }

    void manyInputsAroundAStopAreToldInFewWarnings()
    {
        std::string statements;
        std::vector<std::string> inputs;
        for (int at = 0; at < 20; ++at)
            statements += inputs.emplace_back(cat('x', at)) + " = Placeholder;";
        statements += cat("a = AddN(", join(inputs, ", "), "); y = AddN(a, ", join(inputs, ", "), ')');
        const auto warnings = outcomesOf(modelFrom(statements), "extract --to y --stop a")[0].report.warnings;
        QCOMPARE(warnings.size(), 9);
        VERIFY_CONTAINS(toQt(warnings[0].cause), "x0 > y");
        VERIFY_CONTAINS(toQt(warnings[8].cause), "x12 and 7 more");
    }

    void everyExampleFitsItsSyntax()
    {
        for (const StepKind& kind : allSteps().kinds()) {
            const Words words = splitWords(kind.syntax.example);
            QCOMPARE(words[0], kind.syntax.name);
            QCOMPARE(errorOf([&] { return parseArguments(kind.syntax, {words.begin() + 1, words.end()}); }), "");
        }
    }
};
GRAFT_SUITE(StepsTest)
#include "steps_test.moc"
