#include "layout/view/group_summary.h"

#include "layout/view/hierarchy.h"
#include "model/base/error.h"
#include "model/base/sort_distinct.h"
#include "model/base/text.h"
#include "model/base/words.h"
#include "model/graph/branches.h"
#include "model/graph/names.h"
#include "model/graph/op.h"
#include "model/pattern/forms.h"
#include "model/pattern/matcher.h"

#include <ranges>

// Only ops on the data path speak. The named forms are matched from the last op backwards, so that the longest takes
// its ops. Each convolution, product or known layer then starts a line, and every other word joins the line of its
// latest input. Where that would take too many lines or words, the words are counted instead.

namespace graft {
namespace {
constexpr std::size_t mostLines = 6;
constexpr std::size_t mostLetters = 47;

/// Lets a match take in only one group's ops, and those that prepare weights.
class GroupSubject : public Subject {
public:
    GroupSubject(const Hierarchy& hierarchy, ItemId group)
        : m_hierarchy(hierarchy)
        , m_group(group)
        , m_folder(hierarchy.graph(), 64)
    {
    }

    const Op& op(OpId id) const override { return m_hierarchy.graph().op(id); }

    std::span<const Tensor> inputs(OpId id) const override
    {
        return {op(id).inputs.begin(), std::ranges::find_if(op(id).inputs, &Tensor::isControl)};
    }

    bool mayMatch(OpId id) const override
    {
        return op(id).kind == OpKind::Node &&
               (m_hierarchy.payload(id) != Payload::Data || m_hierarchy.encloses(m_group, m_hierarchy.cardOf(id)));
    }

    const Array* constant(Tensor tensor) override { return isWeight(tensor) ? m_folder.valueOf(tensor) : nullptr; }

