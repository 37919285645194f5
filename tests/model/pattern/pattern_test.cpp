#include "model/base/text.h"
#include "model/graph/names.h"
#include "model/pattern/completion.h"
#include "model/pattern/example.h"
#include "model/pattern/find.h"
#include "model/pattern/forms.h"
#include "tests/support/graphs.h"
#include "tests/support/suite.h"

using namespace graft;
using namespace graft::test;

class PatternTest : public QObject {
    Q_OBJECT

    /// `y(x:0 w:0)` for each match: its last op and its bindings.
    static QString found(const Model& model, std::string_view text)
    {
        std::vector<std::string> lines;
        for (const auto& [function, matches] : findMatches(model, readPattern(text))) {
            const Graph& graph = model.graph(function);
            for (const Match& match : matches)
                lines.push_back(cat(opName(graph, match.result.op), '(',
                                    join(match.bindings, " ", [&](Tensor bound) { return tensorName(graph, bound); }),
                                    ')'));
        }
        return toQt(join(lines, " "));
    }

    static QString errorIn(const std::string& text)
    {
        return errorOf([&] { return readPattern(text); });
    }

    static std::string repeated(const char* text, int count) { return join(std::vector(count, text), ""); }

    /// A model whose `y` is that expression of the input `x`.
    static Model computing(const std::string& expression)
    {
        return edited(modelFrom("x = Placeholder[shape=[2]]; y = Neg(x)"), cat("rewrite Neg(x) '", expression, '\''));
    }

private Q_SLOTS:

    void namesCommutationAndIdentities()
    {
        const Model model =
            modelFrom("x = Placeholder; z = Placeholder; i = Identity(x); s = Sigmoid(i); j = Identity(s);"
                      "y = Mul(j, x); other = Mul(z, s); ordered = Sub(s, x)");
        QCOMPARE(found(model, "Mul(a, Sigmoid(a))"), "y(x:0)");
        QCOMPARE(found(model, "Mul|Sub(a, Sigmoid(b))"), "y(x:0 i:0) other(z:0 i:0)");
        QCOMPARE(found(model, "Sub(t@Sigmoid(a), a)"), "ordered(x:0 s:0)");
        QCOMPARE(found(model, "Identity(Sigmoid(a))"), "j(i:0)");
        QCOMPARE(namesOf(model.top, OpSet(findMatches(model, readPattern("swish(a)"))[0].matches[0].ops)), "i s j y");
    }

    void aLiteralMatchesWhatFoldsToIt()
    {
        QCOMPARE(found(computing("Mul(x, Sqrt([4,4]))"), "Mul(a, 2.00005)"), "y(x:0)");
        QCOMPARE(found(computing("Mul(x, [2,3])"), "Mul(a, 2)"), "");
        QCOMPARE(found(computing("Mul(x, [2,3])"), "Mul(a, [2,3])"), "y(x:0)");
        QCOMPARE(found(computing("Mul(x, 2)"), "Mul(weight(a), b)"), "y(y_Const:0 x:0)");
        QCOMPARE(found(computing("Mul(x, Neg(Identity(x)))"), "Mul(weight(a), b)"), "");
    }

    void everySpellingOfAFormIsFoundAsThatForm_data()
    {
        QTest::addColumn<QString>("form");
        QTest::addColumn<QString>("spelling");
        for (const auto& [form, spelling] : std::vector<std::pair<const char*, const char*>>{
                 {"gelu", "gelu(x)"},
                 {"gelu", "RealDiv(Mul(x, Erfc(Neg(RealDiv(x, Sqrt(2))))), 2)"},
                 {"gelu", "Mul(Mul(0.5, x), Add(1, Tanh(Mul(0.7978846, Add(x, Mul(Mul(Mul(x, x), x), 0.044715))))))"},
                 {"swish", "RealDiv(x, Add(Exp(Neg(x)), 1))"},
                 {"hard_sigmoid", "RealDiv(Maximum(Minimum(Add(3, x), 6), 0), 6)"},
                 {"hard_swish", "Mul(RealDiv(x, 6), Minimum(Relu(Add(x, 3)), 6))"},
                 {"dropout", "Mul(RealDiv(x, 0.5), Floor(Add(0.5, RandomUniform(Shape(x), dtype=float32))))"},
                 {"layer_norm", "Add(Mul(RealDiv(c@Sub(x, Mean(x, 0)), Sqrt(Add(Mean(Square(c), 0), 1e-5))), 3), 4)"},
                 {"batch_norm", "Add(Mul(x, i@Mul(Rsqrt(Add([1,2], 0.1)), 2)), Sub(1, Mul(3, i)))"}})
            QTest::newRow(spelling) << form << spelling;
    }

    void everySpellingOfAFormIsFoundAsThatForm()
    {
        QFETCH(const QString, form);
        QFETCH(const QString, spelling);
        const Model model = computing(spelling.toStdString());
        for (const Form* each : namedForms())
            if (each->name == "gelu_tanh")
                QCOMPARE(found(model, "gelu_tanh(a)").isEmpty(), form != "gelu" || !spelling.contains("Tanh"));
            else if (each->name != "hard_sigmoid" || form != "hard_swish")
                QCOMPARE(found(model, each->name + "(a)"), toQt(each->name) == form ? "y(x:0)" : "");
    }

