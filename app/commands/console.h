#pragma once
#include <iosfwd>

namespace graft {
struct Console {
    /// For results.
    std::ostream& out;
    /// For warnings and errors.
    std::ostream& err;
};
} // namespace graft
