#pragma once
#include "model/run/run_failure.h"

#include <QString>

#include <variant>

namespace graft {
/// Why TensorFlow did not do what it was asked, in the window's words.
struct RunProblem {
    enum class Kind : std::uint8_t { Other, NeedsPython, NotTrusted };

    explicit RunProblem(const Error& error);

    Kind kind = Kind::Other;
    QString message;
    std::optional<OpInModel> op;
    /// The files that would have to be trusted.
    Sources untrusted;
};

/// The result of `work`, or the problem that it met.
template <typename Work>
[[nodiscard]] auto attempt(const Work& work) -> std::variant<decltype(work()), RunProblem>
{
    try {
        return work();
    } catch (const Error& error) {
        return RunProblem(error);
    }
}
} // namespace graft
