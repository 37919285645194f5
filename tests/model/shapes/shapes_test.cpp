#include "model/base/text.h"
#include "model/check/check.h"
#include "model/check/shape_check.h"
#include "model/graph/fused_ops.h"
#include "model/graph/names.h"
#include "model/graph/ports.h"
#include "model/ops/op_table.h"
#include "model/shapes/rule_table.h"
#include "model/shapes/shape_rules.h"
#include "model/shapes/shapes.h"
#include "tests/support/graphs.h"
#include "tests/support/saving.h"
#include "tests/support/shaped_graphs.h"
#include "tests/support/suite.h"

#include <random>

using namespace graft;
using namespace graft::test;

class ShapesTest : public QObject {
    Q_OBJECT
    static QString shapeOf(const Model& model, const std::string& tensor, const std::string& function = {})
    {
        return toQt(shapeText(shapesOf(model, function).of(resolveTensor(model.graph(function), tensor))));
    }

    static Problems shapeProblems(const Model& model)
    {
        Inspection inspection{model, model.top, {}};
        checkShapes(inspection);
        return inspection.problems;
    }

    static QString warningsOf(const Model& model, std::string_view steps)
    {
        return textOf(outcomesOf(model, steps).back().report.warnings);
    }

    /// A loop that turns `x` into `step`, in which `v` stands for the carried tensor.
    static std::string loopOf(const std::string& step)
    {
        return cat("x = Placeholder[shape=[2,3]]; p = Placeholder[shape=[]]; enter = Enter[frame_name=f](x);",
                   "merge = Merge(enter, next); switch = Switch(merge, p); v = Identity(switch:1); step = ", step,
                   "; next = NextIteration(step); y = Exit(switch)");
    }

    const std::string m_library =
        cat("library {",
            functionText("twice",
                         "node_def { name: 'r' op: 'Pack' input: ['a', 'a'] "
                         "attr { key: 'N' value { i: 2 } } }",
                         "r:output:0"),
            functionText("same", "", "a"),
            functionText("square", "node_def { name: 'r' op: 'MatMul' input: ['a', 'a'] }", "r:product:0"),
            functionText("outer", "node_def { name: 'r' op: 'twice' input: 'a' }", "r:b:0"),
            functionText("endless", "node_def { name: 'r' op: 'endless' input: 'a' }", "r:b:0"), '}');

private Q_SLOTS:

    void infers_data()
    {
        QTest::addColumn<QString>("expected");
        const auto row = [](const char* statements, const char* expected) { QTest::newRow(statements) << expected; };
        row("y = Add([?,1,3], [4,1])", "[?,4,3]");
        row("y = Add([?], [1])", "[?]");
        row("y = Add([3], [2])", "unknown");
        row("y = MatMul[transpose_b=true]([?,3], [5,3])", "[?,5]");
        row("y = Conv2D[strides=<1,2,2,1>, padding=SAME]([?,7,?,3], [3,3,3,8])", "[?,4,?,8]");
        row("y = Conv2D[strides=<1,1,2,2>, padding=VALID, data_format=NCHW]([1,3,7,9], [3,3,3,8])", "[1,8,3,4]");
        row("y = Conv2D[strides=<1,0,0,1>, padding=SAME]([1,7,7,3], [3,3,3,8])", "unknown");
        row("y = Einsum[equation={s: '...ab->b...'}]([2,3,4,5])", "[5,2,3]");
        row("y = Mean([?,7,7,64], <1,2>)", "[?,64]");
        row("y = Reshape([2,3,4], <-1,6>)", "[4,6]");
        row("y = Reshape([?,3,4], <-1,6>)", "[?,6]");
        row("y = Squeeze([?,1])", "unknown");
        row("y = ConcatV2([?,2], [4,3], -1)", "[4,5]");
        row("y = StridedSlice[end_mask=1]([10,3], <-2>, <0>, <-3>)", "[3,3]");
        row("y = Tile([4611686018427387904,4], <4,4>)", "[?,16]");
        row("s = Shape([?,7,5]); t = StridedSlice(s, <0>, <2>, <1>); c = ConcatV2(t, <2>, 0); y = Fill(c, [])",
            "[?,7,2]");
        row("s = Shape([?,7]); d = Mul[T=int32](s, <2>); y = RandomUniform(d)", "[?,14]");
        row("d = PlaceholderWithDefault[shape=[2]](<3,4>); y = RandomUniform(d)", "[?,?]");
        row("v = VarHandleOp[shape=[9,4]]; h = Identity(v); y = ResourceGather(h, [?,2])", "[?,2,4]");
        row("y = Merge([2,3], [2,4])", "[2,?]");
        row("u = Custom[_output_shapes={list { shape { dim { size: 6 } } }}]; y = Relu(u)", "[6]");
        row("y = Unpack[num=1000000]([?,2])", "unknown");
        row("y = Relu(gone)", "unknown");
        row("y = Relu(z); z = Relu(y)", "unknown");
    }

