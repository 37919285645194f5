#include "model/targets/find_obstacles.h"

#include "model/base/text.h"
#include "model/eval/packed_weights.h"
#include "model/graph/calls.h"
#include "model/graph/data_path.h"
#include "model/onnx/lower_model.h"
#include "model/proto/containers.pb.h"
#include "model/state/name_lookup.h"
#include "model/targets/einsum.h"
#include "model/targets/equivalents.h"
#include "model/targets/loop_forms.h"
#include "model/targets/seen_forms.h"
#include "model/walk/walk.h"

#include <deque>

// An op is in the way if the target lacks its type or one of its attrs, if a rule says so, or if its form was never
// seen to be right there, unless it lies inside something that the target takes as a whole. Its cure is the first other
// spelling that fits it.

namespace graft {
namespace {

/// The attr's values in the words of an op list.
Words valueWords(const tf::AttrValue& value)
{
    Words words;
    if (value.has_type() || value.has_s())
        words.push_back(value.has_s() ? value.s() : dtypeName(value.type()));
    for (const int type : value.list().type())
        words.push_back(dtypeName(static_cast<DType>(type)));
    return words;
}

class ObstacleFinder {
public:
    ObstacleFinder(const Model& model, const std::string& function, const Target& target, const Progress& progress)
        : m_view(model, function, progress)
        , m_graph(m_view.graph)
        , m_target(target)
        , m_facts(factsOf(target))
        , m_progress(progress)
        , m_own(target.ownRules ? target.ownRules(m_view) : std::make_unique<OwnRules>())
    {
    }

    /// For an op that could not be lowered.
    [[nodiscard]] Obstacle obstacleOf(const onnx::Failure& failure)
    {
        const Op& op = m_graph.op(failure.op);
        std::optional<Cure> cure = cureForType(failure.op, op);
        // A constant that cannot be written would only be folded again.
        const bool helps = cure && cure->kind != Cure::Kind::Prepare && !isConst(op);
        return {.op = failure.op,
                .reason = failure.reason,
                .cure = helps ? std::move(cure) : std::nullopt,
                .function = failure.function,
                .namesType = failure.reason.find(op.type) != std::string::npos};
    }

    [[nodiscard]] std::vector<OpId> loadedOps() const
    {
        const bool isTop = m_view.function.empty();
        std::vector<OpId> ops = m_graph.nodes();
        if (m_target.loads == Target::Loads::Everything || (!isTop && m_target.loads == Target::Loads::Needed))
            return ops;
        const OpSet needed = isTop ? unionOf(servedOps(m_view.model), m_own->alsoRuns())
                                   : walkBackward(m_graph, m_graph.ops(OpKind::Result), {.control = true});
        std::erase_if(ops, [&](OpId id) { return !needed.contains(id); });
        return ops;
    }

    void find(std::span<const OpId> ops, std::vector<Obstacle>& found)
    {
        const OpSet inWholes = opsInWholes(ops);
        const std::size_t first = found.size();
        OpSet replaced;
        for (const OpId id : ops) {
            m_progress.throwIfCancelled();
            if (std::optional<Obstacle> obstacle = inWholes.contains(id) ? std::nullopt : obstacleAt(id)) {
                obstacle->function = m_view.function;
                for (const OpId part : obstacle->cure ? obstacle->cure->match.ops : std::vector<OpId>())
                    if (part != id)
                        replaced.insert(part);
                found.push_back(std::move(*obstacle));
            }
        }
        for (Obstacle& obstacle : std::span(found).subspan(first))
            if (replaced.contains(obstacle.op))
                obstacle.cure = Cure();
    }

private:
    std::optional<Match> matchAt(const Pattern& pattern, OpId id)
    {
        if (!pattern.root.form && std::ranges::count(pattern.root.types, m_graph.op(id).type) == 0)
            return std::nullopt;
        return m_matchers.try_emplace(&pattern, pattern, m_view.subject).first->second.matchAt(id);
    }

    /// The match ends with the op, or with its only reader.
    std::optional<Match> matchAround(const Pattern& pattern, OpId id)
    {
        if (std::optional<Match> match = matchAt(pattern, id); match || m_graph.uses(id).size() != 1)
            return match;
        std::optional<Match> match = matchAt(pattern, m_graph.uses(id)[0].op);
        const bool isSpeltOut = std::ranges::any_of(pattern.root.inputs, [&](const Term& input) {
            return std::ranges::count(input.types, m_graph.op(id).type) > 0;
        });
        return match && isSpeltOut && std::ranges::binary_search(match->ops, id) ? match : std::nullopt;
    }

