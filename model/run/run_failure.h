#pragma once
#include "model/base/error.h"
#include "model/run/runtime.h"
#include "model/state/variable_names.h"

namespace graft {
/// A model that a runtime did not run, or that Graft would not let it run.
class RunFailure : public Refusal {
public:
    enum class Kind {
        /// It answered with an error.
        Refused,
        /// The child died, ran out of time or answered nonsense.
        Lost,
        /// It would reach outside itself, and is not trusted to.
        NotTrusted,
    };

    RunFailure(Kind kind, std::string cause) : RunFailure(kind, Diagnostic{std::move(cause)}, {}) {}

    RunFailure(Kind kind, Diagnostic diagnostic, std::optional<OpInModel> op)
        : Refusal(std::move(diagnostic))
        , m_kind(kind)
        , m_op(std::move(op))
    {
    }

    [[nodiscard]] Kind kind() const { return m_kind; }

    /// Where it happened, if that is known.
    [[nodiscard]] const std::optional<OpInModel>& op() const { return m_op; }

    /// For one that is not trusted: the files that a user would have to trust.
    Sources untrusted;

private:
    Kind m_kind;
    std::optional<OpInModel> m_op;
};

/// No program that was tried has the runtime. The message says how to get it.
class MissingRuntime : public FileError {
public:
    MissingRuntime(const Runtime& runtime, Diagnostic diagnostic)
        : FileError(std::move(diagnostic))
        , m_runtime(&runtime)
    {
    }

    [[nodiscard]] const Runtime& runtime() const { return *m_runtime; }

private:
    const Runtime* m_runtime;
};
} // namespace graft
