#include "layout/view/groups_by_flow.h"

#include <numeric>
#include <ranges>

// A sibling is only ever merged into its one producer or its one consumer, or with its neighbours in the order. None of
// these can make a cycle.

namespace graft {
namespace {
bool carriesData(const Item& item)
{
    return item.payload == Payload::Data;
}

/// The leader that all these siblings have, or -1.
int commonLeader(std::span<const int> positions, std::span<const int> leaders)
{
    const bool isShared = !positions.empty() && std::ranges::all_of(positions, [&](int position) {
        return leaders[position] == leaders[positions[0]];
    });
    return isShared ? leaders[positions[0]] : -1;
}

std::vector<int> eachItsOwnLeader(const Siblings& siblings)
{
    std::vector<int> leaders(siblings.size());
    std::iota(leaders.begin(), leaders.end(), 0);
    return leaders;
}

/// A block for each leader, under its name.
std::vector<Siblings::Group> blocksOfLeaders(const Siblings& siblings, std::span<const int> leaders)
{
    std::vector<Siblings::Group> blocks(siblings.size());
    for (int at = 0; at < siblings.size(); ++at) {
        blocks[at].name = siblings[at].name;
        blocks[leaders[at]].members.push_back(at);
    }
    return blocks;
}

std::vector<int> onDataPath(const Siblings& siblings, std::vector<int> positions)
{
    std::erase_if(positions, [&](int at) { return !carriesData(siblings[at]); });
    return positions;
}

/// The siblings that follow from this one alone, for as far as they come together again in one.
std::vector<int> followersOf(const Siblings& siblings, int leader)
{
    constexpr int largestFollower = 24;
    constexpr std::size_t mostMembers = 14;
    std::vector<int> members{leader};
    std::vector<int> readers = onDataPath(siblings, siblings.consumers(leader));
    std::size_t complete = 1;
    while (!readers.empty() && members.size() < mostMembers) {
        const int next = std::ranges::min(readers);
        const Item& item = siblings[next];
        const auto isMember = [&](int at) { return std::ranges::binary_search(members, at); };
        const bool isPart = item.kind == ItemKind::Card || (siblings[leader].layers > 0 && item.nesting == 0);
        if (item.layers > 0 || item.isEnd || item.dataOps > largestFollower || !isPart ||
            !std::ranges::all_of(onDataPath(siblings, siblings.producers(next)), isMember))
            break;
        members.push_back(next);
        std::erase(readers, next);
        if (readers.empty())
            complete = members.size();
        std::ranges::copy(onDataPath(siblings, siblings.consumers(next)), std::back_inserter(readers));
    }
    members.resize(complete);
    return members;
}

/// By sibling: from how many producers data passes the gap after it. Side inputs that many read, and edges to outputs,
/// do not count.
std::vector<int> widthsAfter(const Siblings& siblings)
{
    constexpr std::size_t mostReaders = 6;
    std::vector<int> widths(siblings.size());
    for (int at = 0; at < siblings.size(); ++at) {
        std::vector<int> readers = onDataPath(siblings, siblings.consumers(at));
        std::erase_if(readers, [&](int reader) { return siblings[reader].isEnd; });
        if (carriesData(siblings[at]) && !readers.empty() && readers.size() <= mostReaders) {
            ++widths[at];
            --widths[readers.back()];
        }
    }
    std::partial_sum(widths.begin(), widths.end(), widths.begin());
    return widths;
}

Siblings::Group spanOf(const Siblings& siblings, int first, int last)
{
    Siblings::Group span{ItemKind::Span, {}, {}};
    // Only an input or a last op is sure to stand outside without making a cycle.
    for (int at = first; at <= last; ++at)
        if (!siblings[at].isEnd || (!siblings.producers(at).empty() && !siblings.consumers(at).empty()))
            span.members.push_back(at);
    if (!span.members.empty())
        span.name = siblings[span.members[0]].name;
    return span;
}
} // namespace

std::vector<Siblings::Group> helpersAmong(const Siblings& siblings)
{
    std::vector<int> leaders = eachItsOwnLeader(siblings);
    for (int at = siblings.size() - 1; at >= 0; --at)
        if (const int leader = commonLeader(siblings.consumers(at), leaders);
            leader >= 0 && !carriesData(siblings[at]) && !carriesData(siblings[leader]) && !siblings[leader].isEnd)
            leaders[at] = leader;
    return blocksOfLeaders(siblings, leaders);
}

std::vector<Siblings::Group> layersAmong(const Siblings& siblings)
{
    constexpr int largestLeader = 40;
    const auto mayLead = [&](int at) {
        const Item& item = siblings[at];
        return carriesData(item) && !item.isEnd && item.layers <= 1 && item.dataOps <= largestLeader;
    };
    std::vector<int> leaders = eachItsOwnLeader(siblings);
    for (int at = 0; at < siblings.size(); ++at)
        if (leaders[at] == at && mayLead(at))
            for (const int follower : followersOf(siblings, at))
                leaders[follower] = at;
    for (int at = siblings.size() - 1; at >= 0; --at)
        if (const int leader = commonLeader(siblings.consumers(at), leaders);
            leader >= 0 && !carriesData(siblings[at]) && mayLead(leader))
            leaders[at] = leader;
    std::vector<Siblings::Group> blocks = blocksOfLeaders(siblings, leaders);
    // An op that is no layer does not speak for those after it.
    for (int at = 0; at < siblings.size(); ++at)
        if (siblings[at].kind == ItemKind::Card && siblings[at].layers == 0 && !blocks[at].members.empty() &&
            blocks[at].members.back() != at)
            blocks[at].kind = ItemKind::Span;
    return blocks;
}

std::vector<Siblings::Group> spansBetweenCuts(const Siblings& siblings)
{
    const std::vector<int> widths = widthsAfter(siblings);
    std::vector<Siblings::Group> spans;
    for (int first = 0, last = 0; last < siblings.size(); ++last) {
        if (widths[last] > 1)
            continue;
        // What holds most of the siblings explains nothing.
        if (2 * (last - first) < siblings.size())
            spans.push_back(spanOf(siblings, first, last));
        first = last + 1;
    }
    return spans;
}

std::vector<Siblings::Group> evenSpans(const Siblings& siblings)
{
    constexpr int mostSpans = 10;
    constexpr int shortestSpan = 6;
    constexpr int widestCut = 24;
    const std::vector<int> widths = widthsAfter(siblings);
    const int length = std::max(shortestSpan, (siblings.size() + mostSpans - 1) / mostSpans);
    std::vector<Siblings::Group> spans;
    for (int first = 0; first < siblings.size();) {
        const auto clamped = [&](int size) { return std::min(first + size, siblings.size()) - 1; };
        const int last =
            std::ranges::min(std::views::iota(clamped(length * 2 / 3), clamped(length * 4 / 3) + 1), {},
                             [&](int at) { return std::pair(widths[at], std::abs(at - clamped(length))); });
        if (widths[last] > widestCut)
            return {};
        spans.push_back(spanOf(siblings, first, last));
        first = last + 1;
    }
    return spans;
}
} // namespace graft
