#pragma once
#include <QRegularExpression>

#include <string>
#include <string_view>
#include <vector>

namespace graft {
/// Regular expressions, any of which may match anywhere in a name.
class NameFilter {
public:
    /// Throws UsageError if one is malformed.
    explicit NameFilter(const std::vector<std::string>& expressions,
                        Qt::CaseSensitivity sensitivity = Qt::CaseSensitive);
    /// Throws UsageError if the engine gives up, as it does on runaway backtracking.
    [[nodiscard]] bool matches(std::string_view name) const;

private:
    std::vector<QRegularExpression> m_expressions;
};
} // namespace graft
