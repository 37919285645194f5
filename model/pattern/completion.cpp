#include "model/pattern/completion.h"

#include "model/base/text.h"
#include "model/ops/op_table.h"
#include "model/pattern/forms.h"

namespace graft {
namespace {
/// The type before the last parenthesis that is still open. Null if there is none.
OpDefPtr enclosingOp(std::string_view text)
{
    for (int depth = 0; !text.empty(); text.remove_suffix(1)) {
        depth += text.back() == ')' ? 1 : text.back() == '(' ? -1 : 0;
        if (depth < 0) {
            text.remove_suffix(1);
            return builtinOps().find(text.substr(lastWordStart(text)));
        }
    }
    return nullptr;
}
} // namespace

std::size_t lastWordStart(std::string_view text)
{
    std::size_t start = text.size();
    while (start > 0 && (std::isalnum(static_cast<unsigned char>(text[start - 1])) || text[start - 1] == '_'))
        --start;
    return start;
}

std::vector<std::string> patternCompletions(std::string_view text)
{
    constexpr std::size_t mostOffered = 40;
    const std::size_t start = lastWordStart(text);
    const std::string typed = lowerCase(text.substr(start));
    // One letter is most often a name, and what follows `=` a value.
    if (typed.size() < 2 || text.substr(0, start).ends_with('='))
        return {};
    std::vector<std::string> words;
    const auto offer = [&](const std::string& word, char mark) {
        if (lowerCase(word).starts_with(typed))
            words.push_back(word + mark);
    };
    if (const OpDefPtr around = enclosingOp(text))
        for (const tf::OpDef::AttrDef& attr : around->attr())
            offer(attr.name(), '=');
    for (const Form* form : namedForms())
        offer(form->name, '(');
    const auto types = std::ssize(words);
    for (const tf::OpDef& definition : builtinOps().list().op())
        offer(definition.name(), '(');
    std::ranges::stable_sort(words.begin() + types, words.end(), {}, &std::string::size);
    words.resize(std::min(words.size(), mostOffered));
    return words;
}
} // namespace graft
