#include "model/base/text.h"
#include "model/graph/colocation.h"
#include "model/proto/containers.pb.h"
#include "model/shapes/shapes.h"
#include "tests/support/containers.h"
#include "tests/support/graphs.h"
#include "tests/support/suite.h"

using namespace graft;
using namespace graft::test;

/// What every step does after its own work, in the cases where it looks at only a part of the model.
class BookkeepingTest : public QObject {
    Q_OBJECT
    static QString warningsOf(const Model& model, std::string_view steps)
    {
        return toQt(join(outcomesOf(model, steps), "|", [](const StepOutcome& outcome) {
            return join(outcome.report.warnings, ",", commandLineText);
        }));
    }

    /// The function records the shape [2] for its one argument, in both places.
    static std::string madeForPairs(const std::string& head, std::string_view statements)
    {
        const std::string pair = "value { list { shape { dim { size: 2 } } } }";
        std::string text = functionText(head, statements);
        return text.insert(text.rfind('}'),
                           cat(" attr { key: '_input_shapes' ", pair,
                               " } arg_attr { key: 0 value { attr { key: '_output_shapes' ", pair, " } } } "));
    }

    static std::string recordsOf(const Model& model, const std::string& op, const std::string& function)
    {
        const tf::FunctionDef& header = *model.library.find(function)->header;
        const auto text = [](const tf::AttrValue& list) { return shapeText(shapeFromProto(list.list().shape(0))); };
        return cat(text(opNamed(model.top, op).attr("output_shapes")), text(header.attr().at("_input_shapes")),
                   text(header.arg_attr().at(0).attr().at("_output_shapes")));
    }

private Q_SLOTS:

    void recordsOfBranchesAndLoopsWidenOnlyAsNeeded()
    {
        const std::string one = "{list {type: DT_FLOAT}}";
        const std::string pair = "output_shapes={list {shape {dim {size: 2}}}}";
        const Model model = modelFrom(
            cat("x = Placeholder[shape=[2]]; same = Placeholder[shape=[2]]; any = Placeholder[shape=[?]];",
                "p = Placeholder[dtype=bool]; n = Neg(x); choice = If[Tcond=bool, Tin=", one, ", Tout=", one, ", ",
                pair, ", then_branch={func {name: 'side'}}, else_branch={func {name: 'side'}}](p, n); loop = While[T=",
                one, ", ", pair, ", cond={func {name: 'test'}}, body={func {name: 'turn'}}](choice)"),
            libraryText({madeForPairs("side(a) -> (b = n:y:0)", "n = Neg(a)"),
                         madeForPairs("turn(a) -> (b = n:y:0)", "n = Neg(a)"),
                         madeForPairs("test(a) -> (go: bool = less:z:0)", "less = Less(a, a)")}));
        for (const char* step : {"set-shape x [?]", "set-shape x [3]", "reroute x=any"}) {
            const Model changed = edited(model, step);
            QCOMPARE(recordsOf(changed, "choice", "side"), "[?][?][?]");
            QCOMPARE(recordsOf(changed, "loop", "turn"), "[?][?][?]");
            QCOMPARE(recordsOf(changed, "loop", "test"), "[?][?][?]");
        }
        const Model kept = edited(model, "reroute x=same");
        QVERIFY(kept.library == model.library);
        QCOMPARE(recordsOf(kept, "loop", "turn"), "[2][2][2]");
        const Model grown = edited(model, "const k [[1.0]] --function turn; set-input n 0 k --function turn");
        QCOMPARE(recordsOf(grown, "loop", "test"), cat(shapeText(Shape()), shapeText(Shape()), shapeText(Shape())));
    }

    void conflictIsBlamedOnItsStepUnlessMended()
    {
        const Model model =
            modelFrom("a = Placeholder[shape=[2]]; b = Placeholder[shape=[2]]; c = Placeholder; s = Add(a, b)");
        const QStringList byStep = warningsOf(model, "set-shape c [1]; set-shape a [3]; set-shape c [4]").split('|');
        QCOMPARE(byStep[0] + byStep[2], "");
        VERIFY_CONTAINS(byStep[1], "s (Add) cannot take");
        QCOMPARE(warningsOf(model, "set-shape a [3]; set-shape b [3]"), "|");
    }

    void copyIsBlamedOnlyForWhatItsOriginalLacks()
    {
        const Model model =
            modelFrom("a = Placeholder[shape=[2]]; b = Placeholder[shape=[2]]; c = Placeholder[shape=[3]];"
                      "s = Add(a, b); t = Neg(s); wrong = Add(a, c)");
        QCOMPARE(warningsOf(model, "duplicate a s t wrong"), "");
        VERIFY_CONTAINS(warningsOf(model, "replace a=c --target t"), "(Add) cannot take");
        VERIFY_CONTAINS(warningsOf(model, "set-shape a [3]; duplicate s").section('|', 1), "s_1 (Add) cannot take");
        VERIFY_CONTAINS(warningsOf(model, "duplicate a s; set-shape a_1 [3]").section('|', 1), "s_1 (Add) cannot take");
    }

    void newCycleIsRefusedAndAnOldOneIsNot()
    {
        const Model model = modelFrom("x = Placeholder; a = Neg(x); b = Neg(a); c = Add(b, d); d = Neg(c)");
        VERIFY_CONTAINS(refusalOf(model, "set-input a 0 b"), "cycle");
        VERIFY_CONTAINS(refusalOf(model, "add-control x b"), "cycle");
        QCOMPARE(refusalOf(model, "add m Neg --input x; set-input a 0 m"), "");
    }