    OpSet opsInWholes(std::span<const OpId> ops)
    {
        OpSet inside;
        for (const Pattern& whole : m_facts.wholes) {
            for (const OpId id : ops) {
                const std::optional<Match> match = matchAt(whole, id);
                if (match && m_own->takesWhole(*match))
                    std::ranges::for_each(match->ops, [&](OpId part) { inside.insert(part); });
            }
        }
        return inside;
    }

    std::optional<Cure> cureOf(const Rule& rule, OpId id, Match match) const
    {
        if (!rule.expression)
            return std::nullopt;
        return Cure{.kind = Cure::Kind::Rewrite,
                    .expression = *rule.expression,
                    .match = std::move(match),
                    .achievement = cat("rewrote ", m_graph.op(id).type, " by the rule ", rule.name)};
    }

    /// Whether the target has the type, or another spelling of it may be found.
    bool mayRun(const std::string& type) const
    {
        const auto spellsIt = [&](const Rule& rule) { return std::ranges::count(rule.pattern.root.types, type) > 0; };
        return m_facts.ops.contains(type) || m_facts.retypes.contains(type) ||
               std::ranges::any_of(m_facts.rules, spellsIt);
    }

    std::optional<Cure> cureByRules(OpId id)
    {
        for (const Rule& rule : m_facts.rules) {
            std::optional<Match> match = rule.expression ? matchAround(rule.pattern, id) : std::nullopt;
            // Of an op with several results, the rule for one that is read.
            if (!match || (m_graph.portCount(id) > 1 && m_graph.uses(match->result).empty()))
                continue;

            if (std::ranges::all_of(termsOf(*rule.expression), [&](const Term* term) {
                    return term->kind != Term::Kind::Op || mayRun(term->types[0]);
                }))
                return cureOf(rule, id, std::move(*match));
        }
        return std::nullopt;
    }

    std::optional<Cure> otherSpelling(OpId id)
    {
        const std::optional<Cure> cure = equivalentOf(m_view, id);
        return cure ? cure : cureByRules(id);
    }

    std::optional<Cure> cureForType(OpId id, const Op& op)
    {
        if (plainCallee(m_view.model, op))
            return Cure{Cure::Kind::Inline};
        if (const auto retype = m_facts.retypes.find(op.type);
            retype != m_facts.retypes.end() && mayRun(retype->second))
            return Cure{Cure::Kind::Retype, retype->second};
        if (m_graph.portCount(id) == 1 && !isEnter(op) && m_view.subject.constant({id, 0}))
            return Cure{Cure::Kind::Fold};
        if (std::optional<Cure> cure = op.type == "Einsum" && mayRun("BatchMatMul") ? einsumAsProduct(m_view, id)
                                                                                    : arrayReadAsGather(m_view, id))
            return cure;
        if (std::optional<Cure> cure = otherSpelling(id))
            return cure;
        if (m_payloads.empty())
            m_payloads = payloadsOf(m_graph);
        const bool mayGo = op.definition && (m_payloads[id] != Payload::Data || op.has(Trait::ReadsVariable) ||
                                             op.has(Trait::PassesInputs));
        return mayGo && !m_target.isTensorFlow2() ? std::optional(Cure()) : std::nullopt;
    }

    std::optional<Obstacle> ofType(OpId id, const Op& op)
    {
        const bool isFunction = m_view.model.library.find(op.type) != nullptr;
        if (m_facts.ops.contains(isFunction ? "PartitionedCall" : op.type))
            return std::nullopt;
        return Obstacle{
            .op = id,
            .reason = cat("is ", isFunction ? "a call" : withArticle(op.type), ", which ", m_target.name, " lacks"),
            .cure = cureForType(id, op),
            .namesType = true};
    }

    std::optional<Obstacle> ofAttrs(OpId id, const Op& op)
    {
        const auto listed = m_facts.ops.find(op.type);
        for (const auto& [key, value] : op.attrs) {
            if (const auto refused = m_facts.refusedAttrs.find(key);
                refused != m_facts.refusedAttrs.end() && value->b())
                return Obstacle{id, cat("has the attr ", key, ", ", refused->second), Cure{Cure::Kind::DropAttr, key}};
            if (!m_target.listsAttrs || key.starts_with('_') || listed == m_facts.ops.end())
                continue;
            const auto allowed = listed->second[0].find(key);
            const tf::OpDef::AttrDef* declared = op.definition ? findAttrDef(*op.definition, key) : nullptr;
            const bool matters =
                declared && !sameAttr(*value, declared->default_value()) && std::ranges::count(m_facts.hints, key) == 0;
            std::string reason;
            if (allowed == listed->second[0].end() && (matters || !m_target.isTensorFlow2()))
                reason = cat("has the attr ", key, matters ? '=' + attrText(*value) : "", ", which ", op.type,
                             " lacks in ", m_target.name);
            for (const std::string& word :
                 allowed == listed->second[0].end() || allowed->second.empty() ? Words() : valueWords(*value))
                if (std::ranges::count(allowed->second, word) == 0)
                    reason = cat("has ", key, '=', word, ", which ", op.type, " does not take in ", m_target.name);
            if (reason.empty())
                continue;
            if (allowed == listed->second[0].end() && !matters)
                return Obstacle{id, reason, Cure{Cure::Kind::DropAttr, key}};
            return Obstacle{id, reason, otherSpelling(id)};
        }
        return std::nullopt;
    }

