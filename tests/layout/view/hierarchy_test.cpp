#include "layout/view/expansion.h"
#include "layout/view/face.h"
#include "layout/view/first_view.h"
#include "model/base/text.h"
#include "tests/support/graphs.h"
#include "tests/support/suite.h"

using namespace graft;
using namespace graft::test;

namespace {
/// The tree as `a/(b c) d`.
QString treeOf(const Hierarchy& hierarchy, ItemId scope = rootItem)
{
    QStringList parts;
    for (const ItemId id : hierarchy.children(scope)) {
        const ItemKind kind = hierarchy.item(id).kind;
        parts += kind == ItemKind::Stack ? toQt(titleOf(hierarchy, id))
                                         : toQt(hierarchy.shortName(id)) +
                                               (kind == ItemKind::Scope ? "/(" + treeOf(hierarchy, id) + ')' : "");
    }
    return parts.join(' ');
}

std::string repeated(int count, const std::function<std::string(int)>& statement)
{
    std::string statements;
    for (int index = 0; index < count; ++index)
        statements += ';' + statement(index);
    return statements;
}
} // namespace

class HierarchyTest : public QObject {
    Q_OBJECT

private Q_SLOTS:

    void tree_data()
    {
        QTest::addColumn<QString>("statements");
        QTest::addColumn<QString>("tree");
        const auto row = [](const char* name, const std::string& statements, const char* tree) {
            QTest::newRow(name) << toQt("x = Placeholder;" + statements) << tree;
        };
        row("scopes nest", "a/p = Neg(x); a/b/q = Neg(a/p); a/b/r = Neg(a/b/q)", "x a/(p b/(q r))");
        row("a scope with one child is dissolved", "a/b/p = Neg(x); a/b/q = Neg(x); c/d/r = Neg(x)",
            "x a/b/(p q) c/d/r");
        row("a name is both an op and a scope", "a/p = Neg(x); a/q = Neg(a/p); a = Neg(a/q)", "x a/(p q) a");
        row("a constant and its read are folded", "w = Const; w/read = Identity(w); y = Mul(x, w/read)", "x y");
        row("so is a variable with its initialiser",
            "v = VariableV2; v/Initializer/zeros = Const; v/Assign = Assign(v, v/Initializer/zeros); v/read = "
            "Identity(v); y = Mul(x, v/read)",
            "x y");
        row("a constant that nothing reads keeps its card", "c = Const", "x c");
        row("numbered siblings are stacked",
            "y = Neg(x)" + repeated(12, [](int i) { return cat("n_", i, " = Neg(x)"); }), "x y n × 12");
        row("but not if they form a chain",
            "n_0 = Neg(x)" + repeated(10, [](int i) { return cat("n_", i + 1, " = Neg(n_", i, ')'); }),
            "x n_0 n_1 n_2 n_3 n_4 n_5 n_6 n_7 n_8 n_9 n_10");
    }

    void tree()
    {
        QFETCH(const QString, statements);
        const Model model = modelFrom(statements.toStdString());
        const Hierarchy hierarchy(model.top, {});
        QTEST(treeOf(hierarchy), "tree");
        QCOMPARE(hierarchy.opsOf(rootItem).size(), model.top.ops().size());
    }

    void sharedParameterIsARowInEachConsumer()
    {
        const Hierarchy hierarchy(modelFrom("x = Placeholder; w = Const; a = Mul(x, w); b = Mul(a, w)").top, {});
        for (const char* name : {"a", "b"}) {
            const Face face = faceOf(hierarchy, hierarchy.cardOf(hierarchy.graph().find(name)), {});
            QCOMPARE(face.rows.size(), 1);
            QCOMPARE(face.rows[0].label, "y");
            QCOMPARE(face.rows[0].op, hierarchy.graph().find("w"));
        }
    }

    void optionsUnfoldAndFlatten()
    {
        const Model model = modelFrom("x = Placeholder; s/w = Const; s/y = Mul(x, s/w)");
        QCOMPARE(treeOf(Hierarchy(model.top, {.foldParameters = false})), "x s/(w y)");
        QCOMPARE(treeOf(Hierarchy(model.top, {.scopes = false, .foldParameters = false})), "x s/w s/y");
    }

    void firstViewOpensAWrappingScopeButNotItsManyBlocks()
    {
        const auto block = [](int i) {
            return cat("net/b", i + 1, "x/p = Neg(net/b", i, "x/q); net/b", i + 1, "x/q = Neg(net/b", i + 1, "x/p)");
        };
        const Hierarchy hierarchy(modelFrom("net/b0x/q = Placeholder" + repeated(60, block)).top, {});
        QCOMPARE(firstViewOf(hierarchy).expansion.exceptions, std::set<std::string>{"net/"});
    }
};

GRAFT_SUITE(HierarchyTest)
#include "hierarchy_test.moc"
