#include "layout/view/groups_by_name.h"

#include "model/base/text.h"

#include <numeric>
#include <set>
#include <unordered_map>

namespace graft {
namespace {
constexpr std::string_view decimalDigits = "0123456789";

/// Up to the first slash, which a dissolved scope leaves in it.
std::string_view ownName(const Item& item, std::size_t offset)
{
    const std::string_view name = item.name.substr(std::min(offset, item.name.size()));
    return name.substr(0, name.find('/'));
}

/// Without the numbers at its end, of which Keras adds several.
std::string_view stemOf(std::string_view name)
{
    while (name.rfind('_') != name.npos && name.find_first_not_of(decimalDigits, name.rfind('_') + 1) == name.npos)
        name = name.substr(0, name.rfind('_'));
    return name;
}

/// `blockb` for `block5b`.
std::string withoutDigits(std::string_view name)
{
    std::string letters(name);
    std::erase_if(letters,
                  [](char letter) { return letter == '_' || decimalDigits.find(letter) != decimalDigits.npos; });
    return letters;
}

/// Up to the first numbered word that another word follows, or else the first word.
std::string_view prefixOf(std::string_view name)
{
    const std::string_view stem = stemOf(name);
    std::size_t digit = stem.find_first_of(decimalDigits);
    // The 2 of `Conv2d_13` numbers nothing.
    if (digit != stem.npos && lowerCase(stem.substr(digit + 1, 2)) == "d_" &&
        stem.find_first_of(decimalDigits, digit + 1) == digit + 3)
        digit += 3;
    const std::size_t end = stem.find('_', digit);
    return stem.substr(0, end == stem.npos ? stem.find('_') : end);
}

/// By sibling. It is empty where all that have it are one kind of thing, as `re_lu_1` and `re_lu_2` are.
std::vector<std::string_view> tellingPrefixes(const Siblings& siblings, std::size_t offset)
{
    struct Holders {
        std::set<std::string_view> stems;
        std::size_t count = 0;
    };

    std::vector<std::string_view> prefixes(siblings.size());
    std::unordered_map<std::string_view, Holders> holders;
    for (int at = 0; at < siblings.size(); ++at) {
        if (siblings[at].isEnd)
            continue;
        prefixes[at] = prefixOf(ownName(siblings[at], offset));
        holders[prefixes[at]].stems.insert(stemOf(ownName(siblings[at], offset)));
        ++holders[prefixes[at]].count;
    }
    for (std::string_view& prefix : prefixes)
        if (const Holders& all = holders[prefix]; all.stems.size() < 2 || 2 * all.stems.size() < all.count)
            prefix = {};
    return prefixes;
}

/// The whole words with which both start.
std::string_view commonWords(std::string_view a, std::string_view b)
{
    const std::size_t same = std::ranges::mismatch(a, b).in1 - a.begin();
    const auto endsWord = [same](std::string_view name) { return same == name.size() || name[same] == '_'; };
    return a.substr(0, endsWord(a) && endsWord(b) ? same : a.rfind('_', same - 1));
}

Siblings::Group runOf(ItemKind kind, std::string_view name, int first, int end)
{
    std::vector<int> members(end - first);
    std::iota(members.begin(), members.end(), first);
    return {kind, name, std::move(members)};
}

bool continuesChain(const Siblings& siblings, int at)
{
    return at < siblings.size() && !siblings[at].isEnd && siblings[at].dataOps > 0 &&
           std::ranges::binary_search(siblings.producers(at), at - 1);
}

/// Marks those that differ, if three in four are alike.
bool markOddOnes(const Siblings& siblings, int first, int end)
{
    std::unordered_map<std::uint64_t, int> counts;
    for (int at = first; at < end; ++at)
        ++counts[siblings[at].fingerprint];
    const auto [usual, count] = *std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; });
    if (4 * count < 3 * (end - first))
        return false;
    for (int at = first; at < end; ++at)
        siblings[at].isOdd = siblings[at].fingerprint != usual;
    return true;
}

/// Siblings by a part of their name, a size and their neighbours on one side. Those with the same neighbours cannot
/// depend on each other.
using StackCandidates = std::map<std::tuple<std::string_view, int, std::vector<int>>, std::vector<int>>;

std::vector<Siblings::Group> stacksOf(const Siblings& siblings, const StackCandidates& alike)
{
    constexpr std::size_t fewestStacked = 4;
    std::vector<Siblings::Group> stacks;
    for (const auto& [key, members] : alike)
        if (members.size() >= fewestStacked)
            stacks.push_back({ItemKind::Stack, siblings[members[0]].name, members});
    return stacks;
}
} // namespace