    void anErrorGivesItsColumn()
    {
        VERIFY_CONTAINS(errorIn("Mul(x,, y)"), "column 7 of the pattern");
        VERIFY_CONTAINS(errorIn("Mul(x, y) z"), "column 11");
        VERIFY_CONTAINS(errorIn("MatMul(a, b, transpose_a=maybe)"), "column 26");
        VERIFY_CONTAINS(errorIn("Neg(gelu(x, y))"), "gelu takes 1 tensor");
        VERIFY_CONTAINS(errorIn(repeated("Neg(", 5000)), "nests more than 200 deep");
        VERIFY_CONTAINS(errorOf([] { return readExpression("Add(x, z)", {"x"}); }), "column 8 of the expression: z");
        VERIFY_CONTAINS(toQt(doubtAbout(Model(), readPattern("Sigmod(x)"))), "Sigmoid");
    }

    void aSearchWithExponentiallyManyWaysEnds()
    {
        // Each sum can be read in two ways, and only the name at the very end rules them all out.
        std::string statements = "x = Placeholder; z = Placeholder; t0 = Exp(x)";
        for (int level = 0; level < 40; ++level)
            statements += cat("; n", level, " = Neg(z); t", level + 1, " = AddV2(t", level, ", n", level, ')');
        std::string sums;
        for (int level = 0; level < 40; ++level)
            sums += cat('t', level + 1, ", ");
        const Model model = modelFrom(cat(statements, "; y = AddN(", sums, "x, z)"));
        VERIFY_CONTAINS(errorOf([&] { return found(model, cat("AddN(", repeated("AddV2(_, _), ", 40), "a, a)")); }),
                        "too many ways");
        QCOMPARE(found(model, repeated("AddV2(", 40) + "Tanh(a)" + repeated(", _)", 40)), "");
    }

    void anExampleBecomesAPatternThatMatchesIt()
    {
        for (const auto& [expression, pattern] : std::vector<std::pair<const char*, const char*>>{
                 {"Relu(gelu(Mul(x, [1,2])))", "Relu(gelu(Mul(x, w)))"},
                 {"Add(t@LeakyRelu(x, alpha=0.5), Mul(t, 3))", "Add|AddV2(t@LeakyRelu(x, alpha=0.5), Mul(t, 3))"},
                 {"Neg(Split(0, x, num_split=2):1)", "Neg(Split(0, x, num_split=2):1)"}}) {
            const Model model = computing(expression);
            OpSet ops(model.top.nodes());
            ops.erase(model.top.find("x"));
            QCOMPARE(toQt(patternLike(model, {}, ops)), pattern);
            QVERIFY(found(model, pattern).startsWith("y("));
        }
    }

    void typesAttrsAndFormsComplete()
    {
        QCOMPARE(patternCompletions("Mul(x, hard_s"), (Words{"hard_sigmoid(", "hard_swish("}));
        QCOMPARE(patternCompletions("Neg(sigm").at(0), "Sigmoid(");
        QCOMPARE(patternCompletions("MatMul(Neg(a), b, transpose_"), (Words{"transpose_a=", "transpose_b="}));
        QCOMPARE(patternCompletions("Cast(x, DstT=fl"), Words());
    }

    void rewritingKeepsTheLastNameTheWaitsAndWhatOthersRead()
    {
        const Model model = modelFrom("x = Placeholder; c = NoOp; s = Sigmoid(x, ^c); a = Mul(x, s); t = Sigmoid(a);"
                                      "b = Mul(a, t); other = Neg(t)");
        QCOMPARE(wiringOf(edited(model, "rewrite swish(x) Relu(x)").top),
                 "x c a=Relu(x ^c) t=Sigmoid(a) b=Relu(a) other=Neg(t)");
        QCOMPARE(opNamed(edited(model, "rewrite swish(x) x --except a").top, "a").type, "Mul");
        VERIFY_CONTAINS(refusalOf(model, "rewrite swish(x) x --except s"), "s cannot be left out");
        VERIFY_CONTAINS(refusalOf(model, "rewrite swish(x) Cast(x)"), "needs the attr DstT");
    }

    void anOpWithOtherReadPortsStaysBesideItsReplacement()
    {
        const Model model = modelFrom("x = Placeholder; p = Unpack[num=2](x); a = Neg(p); b = Neg(p:1)");
        QCOMPARE(wiringOf(edited(model, "rewrite Unpack(x):1 Abs(x)").top),
                 "x p=Unpack(x) a=Neg(p) b=Neg(p_Abs) p_Abs=Abs(x)");
    }

    void aBlockIsSkippedOnlyIfItsInputIsClear()
    {
        const Model model =
            modelFrom("x = Placeholder[shape=[2]]; z = Placeholder[shape=[2]]; one/w = Const; "
                      "one/m = Mul(x, one/w); one/n = Neg(one/m); two/s = Sub(one/n, z); y = Abs(two/s)");
        QCOMPARE(wiringOf(edited(model, "bypass --block one/").top), "x z two/s=Sub(x z) y=Abs(two/s)");
        VERIFY_CONTAINS(refusalOf(model, "bypass --block two/"), "several inputs");
        VERIFY_CONTAINS(refusalOf(edited(model, "add peek Neg --input one/m"), "bypass --block one/"),
                        "several outputs");
    }
};
GRAFT_SUITE(PatternTest)
#include "pattern_test.moc"
