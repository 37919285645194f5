#include "model/targets/find_obstacles.h"

#include "model/base/text.h"
#include "model/graph/calls.h"
#include "model/graph/data_path.h"
#include "model/pattern/terms.h"
#include "model/proto/containers.pb.h"
#include "model/state/model_state.h"
#include "model/state/name_lookup.h"
#include "model/targets/einsum.h"
#include "model/targets/loop_forms.h"
#include "model/targets/opencv_forms.h"
#include "model/walk/walk.h"

#include <deque>

// An op is in the way if the target lacks its type or one of its attrs, or if a rule about its form says so, unless it
// lies inside something that the target takes as a whole. Its cure is the first of the rules that matches it.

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

/// A window with explicit padding, as a Pad and a window without any.
std::optional<Cure> paddingAsPad(const Graph& graph, OpId id)
{
    const Op& op = graph.op(id);
    const auto& pads = op.attr("explicit_paddings").list().i();
    if (op.attr("padding").s() != "EXPLICIT" || pads.size() != 8 ||
        !op.is({"Conv2D", "DepthwiseConv2dNative", "MaxPool"}))
        return std::nullopt;
    const Term sides = pairsTerm({pads.begin(), pads.end()});
    const Term lowest{.kind = Term::Kind::Literal, .text = "-inf"};
    std::vector<Term> inputs = op.type == "MaxPool" ? std::vector{opTerm("PadV2", {boundTerm(0), sides, lowest})}
                                                    : std::vector{opTerm("Pad", {boundTerm(0), sides}), boundTerm(1)};
    return Cure::rewriting(
        graph, id, withAttr(termLike(op, std::move(inputs), "explicit_paddings"), "padding", stringAttr("VALID")));
}

class ObstacleFinder {
public:
    ObstacleFinder(const Model& model, const std::string& function, const TargetInfo& target, const Progress& progress)
        : m_view(model, function, progress)
        , m_graph(m_view.graph)
        , m_target(target)
        , m_facts(factsOf(target))
        , m_progress(progress)
    {
        if (target.family == TargetFamily::OpenCv && function.empty())
            m_openCv.emplace(m_view);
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
                // OpenCV takes a whole only if all that it reads is data or a plain constant.
                const auto isComputed = [&](Tensor input) {
                    const OpId source = behindIdentities(m_graph, input).op;
                    return !std::ranges::binary_search(match->ops, source) && m_view.subject.isWeight(input) &&
                           !isConst(m_graph.op(source));
                };
                const auto readsComputed = [&](OpId part) {
                    return std::ranges::any_of(m_graph.op(part).dataInputs(), isComputed);
                };
                if (match && !(m_openCv && std::ranges::any_of(match->ops, readsComputed)))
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

    std::optional<Cure> cureForType(OpId id, const Op& op)
    {
        if (plainCallee(m_view.model, op))
            return Cure{Cure::Kind::Inline};
        if (const auto retype = m_facts.retypes.find(op.type);
            retype != m_facts.retypes.end() && mayRun(retype->second))
            return Cure{Cure::Kind::Retype, retype->second};
        if (m_graph.portCount(id) == 1 && m_view.subject.constant({id, 0}))
            return Cure{Cure::Kind::Fold};
        if (std::optional<Cure> cure = op.type == "Einsum" && mayRun("BatchMatMul") ? einsumAsProduct(m_view, id)
                                                                                    : arrayReadAsGather(m_view, id))
            return cure;
        if (std::optional<Cure> cure = cureByRules(id))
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
        // tf2onnx freezes and inlines a SavedModel by itself.
        const bool isPrepared = m_target.family == TargetFamily::Onnx && m_view.model.origin.capabilities.isServable &&
                                (isPartitionedCall(op) || isVariable(op) || op.has(Trait::ReadsVariable));
        const bool isFolded = m_target.family == TargetFamily::Lite && op.definition && m_graph.portCount(id) > 0 &&
                              m_view.subject.isWeight({id, 0});
        if (m_facts.ops.contains(isFunction ? "PartitionedCall" : op.type) || isPrepared || isFolded ||
            (m_openCv && op.type == "Dequantize" && m_view.subject.isWeight({id, 0})))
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
            if (m_target.family != TargetFamily::TensorFlow || key.starts_with('_') || listed == m_facts.ops.end())
                continue;
            const auto allowed = listed->second.find(key);
            const tf::OpDef::AttrDef* declared = op.definition ? findAttrDef(*op.definition, key) : nullptr;
            const bool matters =
                declared && !sameAttr(*value, declared->default_value()) && std::ranges::count(m_facts.hints, key) == 0;
            std::string reason;
            if (allowed == listed->second.end() && (matters || !m_target.isTensorFlow2()))
                reason = cat("has the attr ", key, matters ? '=' + attrText(*value) : "", ", which ", op.type,
                             " lacks in ", m_target.name);
            for (const std::string& word :
                 allowed == listed->second.end() || allowed->second.empty() ? Words() : valueWords(*value))
                if (std::ranges::count(allowed->second, word) == 0)
                    reason = cat("has ", key, '=', word, ", which ", op.type, " does not take in ", m_target.name);
            if (reason.empty())
                continue;
            if (allowed == listed->second.end() && !matters)
                return Obstacle{id, reason, Cure{Cure::Kind::DropAttr, key}};
            const std::optional<Cure> padded = paddingAsPad(m_graph, id);
            return Obstacle{id, reason, padded ? padded : cureByRules(id)};
        }
        return std::nullopt;
    }

