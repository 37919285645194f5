#pragma once
#include "model/base/diagnostic.h"
#include "model/base/text.h"

#include <ostream>

namespace graft {
/// A stream to a terminal or a script. Literals and numbers are written as they are. Any other text may have come from
/// a file, so its control characters are spelt out.
class Output {
public:
    Output(std::ostream& stream) : m_stream(stream) {}

    template <typename Part>
    Output& operator<<(const Part& part)
    {
        if constexpr (std::is_same_v<Part, std::string> || std::is_same_v<Part, std::string_view>)
            m_stream << printable(part);
        else
            m_stream << part;
        return *this;
    }

    Output& operator<<(const Diagnostic& diagnostic) { return *this << commandLineText(diagnostic); }

    /// For text that has lines, and in which every name is already escaped.
    [[nodiscard]] std::ostream& verbatim() const { return m_stream; }

private:
    std::ostream& m_stream;
};

struct Console {
    /// For results.
    Output out;
    /// For warnings and errors.
    Output err;
};
} // namespace graft