    void colocationFollowsThroughManySteps()
    {
        std::string steps = "rename v v0";
        for (int count = 0; count < 40; ++count)
            steps += cat("; duplicate a; rename v", count, " v", count + 1);
        const Model model = edited(modelFrom("v = Const; a = Const[_class={list {s: 'loc:@v'}}]"), steps);
        const std::string name = "v40";
        QCOMPARE(model.top.opsColocatedWith({&name, 1}).size(), 41);
    }

    void equalColocationsFollowAlike()
    {
        const Model model = modelFrom("v = Const; w = Const; a = Const[_class={list {s: 'loc:@v'}}];"
                                      "b = Const[_class={list {s: 'loc:@v'}}]; c = Const[_class={list {s: 'loc:@w'}}];"
                                      "both = Const[_class={list {s: 'loc:@v' s: 'loc:@w'}}]");
        const auto anchorsAfter = [&](std::string_view steps) {
            const Graph graph = edited(model, steps).top;
            return join(Words{"a", "b", "c", "both"}, "|",
                        [&](const std::string& name) { return join(colocatedWith(opNamed(graph, name)), ","); });
        };
        QCOMPARE(anchorsAfter("rename v u"), "u|u|w|u,w");
        QCOMPARE(anchorsAfter("delete v"), "||w|w");
    }

    void libraryCopyIsASnapshot()
    {
        const auto named = [](const std::string& name) {
            const auto header = std::make_shared<tf::FunctionDef>();
            header->mutable_signature()->set_name(name);
            return std::make_shared<const Function>(Function{header});
        };
        Library library;
        for (int count = 0; count < 200; ++count)
            library.set(named(cat('f', count)));
        const Library before = library;
        library.set(named("f70"));
        library.set(named("last"));
        QCOMPARE(library.functions().size(), 201);
        QCOMPARE(library.find("f70"), library.functions()[70].get());
        QVERIFY(library.find("f70") != before.find("f70") && library.find("f71") == before.find("f71"));
        QVERIFY(!before.find("last") && library != before);
    }

    void veryWideDefinitionCountsAsUnknown()
    {
        const auto withArguments = [](int count) {
            std::string arguments = "a";
            for (int at = 1; at < count; ++at)
                arguments += cat(", a", at);
            return modelFrom("x = Placeholder",
                             libraryText({functionText(cat("f(", arguments, ") -> (b = a)"), "k = Const")}));
        };
        QVERIFY(withArguments(2047).definition("f"));
        QVERIFY(!withArguments(2048).definition("f"));
    }

    void bypassedChainHandsOnAllThatItWaitedFor()
    {
        const Model model =
            modelFrom("x = Placeholder; j = NoOp; k = NoOp; l = NoOp; a = Identity(x, ^j); b = Identity(a, ^k);"
                      "side = Neg(b); c = Identity(b, ^l); d = Identity(c); y = Add(d, d)");
        const Model bare = edited(model, "bypass --type Identity");
        QCOMPARE(inputsOf(bare.top, "side"), "x ^j ^k");
        QCOMPARE(inputsOf(bare.top, "y"), "x x ^j ^k ^l");
    }

    void deepInliningKeepsNamesShort()
    {
        std::vector<std::string> functions{functionText("f100(a) -> (b = n:y:0)", "n = Neg(a)")};
        for (int depth = 0; depth < 100; ++depth)
            functions.push_back(
                functionText(cat('f', depth, "(a) -> (b = next_call:b:0)"), cat("next_call = f", depth + 1, "(a)")));
        const Graph flat = edited(modelFrom("x = Placeholder; c = f0(x)", libraryText(functions)), "inline").top;
        QCOMPARE(flat.nodes().size(), 103);
        for (const OpId id : flat.nodes())
            QCOMPARE_LT(flat.op(id).name.size(), 420);
    }

    void inlineLeavesACompiledRandomOp()
    {
        const Model model = modelFrom("x = Placeholder; plain = noisy(x); kept = noisy[_XlaMustCompile=true](x); gone "
                                      "= calm[_XlaMustCompile=true](x)",
                                      libraryText({functionText("noisy(a) -> (b = r:output:0)", "r = RandomShuffle(a)"),
                                                   functionText("calm(a) -> (b = n:y:0)", "n = Neg(a)")}));
        VERIFY_CONTAINS(warningsOf(model, "inline"), "left 1 call in place: kept (it is compiled with XLA");
        VERIFY_CONTAINS(refusalOf(model, "inline kept"), "other random numbers");
    }

    void pinRedirectsASignatureToItsConstant()
    {
        const Model model = metaModelFrom("x = Placeholder; u = Unpack[num=2](x)", signatureText("s", "x:0", "u:1"));
        QCOMPARE(edited(model, "pin u:1 [1.5]").meta->signature_def().at("s").outputs().at("y").name(), "u/pinned:0");
    }

    void gradientEntryKeepsItsFunction()
    {
        const Model model =
            modelFrom("x = Placeholder; y = F(x)", "library { " + functionText("F(a) -> (b = n:y:0)", "n = Neg(a)") +
                                                       functionText("G(a) -> (b = n:y:0)", "n = Abs(a)") +
                                                       " gradient { function_name: 'F' gradient_func: 'G' } }");
        QVERIFY(edited(model, "extract --to y").library.find("G"));
        QVERIFY(edited(model, "extract --to x").library.functions().empty());
    }
};
GRAFT_SUITE(BookkeepingTest)
#include "bookkeeping_test.moc"
