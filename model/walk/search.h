#pragma once
#include "model/base/progress.h"
#include "model/graph/model.h"

namespace graft {
struct SearchHit {
    /// Empty for the top level. It points into the index.
    const std::string* function = nullptr;
    OpId op = noOp;
    /// Which field matched: 0 for the name, 1 for the type, 2 for the device, and then the attrs in their order.
    int field = 0;
    /// For a hit that is a scope, in which `op` lies: the length of its name, with the slash.
    std::size_t scopeLength = 0;
};

/// `type Relu`, `device /cpu:0` or `padding=SAME`; empty for the name.
[[nodiscard]] std::string fieldText(const Op& op, int field);

/// The text of every op of a model, but for those of skipped functions: its name, type and device, and each attr as
/// `key=value`.
class SearchIndex {
public:
    explicit SearchIndex(const Model& model, const Progress& progress = {}, const std::set<std::string>& skipped = {});

    /// Ignores case. The hits in `first` come before those of other graphs, and the best matches by name lead: an op of
    /// just that name, then the scopes of `first` whose own names match, the shortest first.
    /// The attr `_class`, which repeats other ops' names, is looked at only if the text names it.
    /// Throws UsageError for a malformed regular expression.
    [[nodiscard]] std::vector<SearchHit> find(const std::string& wanted, bool isRegex, std::string_view first,
                                              const Progress& progress = {}) const;

private:
    struct Page {
        std::string function;
        /// In lower case, a line for each field.
        std::string text = {};
        std::vector<OpId> ops = {};
        /// Where each op's lines start, and then where the last's end.
        std::vector<std::size_t> starts = {0};
        /// For each scope that data flows through: the place of such an op in `ops`, and the length of its name.
        std::vector<std::pair<std::size_t, std::size_t>> scopes = {};
    };

    std::vector<Page> m_pages;
};

/// The first ops whose names hold the text, ignoring case; those that begin with it come first.
[[nodiscard]] std::vector<OpId> opsNamedLike(const Graph& graph, std::string_view text, std::size_t most);
} // namespace graft
