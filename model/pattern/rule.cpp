#include "model/pattern/rule.h"

#include "model/pattern/forms.h"
#include "model/pattern/guards.h"

namespace graft {
Rule readRule(std::string_view line)
{
    std::string reason = takeEnd(line, " ! ");
    const std::string expression = takeEnd(line, " => ");
    Pattern pattern = readGuarded(takeEnd(line, ": "), readPattern);
    std::optional<Term> root;
    if (!expression.empty())
        root = readExpression(expression, pattern.names).root;
    return {std::string(line), std::move(pattern), std::move(root), std::move(reason)};
}

std::string takeEnd(std::string_view& line, std::string_view separator)
{
    const std::size_t at = line.find(separator);
    const std::string_view end = at == std::string_view::npos ? "" : line.substr(at + separator.size());
    line = line.substr(0, at);
    return std::string(end);
}
} // namespace graft