    std::optional<Obstacle> ofForm(OpId id, const Op& op)
    {
        const auto lines = m_facts.ops.find(op.type);
        if (!m_target.isProbed || lines == m_facts.ops.end() || lines->second[0].empty())
            return std::nullopt;
        const FormWords form = formOf(m_view, id);
        const std::string unseen = unseenPart(op, form, lines->second);
        if (unseen.empty())
            return std::nullopt;
        const std::optional<Cure> cure = m_graph.portCount(id) == 1 && !isConst(op) && m_view.subject.constant({id, 0})
                                             ? Cure{Cure::Kind::Fold}
                                             : inOtherDtypes(m_view, id, form, lines->second);
        return Obstacle{id, cat(unseen, ", with which ", op.type, " was not seen to be right in ", m_target.name),
                        cure ? cure : otherSpelling(id)};
    }

    std::optional<Obstacle> obstacleAt(OpId id)
    {
        const Op& op = m_graph.op(id);
        const bool isFolded = m_target.foldsConstants && op.definition && m_graph.portCount(id) > 0 &&
                              m_view.subject.isWeight({id, 0}) && !op.has(Trait::MakesList);
        if (isFolded || m_own->takes(id) || (m_target.isLowered && packedBytesAt(m_graph, id)))
            return std::nullopt;
        if (std::optional<Obstacle> found = m_own->obstacleAtAnyType(id))
            return found;
        if (std::optional<Obstacle> found = ofType(id, op))
            return found;
        if (std::optional<Obstacle> found = ofAttrs(id, op))
            return found;
        for (const Rule& rule : m_facts.rules)
            if (std::optional<Match> match = rule.reason.empty() ? std::nullopt : matchAt(rule.pattern, id);
                match && !m_view.subject.isWeight({id, 0}))
                return Obstacle{id, rule.reason, cureOf(rule, id, std::move(*match))};
        if (std::optional<Obstacle> found = m_own->obstacleAt(id))
            return found;
        return ofForm(id, op);
    }

    TargetView m_view;
    const Graph& m_graph;
    const Target& m_target;
    const TargetFacts& m_facts;
    const Progress& m_progress;
    std::unique_ptr<OwnRules> m_own;
    std::map<const Pattern*, Matcher> m_matchers;
    std::vector<Payload> m_payloads;
};

} // namespace

std::vector<Obstacle> findObstacles(const Model& model, const Target& target, const Progress& progress)
{
    std::vector<Obstacle> found;
    std::deque<std::string> functions{""};
    std::set<std::string> seen{""};
    const auto reach = [&](const std::string& name) {
        if (model.library.find(name) && seen.insert(name).second)
            functions.push_back(name);
    };
    for (std::size_t next = 0; next < functions.size(); ++next) {
        const std::string& function = functions[next];
        ObstacleFinder finder(model, function, target, progress);
        const std::vector<OpId> ops = finder.loadedOps();
        finder.find(ops, found);
        for (const OpId id : ops)
            for (const Callee& callee : calleesOf(model, model.graph(function).op(id)))
                reach(callee.function);
        // Python loads every function of a model with an object graph.
        const bool hasObjects = model.meta && model.meta->has_object_graph_def();
        if (next == 0 && hasObjects && target.isTensorFlow2())
            for (const FunctionPtr& each : model.library.functions())
                reach(each->name());
    }
    if (target.isLowered)
        std::erase_if(found, [](const Obstacle& each) { return !each.cure || each.cure->kind == Cure::Kind::Prepare; });
    return found;
}

std::vector<Obstacle> findUnwritable(const Model& model, const Target& target, const Progress& progress)
{
    std::vector<Obstacle> found;
    std::map<std::string, ObstacleFinder> finders;
    for (const onnx::Failure& failure : onnx::lowerModel(model, onnx::defaultOpset, progress).failures)
        found.push_back(finders.try_emplace(failure.function, model, failure.function, target, progress)
                            .first->second.obstacleOf(failure));
    return found;
}
} // namespace graft