    void infers()
    {
        QFETCH(const QString, expected);
        QCOMPARE(shapeOf(shapedModel(QTest::currentDataTag()), "y"), expected);
    }

    void aLoopKeepsWhatEveryRoundKeeps()
    {
        QCOMPARE(shapeOf(shapedModel(loopOf("Neg(v)")), "y"), "[2,3]");
        QCOMPARE(shapeOf(shapedModel(loopOf("ConcatV2(v, v, 0)")), "y"), "[?,3]");
        QCOMPARE(shapeOf(shapedModel(loopOf("Pack(v, v)")), "y"), "unknown");
        QCOMPARE(shapeOf(shapedModel(loopOf("Neg(step)")), "y"), "unknown");
    }

    void aLongChainOfLoopsEndsWithNothingWrong()
    {
        std::string statements = "y0 = Placeholder[shape=[2]]; p = Placeholder[shape=[]]";
        for (int at = 1; at <= 40; ++at)
            statements += QString(";e%1 = Enter(y%2); m%1 = Merge(e%1, n%1); y%1 = Exit(m%1); n%1 = NextIteration(%3)")
                              .arg(at)
                              .arg(at - 1)
                              .arg(at == 1 ? "[3]" : QString("m%1").arg(at))
                              .toStdString();
        QCOMPARE(shapeOf(shapedModel(statements), "y40"), "[?]");
    }

    void followsCalls()
    {
        const std::string types = "Tout={list { type: DT_FLOAT }}";
        const auto result = [&](const std::string& call) {
            return shapeOf(shapedModel("y = " + call, m_library), "y");
        };
        QCOMPARE(result("outer([?,3])"), "[2,?,3]");
        QCOMPARE(result(cat("PartitionedCall[f={func { name: 'twice' }}, ", types, "]([3])")), "[2,3]");
        QCOMPARE(result(cat("If[then_branch={func { name: 'same' }}, else_branch={func { name: 'square' }}, ", types,
                            "]([], [3,3])")),
                 "[3,3]");
        QCOMPARE(result(cat("If[then_branch={func { name: 'same' }}, else_branch={func { name: 'twice' }}, ", types,
                            "]([], [3])")),
                 "unknown");
        QCOMPARE(result("While[body={func { name: 'square' }}, T={list { type: DT_FLOAT }}]([3,3])"), "[3,3]");
        QCOMPARE(result("While[body={func { name: 'twice' }}, T={list { type: DT_FLOAT }}]([3])"), "unknown");
        QCOMPARE(result("endless([3])"), "unknown");
    }

    void aBodyHasWhatItsCallersAgreeOn()
    {
        QCOMPARE(shapeOf(shapedModel("y = outer([5,3])", m_library), "r", "twice"), "[2,5,3]");
        QCOMPARE(shapeOf(shapedModel("y = outer([5,3]); z = twice([4,3])", m_library), "a", "twice"), "[?,3]");
        QCOMPARE(
            shapeOf(shapedModel("y = outer([5,3]); z = Custom[f={func { name: 'twice' }}]", m_library), "a", "twice"),
            "unknown");
    }

    void aConflictNamesBothShapesOnce()
    {
        const Problems problems = shapeProblems(shapedModel("y = Add([3], [2]); z = Add(y, [4])"));
        QCOMPARE(problems.size(), 1);
        QCOMPARE(problems[0].severity, Severity::Error);
        VERIFY_CONTAINS(toQt(problems[0].message), "[3] and [2]");
    }

    void aConflictThatImportPassesOverWarns()
    {
        for (const std::string& statements :
             {loopOf("Neg(v)") + "; z = Add(y, [4])", std::string("z = square([2,3])")}) {
            const Problems problems = shapeProblems(shapedModel(statements, m_library));
            QCOMPARE(problems.size(), 1);
            QCOMPARE(problems[0].severity, Severity::Warning);
            VERIFY_CONTAINS(toQt(problems[0].message), "[2,3]");
        }
    }

    void aWrongRecordHasAFix()
    {
        for (const char* record : {"list { shape { dim { size: 6 } } }", "list { }"}) {
            const Model model = shapedModel(cat("y = Relu[_output_shapes={", record, "}]([3])"));
            const Problems problems = shapeProblems(model);
            QCOMPARE(problems.size(), 1);
            QVERIFY(shapeProblems(edited(model, joinWords(problems[0].fix->steps[0]))).empty());
        }
    }

