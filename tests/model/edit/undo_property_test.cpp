#include "model/base/text.h"
#include "model/check/check.h"
#include "model/formats/graph_writer.h"
#include "model/graph/names.h"
#include "model/steps/step_table.h"
#include "tests/support/graphs.h"
#include "tests/support/suite.h"

#include <rapidcheck.h>

using namespace graft;
using namespace graft::test;

class UndoPropertyTest : public QObject {
    Q_OBJECT
    static int below(std::size_t limit) { return *rc::gen::resize(100, rc::gen::inRange(0, static_cast<int>(limit))); }

    /// A cond, a loop and a call, then random ops; if `broken`, also with a dangling input and a name used twice.
    static Model randomModel(bool broken)
    {
        std::string text = "x = Placeholder; p = Placeholder[dtype=bool]; s = Switch(x, p); t = Identity(s:1);"
                           "k = Const(^t); f = Neg(s:0); m = Merge(f, k); call = F(m);" +
                           loopStatements("w", "x", "call");
        Words sources{"x", "m", "call", "w/Exit"};
        for (int at = 0, count = below(8); at < count; ++at) {
            const auto any = [&] { return sources[below(sources.size())]; };
            const std::string colocated = any();
            const std::string first = any();
            const std::string second = any();
            text +=
                cat("n/", at, " = Add[_class={list {s: 'loc:@", colocated, "'}}](", first, ":0, ", second, ", ^x);");
            sources.push_back(cat("n/", at));
        }
        return modelFrom(text + (broken ? "f = Abs(gone, ^lost); u = Custom(f:3)" : ""), unaryFunction("F", "Neg"));
    }

    /// In a form, `?` stands for any op and `!` for a name that may be new.
    static Step randomStep(const Model& model)
    {
        static const Words forms = split(
            "reroute ?=?;replace ?=? --target ?;swap ? ?;cut ?;extract --to ? --to ? --stop ?;pin ? 1;pin p 0;pin p 1;"
            "bypass ?;bypass --type Identity;delete ?;delete ? --with-readers;delete ? --cut;rename ? !;rename n/ w/;"
            "add ! Neg --input ?;const ! 2.0;set-input ? 0 ?;set-input ? 2 ?;add-control ? ?;remove-control ? x;"
            "set-attr ? _note=1;unset-attr ? T;set-value k 3;set-shape x [2];duplicate ? ?;duplicate w/;name-output ? "
            "!;"
            "set-device /cpu:0 ?;clear-devices;add-defaults;strip-defaults;paste self;import self --scope ! --map x=?",
            ';');
        const bool inFunction = model.library.find("F") && below(6) == 0;
        const Graph& graph = model.graph(inFunction ? "F" : "");
        const std::vector<OpId> ops = graph.ops();
        std::string line;
        for (const char letter : forms[below(forms.size())]) {
            if (letter == '?' && !ops.empty())
                line += joinWords({opName(graph, ops[below(ops.size())])});
            else
                line += letter == '!' ? Words{"a", "b", "c", "gone", "x"}[below(5)] : cat(letter);
        }
        return {.words = splitWords(line + (inFunction ? " --function F" : "")),
                .files = {{"self", std::make_shared<const std::string>(bytesOf(model).toStdString())}}};
    }

    static bool hasFreshIndexes(const Graph& graph)
    {
        const Graph rebuilt(graph.records());
        return std::ranges::is_permutation(graph.shadowed(), rebuilt.shadowed()) &&
               std::ranges::all_of(graph.ops(), [&](OpId id) {
                   const std::string& name = graph.op(id).name;
                   return graph.find(name) == rebuilt.find(name) &&
                          graph.opsColocatedWith({&name, 1}) == rebuilt.opsColocatedWith({&name, 1}) &&
                          std::ranges::equal(graph.uses(id), rebuilt.uses(id));
               });
    }

    static void requireFreshIndexes(const Model& model)
    {
        RC_ASSERT(hasFreshIndexes(model.top));
        for (const FunctionPtr& function : model.library.functions())
            RC_ASSERT(hasFreshIndexes(function->body));
    }

    /// Applies some random steps, and returns the patch of each that was accepted, with the bytes from before it.
    std::vector<std::pair<Patch, QByteArray>> editRandomly(Model& model, bool force)
    {
        std::vector<std::pair<Patch, QByteArray>> history;
        for (int count = 1 + below(8); count > 0; --count) {
            const Step step = randomStep(model);
            RC_LOG() << step.text() << '\n';
            std::vector<StepOutcome> outcomes;
            ++m_tried;
            if (!errorOf([&] { outcomes = runSteps(allSteps(), model, {step}, {.force = force}); }).isEmpty())
                continue;
            ++m_accepted[step.words[0]];
            history.emplace_back(outcomes[0].patch, bytesOf(model));
            applyPatch(model, outcomes[0].patch, Direction::Forward);
            requireFreshIndexes(model);
        }
        return history;
    }

    int m_tried = 0;
    /// By the step's name.
    std::map<std::string, int> m_accepted;

private Q_SLOTS:

    void init()
    {
        m_tried = 0;
        m_accepted.clear();
    }

    /// Refused steps change nothing, and so would satisfy any property.
    void cleanup()
    {
        int accepted = 0;
        for (const auto& [name, count] : m_accepted)
            accepted += count;
        QVERIFY2(2 * accepted > m_tried, cat(accepted, " of ", m_tried, " steps were accepted").c_str());
        QVERIFY2(m_accepted.size() >= 20, cat("only ", m_accepted.size(), " kinds of step were accepted").c_str());
    }

    void undoAndRedoGiveBackTheSameBytes()
    {
        QVERIFY(rc::check([this] {
            Model model = randomModel(below(2) == 0);
            const auto history = editRandomly(model, below(2) == 0);
            const QByteArray last = bytesOf(model);
            for (auto entry = history.rbegin(); entry != history.rend(); ++entry) {
                applyPatch(model, entry->first, Direction::Backward);
                requireFreshIndexes(model);
                RC_ASSERT(bytesOf(model) == entry->second);
            }
            for (const auto& [patch, bytes] : history)
                applyPatch(model, patch, Direction::Forward);
            RC_ASSERT(bytesOf(model) == last);
        }));
    }

    void acceptedStepsSaveASoundGraph()
    {
        QVERIFY(rc::check([this] {
            Model model = randomModel(false);
            editRandomly(model, false);
            const Model reopened = modelOf(*graphDefOf(model));
            RC_ASSERT(wiringOf(reopened.top).toStdString() == wiringOf(model.top).toStdString());
            for (const Problem& problem : checkModel(reopened)) {
                RC_LOG() << problem.message << '\n';
                RC_ASSERT(problem.severity == Severity::Warning || problem.code.starts_with("shape"));
            }
        }));
    }
};
GRAFT_SUITE(UndoPropertyTest)
#include "undo_property_test.moc"
