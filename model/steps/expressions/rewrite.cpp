#include "model/steps/expressions/rewrite.h"

#include "model/base/name_filter.h"
#include "model/base/text.h"
#include "model/edit/expression_builder.h"
#include "model/edit/signatures.h"
#include "model/graph/names.h"
#include "model/pattern/find.h"
#include "model/pattern/forms.h"

// All matches are found first, in the graph as it was. The last op of each then turns into the last op of the
// expression, so whatever read it, another match included, goes on reading it. At the end the other ops go, unless they
// are still needed.

namespace graft {
namespace {
ExpressionPlace placeOfMatch(const Graph& graph, const Match& match)
{
    ExpressionPlace place{match.result.op, match.bindings};
    place.resultType = baseType(graph.dtype(match.result));
    // What only the match needed, such as the shape of a mask, goes with it and is nothing to wait for.
    std::vector<OpId> ops = match.ops;
    std::set<OpId> inside(ops.begin(), ops.end());
    const auto servesOnlyMatch = [&](Tensor input) {
        return isPure(graph.op(input.op)) && !isConst(graph.op(input.op)) && !isIdentity(graph.op(input.op)) &&
               graph.uses(input.op).size() == 1 && std::ranges::count(match.bindings, input) == 0;
    };
    for (std::size_t next = 0; next < ops.size(); ++next) {
        for (const Tensor input : graph.op(ops[next]).inputs) {
            if (inside.contains(input.op))
                continue;
            if (input.isControl())
                place.waits.insert(input.op);
            else if (servesOnlyMatch(input))
                inside.insert(ops.emplace_back(input.op));
            else
                place.formerInputs.push_back(input);
        }
    }
    return place;
}

/// Whether nothing needs the last op but for the tensor that has matched.
bool canTakeName(const Graph& graph, const Match& match, const OpSet& namedByMeta)
{
    const auto readsOtherPort = [](const Use& use) { return use.port > 0; };
    const auto isOwnResult = [&](Tensor bound) { return bound.op == match.result.op; };
    return match.result.port == 0 && std::ranges::none_of(graph.uses(match.result.op), readsOtherPort) &&
           std::ranges::none_of(match.bindings, isOwnResult) &&
           (graph.portCount(match.result.op) <= 1 || !namedByMeta.contains(match.result.op));
}

/// Producers first.
void sortTopologically(const Graph& graph, std::vector<Replacement>& replacements)
{
    std::vector<int> ranks(graph.idLimit());
    for (int rank = 0; const OpId id : topologicalOrder(graph))
        ranks[id] = rank++;
    std::ranges::stable_sort(replacements, {}, [&](const Replacement& each) { return ranks[each.match.result.op]; });
}

/// The inner ops of a match go, and what a name stands for stays unless it is a weight.
void markLeftovers(Rewriter& rewriter, const std::vector<Replacement>& replacements)
{
    GraphSubject subject(rewriter.patch().model(), rewriter.patch().function());
    OpSet inner;
    for (const auto& [match, expression] : replacements)
        for (const OpId id : match.ops)
            if (id != match.result.op && inner.insert(id))
                rewriter.discard(id);
    for (const auto& [match, expression] : replacements)
        for (const Tensor bound : match.bindings)
            if (!inner.contains(bound.op) && rewriter.op(bound.op).kind == OpKind::Node && !subject.isWeight(bound))
                rewriter.keep(bound.op);
}

void rewriteMatches(PatchBuilder& patch, const StepInput& input)
{
    const Pattern pattern = readPattern(input.one("PATTERN"));
    const Pattern expression = readExpression(input.one("EXPR"), pattern.names);
    const Model& model = patch.original();
    const NameFilter within(input.all("--within"));
    const Words exceptions = input.all("--except");
    std::set<std::string> unseen(exceptions.begin(), exceptions.end());
    const std::string start = patch.function();
    std::int64_t found = 0;
    std::int64_t replaced = 0;
    for (auto& [function, matches] : findMatches(model, pattern, start, patch.progress())) {
        found += std::ssize(matches);
        std::erase_if(matches, [&, &name = function](const Match& match) {
            return (!unseen.empty() && unseen.erase(matchName(model, name, match.result.op)) > 0) ||
                   (input.has("--within") && !within.matches(model.graph(name).op(match.result.op).name));
        });
        replaced += std::ssize(matches);
        if (matches.empty())
            continue;
        patch.enter(function);
        std::vector<Replacement> replacements;
        replacements.reserve(matches.size());
        for (Match& match : matches)
            replacements.push_back({std::move(match), &expression.root});
        Rewriter rewriter(patch);
        replaceMatches(rewriter, std::move(replacements), &input);
    }
    patch.enter(start);
    if (!unseen.empty())
        throw Refusal(cat(*unseen.begin(), " cannot be left out, because no match ends with it"));
    if (replaced == 0 && !input.has("--if-found")) {
        const std::string doubt = doubtAbout(model, pattern);
        throw Refusal(found > 0 ? "every match is left out"
                                : cat("the pattern has no match", doubt.empty() ? "" : ": ", doubt));
    }
    patch.sumUp(cat(matchCount(replaced), " replaced"));
}
} // namespace

void replaceMatches(Rewriter& rewriter, std::vector<Replacement> replacements, const StepInput* step)
{
    PatchBuilder& patch = rewriter.patch();
    const Graph& graph = patch.graph();
    const OpSet namedByMeta = opsNamedByMeta(patch);
    markLeftovers(rewriter, replacements);
    sortTopologically(graph, replacements);
    ExpressionBuilder builder(rewriter);
    std::map<Tensor, Tensor> standIns;
    for (const auto& [match, expression] : replacements) {
        patch.progress().throwIfCancelled();
        const OpId last = match.result.op;
        dropCustomGradient(rewriter, last);
        ExpressionPlace place = placeOfMatch(graph, match);
        place.step = step;
        for (Tensor& bound : place.bindings)
            bound = standIns.contains(bound) ? standIns.at(bound) : bound;
        if (canTakeName(graph, match, namedByMeta)) {
            Op op = builder.build(*expression, std::move(place));
            rewriter.removeWaits(last);
            rewriter.replace(last, std::move(op));
            continue;
        }
        const std::set<Use> readers = rewriter.readers(last);
        const Tensor standIn = standIns[match.result] = builder.add(*expression, std::move(place));
        patch.standsFor(match.result, standIn);
        rewriter.loosen(last);
        for (const Use& use : readers)
            if (use.port == match.result.port)
                rewriter.setInput(use.op, use.slot, standIn);
    }
    rewriter.commit();
    redirectOutputs(patch, standIns);
    rewriter.removeLeftovers();
}

void dropCustomGradient(Rewriter& rewriter, OpId id)
{
    constexpr const char* key = "_gradient_op_type";
    for (const Use& use : rewriter.readers(id))
        if (const Op& reader = rewriter.op(use.op);
            reader.type == "IdentityN" && reader.attrs.contains(key) && use.slot == 0)
            rewriter.edit(use.op).attrs.erase(key);
}

std::string matchName(const Model& model, const std::string& function, OpId last)
{
    return cat(opName(model.graph(function), last), function.empty() ? "" : "@", function);
}

StepKind rewriteStep()
{
    return {{"rewrite",
             "Replaces every match of a pattern by an expression, in functions too.",
             "rewrite gelu(x) Relu(x) --within layer_3/",
             {{"PATTERN", Arity::One, "What to look for.", {}, Takes::Expression},
              {"EXPR", Arity::One, "What to compute instead, from the pattern's names.", {}, Takes::Expression},
              {"--within", Arity::Any, "Only where this fits the name of the last op.", "REGEX"},
              {"--except", Arity::Any, "Leave the match that ends with this op, or with OP@FUNCTION.", "OP"},
              {"--if-found", Arity::Flag, "Do nothing if there is no match."}}},
            rewriteMatches,
            WorksIn::WholeModel};
}
} // namespace graft