    bool isWeight(Tensor tensor) override { return m_hierarchy.payload(tensor.op) == Payload::Weights; }

private:
    const Hierarchy& m_hierarchy;
    ItemId m_group;
    ConstantFolder m_folder;
};

const std::vector<Pattern>& formPatterns()
{
    static const std::vector<Pattern> patterns = [] {
        std::vector<Pattern> all;
        for (const Form* form : namedForms())
            all.push_back(readPattern(form->name + "(x)"));
        return all;
    }();
    return patterns;
}

/// By op: the word of the form that ends there, or an empty one for the form's other ops.
std::map<OpId, std::string> formWordsAmong(const Hierarchy& hierarchy, ItemId group, std::span<const OpId> ops)
{
    GroupSubject subject(hierarchy, group);
    std::vector<Matcher> matchers;
    matchers.reserve(formPatterns().size());
    for (const Pattern& pattern : formPatterns())
        matchers.emplace_back(pattern, subject);
    std::map<OpId, std::string> words;
    for (const OpId id : std::views::reverse(ops)) {
        for (std::size_t form = 0; form < matchers.size() && !words.contains(id); ++form) {
            std::optional<Match> match;
            try {
                match = matchers[form].matchAt(id);
            } catch (const Refusal&) {
                return words;
            }
            if (!match)
                continue;
            for (const OpId part : match->ops)
                words.try_emplace(part);
            words[id] = formWord(namedForms()[form]->name);
        }
    }
    return words;
}

struct Word {
    OpId op = noOp;
    /// Empty for an op that says nothing.
    std::string text;
    /// It names a layer, and not what follows one.
    bool startsLine = false;
};

/// The group's first ops of its own role and payload, producers first.
std::vector<Word> wordsOf(const Hierarchy& hierarchy, ItemId id)
{
    constexpr std::size_t mostOps = 3000;
    constexpr std::size_t mostMatched = 200;
    const Item& group = hierarchy.item(id);
    std::vector<std::pair<int, OpId>> cards;
    for (ItemId inner = id; inner < group.end && cards.size() < mostOps; ++inner)
        if (const Item& item = hierarchy.item(inner);
            item.op != noOp && item.role == group.role && item.payload == group.payload)
            cards.emplace_back(item.lastDepth, item.op);
    std::ranges::sort(cards);
    std::vector<OpId> ops;
    std::ranges::copy(std::views::values(cards), std::back_inserter(ops));
    std::vector<Word> words;
    words.reserve(ops.size());
    if (group.dataOps == 0) {
        for (const OpId op : ops)
            words.push_back({op, {}});
        return words;
    }
    const std::size_t matched = std::min(ops.size(), mostMatched);
    const std::map<OpId, std::string> forms = formWordsAmong(hierarchy, id, std::span(ops).first(matched));
    const bool hasRecurrentLayer = std::ranges::any_of(
        ops, [&](OpId op) { return hierarchy.layerOf(op) && hierarchy.layerOf(op)->isRecurrent(); });
    for (const OpId op : ops) {
        const Op& record = hierarchy.graph().op(op);
        const Layer* layer = hierarchy.layerOf(op);
        // Around a recurrent layer, these only count its steps.
        if (layer || (hasRecurrentLayer && record.is({"LoopCond", "Max"}))) {
            const bool namesIt = layer && layer->op == op;
            words.push_back({op, namesIt ? layerWord(*layer) : "", namesIt});
            continue;
        }
        // Past the matched ones, an op might be a part of a form.
        const bool isSure = words.size() < matched || isProduct(record) || record.info.category == Category::Pooling;
        words.push_back({op,
                         forms.contains(op) ? forms.at(op)
                         : isSure           ? layerWord(hierarchy.layerContext(), record)
                                            : "",
                         isProduct(record)});
    }
    return words;
}

/// A line for each layer, with the words that follow it. Words that read the same word stand side by side.
std::vector<std::string> chainsOfWords(const Graph& graph, std::span<const Word> words)
{
    struct Place {
        std::size_t line = 0;
        std::size_t stage = 0;

        auto operator<=>(const Place&) const = default;
    };

    std::vector<std::vector<Words>> lines;
    std::set<std::pair<std::size_t, std::size_t>> choices;
    std::map<OpId, Place> places;
    OpSet onBranch;
    for (const auto& [id, text, startsLine] : words) {
        const Op& op = graph.op(id);
        std::optional<Place> place;
        for (const Tensor input : op.dataInputs()) {
            if (places.contains(input.op))
                place = std::max(place.value_or(Place()), places[input.op]);
            if ((isSwitch(graph.op(input.op)) && !startsLoopBody(graph, input, graph.op(input.op).dataInputs())) ||
                (onBranch.contains(input.op) && !isMerge(op)))
                onBranch.insert(id);
        }
        if (!text.empty() &&
            (startsLine || (!place && !(onBranch.contains(id) && choices.contains({lines.size() - 1, 0}))))) {
            place = {lines.size(), 0};
            if (onBranch.contains(id) && !startsLine)
                choices.emplace(lines.size(), 0);
            lines.push_back({{text}});
        } else if (!text.empty()) {
            // The second branch of a cond that opens the group has no word before it.
            place = place ? Place{place->line, place->stage + 1} : Place{lines.size() - 1, 0};
            std::vector<Words>& stages = lines[place->line];
            Words& stage = place->stage < stages.size() ? stages[place->stage] : stages.emplace_back();
            if (std::ranges::count(stage, text) == 0)
                stage.push_back(text);
            if (onBranch.contains(id))
                choices.emplace(place->line, place->stage);
        }
        if (place)
            places[id] = *place;
    }
    std::vector<std::string> texts(lines.size());
    for (std::size_t line = 0; line < lines.size(); ++line)
        for (std::size_t stage = 0; stage < lines[line].size(); ++stage)
            texts[line] +=
                cat(stage > 0 ? " → " : "", join(lines[line][stage], choices.contains({line, stage}) ? " or " : ", "));
    return texts;
}

/// Empty if they would be too many or too long.
std::vector<std::string> linesOfLayers(const Graph& graph, std::span<const Word> words)
{
    const std::vector<std::string> lines = chainsOfWords(graph, words);
    std::vector<std::string> merged;
    for (auto first = lines.begin(); first != lines.end();) {
        const auto last = std::find_if(first, lines.end(), [&](const std::string& line) { return line != *first; });
        merged.push_back(cat(last - first > 1 ? cat(last - first, " × ") : "", *first));
        first = last;
    }
    // A line that is a little too long goes on in a second one.
    for (std::size_t at = 0; at < merged.size() && merged.size() <= mostLines; ++at) {
        if (std::cmp_less_equal(toQt(merged[at]).size(), mostLetters) || merged[at].find(" → ") == std::string::npos)
            continue;
        if (merged[at].starts_with(' '))
            return {};
        const std::size_t arrow = std::max(merged[at].find(" → "), merged[at].rfind(" → ", mostLetters) + 1);
        merged.insert(merged.begin() + at + 1, "   " + merged[at].substr(arrow));
        merged[at].resize(arrow);
    }
    return merged.size() > mostLines ? std::vector<std::string>() : merged;
}

/// As many of the entries as fit one line.
std::string lineOfEntries(std::span<const std::string> entries)
{
    constexpr std::size_t room = mostLetters - 12;
    std::string line;
    for (const std::string& entry : entries) {
        if (!line.empty() && line.size() + entry.size() > room)
            return line + ", …";
        line += cat(line.empty() ? "" : ", ", entry);
    }
    return line;
}

/// The layers with their numbers, and below them the other words, the most frequent first.
std::vector<std::string> linesOfCounts(std::span<const Word> words, bool isWhole)
{
    std::array<std::map<std::string, int>, 2> counts;
    for (const auto& [id, text, startsLine] : words) {
        const std::size_t digit = text.find_first_of("0123456789?", text.find(' '));
        if (!text.empty())
            ++counts[startsLine ? 0 : 1][text.substr(0, digit == text.npos ? digit : digit - 1)];
    }
    std::vector<std::string> lines;
    for (const auto& kind : counts) {
        std::vector<std::pair<std::string, int>> sorted(kind.begin(), kind.end());
        std::ranges::stable_sort(sorted, std::greater(), &std::pair<std::string, int>::second);
        std::vector<std::string> entries;
        entries.reserve(sorted.size());
        for (const auto& [word, count] : sorted)
            entries.push_back(&kind == counts.data() && count > 1 && isWhole ? cat(count, " × ", word) : word);
        if (!entries.empty())
            lines.push_back(lineOfEntries(entries));
    }
    return lines;
}

/// For a group in which nothing tells: its types, those that only pass values on aside.
std::string lineOfTypes(const Graph& graph, std::span<const Word> words)
{
    constexpr std::size_t mostTypes = 8;
    std::vector<std::string> types;
    for (const Word& word : words)
        if (const Op& op = graph.op(word.op); types.size() < mostTypes && op.kind != OpKind::Result &&
                                              !isIdentity(op) && !op.has(Trait::RoutesControl) &&
                                              std::ranges::find(types, op.type) == types.end())
            types.push_back(op.type);
    return lineOfEntries(types);
}

/// A few scalars, such as an activation's limits, are no layer's size.
std::int64_t parametersIn(const Hierarchy& hierarchy, ItemId id)
{
    Figure total;
    bool hasWeights = false;
    for (const OpId op : hierarchy.opsOf(id)) {
        total += {hierarchy.parametersOf(op)};
        hasWeights = hasWeights || hierarchy.parametersOf(op) > 1;
    }
    return hasWeights ? total.value : 0;
}

ItemId usualMember(const Hierarchy& hierarchy, ItemId id)
{
    const Item& group = hierarchy.item(id);
    if (group.kind == ItemKind::Repeat || group.isSeries)
        for (ItemId child = id + 1; child < group.end; child = hierarchy.item(child).end)
            if (!hierarchy.item(child).isOdd && hierarchy.item(child).role == group.role)
                return child;
    return id;
}
} // namespace

GroupSummary summariseGroup(const Hierarchy& hierarchy, ItemId id)
{
    const Graph& graph = hierarchy.graph();
    const Item& group = hierarchy.item(id);
    if (group.kind == ItemKind::SideWork) {
        std::vector<ItemId> members = hierarchy.children(id);
        std::ranges::stable_sort(members, std::greater(), [&](ItemId member) { return hierarchy.opCount(member); });
        std::vector<std::string> names;
        for (const ItemId member : members | std::views::take(2 * mostLines))
            if (const std::string_view name = withoutNumber(hierarchy.shortName(member));
                std::ranges::count(names, name) == 0 && !isCallName(name))
                names.emplace_back(name);
        return {names.empty() ? Words() : Words{lineOfEntries(names)}};
    }
    if (group.role != Role::Main)
        return {};
    const ItemId described = usualMember(hierarchy, id);
    const std::vector<Word> words = wordsOf(hierarchy, described);
    GroupSummary summary{linesOfLayers(graph, words), noOp, parametersIn(hierarchy, id)};
    if (summary.lines.empty())
        summary.lines = linesOfCounts(words, std::ssize(words) == hierarchy.item(described).dataOps);
    if (summary.lines.empty())
        summary.lines = {lineOfTypes(graph, words)};
    std::erase(summary.lines, "");
    for (const Word& word : group.layers == 1 ? std::span(words) : std::span<const Word>())
        if (isProduct(graph.op(word.op)) && !hierarchy.layerOf(word.op))
            summary.kernel = kernelOf(hierarchy.layerContext(), graph.op(word.op));
    return summary;
}
} // namespace graft