    void aStepWarnsOnlyOfTheConflictsThatItAdds()
    {
        const Model model = shapedModel("x = Placeholder[shape=[3]]; n = Neg(x); y = Add(n, [3]); old = Add([5], [6])");
        VERIFY_CONTAINS(warningsOf(model, "set-shape x [2]"), "[2] and [3]");
        QVERIFY(!warningsOf(model, "set-shape x [2]").contains("old"));
        QCOMPARE(warningsOf(model, "set-shape x [1]"), "");
    }

    void cutAndExtractShapeTheirPlaceholders()
    {
        const Model model = shapedModel("h = MatMul([?,3], [3,5]); y = Relu(h)");
        QCOMPARE(shapeOf(edited(model, "cut h --name in"), "in"), "[?,5]");
        QCOMPARE(shapeOf(edited(model, "extract --to y --stop h"), "h"), "[?,5]");
    }

    void everyRuleIsForAKnownType()
    {
        for (const std::string_view type : shapeRules().types())
            QVERIFY2(builtinOps().find(type) || tfjsOnlyOps()->find(type) || type.starts_with('_'),
                     std::string(type).c_str());
    }

    /// Whatever a damaged file holds, a rule gives a result or a Mismatch.
    void rulesSurviveNonsense()
    {
        std::mt19937 random(1);
        const auto number = [&] {
            constexpr std::array<std::int64_t, 12> numbers{0, 1, 1, 2, 2, 3, 4, -1, -2, 300, maxDim - 1, -maxDim};
            return numbers[random() % numbers.size()];
        };
        const auto fact = [&] {
            Dims dims(random() % 2 == 0 ? random() % 2 : random() % 6);
            std::ranges::generate(dims, [&] { return std::max(number(), unknownDim); });
            const std::int64_t count = elementCount(dims).value_or(0);
            Numbers values(count <= maxFollowedElements ? count : 0);
            std::ranges::generate(values, [&] { return random() % 9 == 0 ? Number() : static_cast<double>(number()); });
            return random() % 9 == 0 ? Fact() : Fact{dims, values, dims};
        };
        std::vector<std::string_view> types = shapeRules().types();
        std::ranges::sort(types);
        int mismatches = 0;
        for (const std::string_view type : types) {
            for (int round = 0; round < 120; ++round) {
                Op op = makeOp("op", std::string(type));
                for (const auto& attr : (op.definition ? *op.definition : tf::OpDef::default_instance()).attr()) {
                    tf::AttrValue value = attr.type() == "bool" ? boolAttr(random() % 2 == 0) : intAttr(number());
                    for (int at = 0; attr.type() == "list(int)" && at < 4; ++at)
                        value.mutable_list()->add_i(number());
                    if (const auto& allowed = attr.allowed_values().list().s(); !allowed.empty())
                        value.set_s(allowed[static_cast<int>(random() % allowed.size())]);
                    op.attrs.set(attr.name(), attr.type() == "type" ? typeAttr(tf::DT_INT32) : value);
                }
                std::vector<Fact> given(random() % 6);
                std::vector<const Fact*> inputs;
                inputs.reserve(given.size());
                for (Fact& each : given)
                    inputs.push_back(&(each = fact()));
                std::vector<Fact> outputs(random() % 4);
                ShapeContext context(op, inputs, outputs, 27, round % 2 == 0);
                try {
                    (*shapeRules().find(type))(context);
                } catch (const Mismatch&) {
                    ++mismatches;
                }
                for (const Fact& output : outputs)
                    QVERIFY(output.values.empty() || elementCount(output.shape) == std::ssize(output.values));
            }
        }
        QVERIFY(mismatches > 0);
    }

    void partHasTheShapesOfTheWhole()
    {
        const Model model = modelFrom("x = Placeholder[shape=[2]]; other = Neg(x);" + loopStatements("w", "x", "x") +
                                      "; later = Neg(w/Exit)");
        const OpId exit = model.top.find("w/Exit");
        const Shapes part = shapesUpTo(model, {&exit, 1});
        QCOMPARE(part.of({exit, 0}), Shape(Dims{2}));
        QCOMPARE(part.of({model.top.find("other"), 0}), Shape());
        QCOMPARE(part.of({model.top.find("later"), 0}), Shape());
    }
};

GRAFT_SUITE(ShapesTest)
#include "shapes_test.moc"