    std::optional<Obstacle> obstacleAt(OpId id)
    {
        const Op& op = m_graph.op(id);
        if (std::optional<Cure> resize = m_openCv ? m_openCv->upsamplingAsResize(id) : std::nullopt)
            return Obstacle{id, "ends an upsampling by Tile, which OpenCV refuses", std::move(resize)};
        if (std::optional<Obstacle> found = ofType(id, op))
            return found;
        if (std::optional<Obstacle> found = ofAttrs(id, op))
            return found;
        for (const Rule& rule : m_facts.rules)
            if (std::optional<Match> match = rule.reason.empty() ? std::nullopt : matchAt(rule.pattern, id);
                match && !m_view.subject.isWeight({id, 0}))
                return Obstacle{id, rule.reason, cureOf(rule, id, std::move(*match))};
        // Graft writes the defaults out, so only a file from elsewhere can lack them.
        if (m_target.family == TargetFamily::Tfjs && op.source && m_view.model.origin.capabilities.holdsFusedOps &&
            op.has(Trait::Convolution) && !op.attrs.contains("dilations"))
            return Obstacle{id, "lacks the attr dilations, whose default TensorFlow.js does not know", Cure()};
        if (m_target.family == TargetFamily::Tfjs)
            return sharedList(m_view, id);
        if (m_openCv && op.type == "LeakyRelu" && !op.attrs.contains("alpha"))
            return Obstacle{id, "lacks the attr alpha, whose default OpenCV does not know", Cure()};
        if (m_target.family == TargetFamily::Lite)
            return openListShape(m_view, id);
        return m_openCv ? m_openCv->obstacleAt(id) : std::nullopt;
    }

    TargetView m_view;
    const Graph& m_graph;
    const TargetInfo& m_target;
    const TargetFacts& m_facts;
    const Progress& m_progress;
    std::optional<OpenCvForms> m_openCv;
    std::map<const Pattern*, Matcher> m_matchers;
    std::vector<Payload> m_payloads;
};

/// A TensorFlow loads the whole file. The others take one signature, and the converter also drops what is dead.
std::vector<OpId> opsLoadedIn(const Model& model, const std::string& function, const TargetInfo& target)
{
    const Graph& graph = model.graph(function);
    std::vector<OpId> ops = graph.nodes();
    if (target.family == TargetFamily::TensorFlow || (!function.empty() && target.family != TargetFamily::Lite))
        return ops;
    OpSet needed =
        function.empty() ? servedOps(model) : walkBackward(graph, graph.ops(OpKind::Result), {.control = true});
    // TensorFlow.js fills the tables by itself.
    if (target.family == TargetFamily::Tfjs)
        needed = unionOf(std::move(needed), walkBackward(graph, allInitialisers(model), {.control = true}));
    std::erase_if(ops, [&](OpId id) { return !needed.contains(id); });
    return ops;
}

/// TensorFlow.js answers from a table that nothing has filled, with the default for every key.
void findEmptyTables(const Model& model, std::span<const OpId> ops, std::vector<Obstacle>& found)
{
    if (std::ranges::none_of(ops, [&](OpId id) { return model.top.op(id).has(Trait::StaticTable); }))
        return;
    const ResourceFlow flow(model);
    for (const auto& [id, access] : flow.accessesOf(OpSet(ops)))
        if (const Resource& table = flow.resources()[id];
            table.kind == ResourceKind::StaticTable && !access.fills && table.handle.op != noOp)
            found.push_back({.op = table.handle.op, .reason = "is a table that nothing fills", .namesType = true});
}
} // namespace

std::vector<Obstacle> findObstacles(const Model& model, const TargetInfo& target, const Progress& progress)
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
        const std::vector<OpId> ops = opsLoadedIn(model, function, target);
        ObstacleFinder(model, function, target, progress).find(ops, found);
        if (function.empty() && target.family == TargetFamily::Tfjs)
            findEmptyTables(model, ops, found);
        for (const OpId id : ops)
            for (const Callee& callee : calleesOf(model, model.graph(function).op(id)))
                reach(callee.function);
        // Python loads every function of a model with an object graph, and tf2onnx every one of a GraphDef.
        const bool hasObjects = model.meta && model.meta->has_object_graph_def();
        if (next == 0 && (hasObjects ? target.isTensorFlow2() : target.family == TargetFamily::Onnx && !model.meta))
            for (const FunctionPtr& each : model.library.functions())
                reach(each->name());
    }
    return found;
}
} // namespace graft
