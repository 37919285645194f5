#include "model/walk/search.h"

#include "model/base/name_filter.h"
#include "model/base/text.h"
#include "model/graph/data_path.h"
#include "model/graph/names.h"

#include <algorithm>
#include <unordered_set>

namespace graft {
namespace {
char lowerLetter(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

void appendLowered(std::string& text, std::string_view part)
{
    std::ranges::transform(part, std::back_inserter(text), lowerLetter);
}

void appendSearchText(std::string& text, const Op& op)
{
    constexpr std::size_t longestValue = 400;
    appendLowered(text, cat(op.name, '\n', op.type, '\n', op.device, '\n'));
    for (const auto& [key, value] : op.attrs) {
        std::string line = cat(key, '=', attrText(*value).substr(0, longestValue));
        std::ranges::replace(line, '\n', ' ');
        appendLowered(text, line + '\n');
    }
}
} // namespace

std::string fieldText(const Op& op, int field)
{
    constexpr int firstAttr = 3;
    if (field < firstAttr || std::cmp_greater_equal(field - firstAttr, op.attrs.size()))
        return field == 1 ? "type " + op.type : field == 2 ? "device " + op.device : "";
    const auto& [key, value] = *(op.attrs.begin() + (field - firstAttr));
    return cat(key, '=', attrText(*value));
}

SearchIndex::SearchIndex(const Model& model, const Progress& progress, const std::set<std::string>& skipped)
    : m_pages(1)
{
    for (const FunctionPtr& function : model.library.functions())
        if (!skipped.contains(function->name()))
            m_pages.push_back({function->name()});
    for (Page& page : m_pages) {
        const Graph& graph = model.graph(page.function);
        page.ops = graph.ops();
        std::unordered_set<std::string_view> scopes;
        const std::vector<Payload> payloads = payloadsOf(graph);
        for (const OpId id : page.ops) {
            progress.throwIfCancelled();
            for (std::string_view scope = graph.op(id).kind == OpKind::Node && payloads[id] == Payload::Data
                                              ? scopePrefix(graph.op(id).name)
                                              : "";
                 !scope.empty() && scopes.insert(scope).second; scope = scopePrefix(scope.substr(0, scope.size() - 1)))
                page.scopes.emplace_back(page.starts.size() - 1, scope.size());
            appendSearchText(page.text, graph.op(id));
            page.starts.push_back(page.text.size());
        }
    }
}

std::vector<SearchHit> SearchIndex::find(const std::string& wanted, bool isRegex, std::string_view first,
                                         const Progress& progress) const
{
    std::string needle;
    appendLowered(needle, wanted);
    // With (?m), ^ and $ hold at the ends of each field.
    const NameFilter pattern(isRegex ? std::vector{"(?m)" + wanted} : std::vector<std::string>(), Qt::CaseInsensitive);
    const auto matches = [&](std::string_view text) {
        return isRegex ? pattern.matches(text) : text.find(needle) != std::string_view::npos;
    };
    const bool asksForClass = needle.find("_class") != std::string::npos;
    const auto firstField = [&](std::string_view text) -> std::optional<int> {
        for (int field = 0; !text.empty(); ++field) {
            const std::string_view line = text.substr(0, text.find('\n'));
            if (!line.empty() && (asksForClass || !line.starts_with("_class=")) && matches(line))
                return field;
            text.remove_prefix(std::min(text.size(), line.size() + 1));
        }
        return std::nullopt;
    };
    constexpr int ranksPerGraph = 5;
    constexpr int scopeRank = 1;
    const auto rankOf = [&](std::string_view name) {
        return name == needle ? 0 : name.ends_with(needle) ? 2 : matches(name) ? 3 : 4;
    };
    std::array<std::vector<SearchHit>, 2 * ranksPerGraph> ranked;
    for (const Page& page : m_pages) {
        for (const auto& [index, length] : page.scopes)
            if (page.function == first &&
                matches(baseName(std::string_view(page.text).substr(page.starts[index], length - 1))))
                ranked[scopeRank].push_back({&page.function, page.ops[index], 0, length});
        for (std::size_t index = 0; index < page.ops.size(); ++index) {
            progress.throwIfCancelled();
            const auto text =
                std::string_view(page.text).substr(page.starts[index], page.starts[index + 1] - page.starts[index] - 1);
            if (const std::optional<int> field = matches(text) ? firstField(text) : std::nullopt)
                ranked[(page.function == first ? 0 : ranksPerGraph) + rankOf(text.substr(0, text.find('\n')))]
                    .push_back({&page.function, page.ops[index], *field});
        }
    }
    std::ranges::stable_sort(ranked[scopeRank], {}, &SearchHit::scopeLength);
    for (const std::vector<SearchHit>& later : std::span(ranked).subspan(1))
        ranked[0].insert(ranked[0].end(), later.begin(), later.end());
    return std::move(ranked[0]);
}

std::vector<OpId> opsNamedLike(const Graph& graph, std::string_view text, std::size_t most)
{
    std::vector<OpId> beginning;
    std::vector<OpId> holding;
    for (OpId id = 0; id < graph.idLimit() && beginning.size() < most; ++id) {
        if (!graph.contains(id) || graph.op(id).kind == OpKind::Result)
            continue;
        const std::string_view name = graph.op(id).name;
        const auto searched = holding.size() < most ? name : name.substr(0, text.size());
        const auto found = std::ranges::search(searched, text, {}, lowerLetter, lowerLetter);
        if (!found.empty() || text.empty())
            (found.begin() == searched.begin() ? beginning : holding).push_back(id);
    }
    beginning.insert(beginning.end(), holding.begin(), holding.end());
    beginning.resize(std::min(most, beginning.size()));
    return beginning;
}
} // namespace graft