std::vector<Siblings::Group> blocksByPrefix(const Siblings& siblings, std::size_t offset)
{
    constexpr int mostStrangers = 6;
    constexpr int mostTrailing = 3;
    const std::vector<std::string_view> prefixes = tellingPrefixes(siblings, offset);
    const auto isStranger = [&](int at) {
        return at < siblings.size() && prefixes[at].empty() && !siblings[at].isEnd && siblings[at].layers <= 1;
    };
    std::unordered_map<std::string_view, int> namesakes;
    for (int at = 0; at < siblings.size(); ++at)
        ++namesakes[stemOf(ownName(siblings[at], offset))];
    std::vector<Siblings::Group> blocks;
    std::unordered_map<std::string_view, int> runs;
    for (int first = 0, end = 1; first < siblings.size(); first = end++) {
        if (prefixes[first].empty())
            continue;
        std::string_view shared = ownName(siblings[first], offset);
        for (int at = end; at < siblings.size() && at - end <= mostStrangers; ++at) {
            if (isStranger(at))
                continue;
            if (prefixes[at] != prefixes[first])
                break;
            shared = commonWords(shared, ownName(siblings[at], offset));
            end = at + 1;
        }
        ++runs[prefixes[first]];
        if (end == first + 1)
            continue;
        // A block's last Add or activation often has a default name.
        for (const int named = end; end - named < mostTrailing && isStranger(end) && continuesChain(siblings, end) &&
                                    siblings[end].layers == 0 && namesakes[stemOf(ownName(siblings[end], offset))] > 1;)
            ++end;
        blocks.push_back(runOf(ItemKind::Block, siblings[first].name.substr(0, offset + shared.size()), first, end));
    }
    // A plain word names no part if it comes up in several places, or covers much of the model.
    constexpr int mostLayers = 8;
    std::erase_if(blocks, [&](const Siblings::Group& block) {
        const std::string_view prefix = prefixes[block.members[0]];
        int layers = 0;
        for (const int member : block.members)
            layers += siblings[member].layers;
        return (runs[prefix] > 1 || layers > mostLayers) && prefix.find_first_of(decimalDigits) == prefix.npos;
    });
    return blocks;
}

std::vector<Siblings::Group> repeatsAmong(const Siblings& siblings, std::size_t offset, int shortest)
{
    constexpr int shortestOfOps = 16;
    const auto nameAt = [&](int at) { return withoutDigits(ownName(siblings[at], offset)); };
    std::vector<Siblings::Group> repeats;
    for (int first = 0, end = 1, namedEnd = 0; first < siblings.size(); first = end++) {
        if (siblings[first].isEnd || siblings[first].dataOps == 0)
            continue;
        const int least = siblings[first].kind == ItemKind::Card ? shortestOfOps : shortest;
        if (namedEnd <= first) {
            const std::string name = nameAt(first);
            for (namedEnd = first + 1; continuesChain(siblings, namedEnd) && nameAt(namedEnd) == name;)
                ++namedEnd;
            if (namedEnd - first >= least && markOddOnes(siblings, first, namedEnd))
                end = namedEnd;
        }
        while (continuesChain(siblings, end) && siblings[end].fingerprint == siblings[first].fingerprint)
            ++end;
        if (end - first >= least)
            repeats.push_back(runOf(ItemKind::Repeat, siblings[first].name, first, end));
    }
    return repeats;
}

std::vector<Siblings::Group> stacksAmong(const Siblings& siblings, std::size_t offset)
{
    StackCandidates alike;
    for (int at = 0; at < siblings.size(); ++at)
        if (!siblings.producers(at).empty() && siblings[at].kind != ItemKind::Stack)
            alike[{withoutNumber(ownName(siblings[at], offset)), siblings[at].dataOps, siblings.producers(at)}]
                .push_back(at);
    return stacksOf(siblings, alike);
}

std::vector<Siblings::Group> headsAmong(const Siblings& siblings, std::size_t offset)
{
    StackCandidates alike;
    for (int at = 0; at < siblings.size(); ++at) {
        const std::string_view stem = stemOf(ownName(siblings[at], offset));
        if (siblings.consumers(at).size() == 1 && siblings[at].layers > 0 && siblings[at].kind != ItemKind::Stack)
            alike[{stem.substr(stem.rfind('_') + 1), siblings[at].layers, siblings.consumers(at)}].push_back(at);
    }
    return stacksOf(siblings, alike);
}
} // namespace graft
