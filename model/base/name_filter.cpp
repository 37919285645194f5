#include "model/base/name_filter.h"

#include "model/base/error.h"
#include "model/base/text.h"

#include <algorithm>

namespace graft {
NameFilter::NameFilter(const std::vector<std::string>& expressions, Qt::CaseSensitivity sensitivity)
{
    const auto options = sensitivity == Qt::CaseSensitive ? QRegularExpression::NoPatternOption
                                                          : QRegularExpression::CaseInsensitiveOption;
    for (const std::string& text : expressions) {
        const QRegularExpression& expression = m_expressions.emplace_back(toQt(text), options);
        if (!expression.isValid())
            throw UsageError(
                cat("the regular expression ", text, " is malformed: ", expression.errorString().toStdString()));
    }
}

bool NameFilter::matches(std::string_view name) const
{
    const QString subject = toQt(name);
    return std::ranges::any_of(m_expressions, [&](const QRegularExpression& expression) {
        const QRegularExpressionMatch match = expression.match(subject);
        if (!match.isValid())
            throw UsageError(cat("the regular expression ", expression.pattern().toStdString(),
                                 " backtracks too much on ", name, " (avoid nested repeats such as (a+)+)"));
        return match.hasMatch();
    });
}
} // namespace graft
