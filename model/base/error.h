#pragma once
#include "model/base/diagnostic.h"

#include <stdexcept>

namespace graft {
/// Every failure that is the input's and not the program's. It names the thing, the cause and the way out.
class Error : public std::exception {
public:
    explicit Error(Diagnostic diagnostic);

    explicit Error(std::string cause) : Error(Diagnostic{std::move(cause)}) {}

    Error(std::string cause, Remedy remedy) : Error(Diagnostic{std::move(cause), std::move(remedy)}) {}

    [[nodiscard]] const Diagnostic& diagnostic() const { return m_diagnostic; }

    /// The diagnostic with `context` before its cause, for a caller that knows more of where it happened.
    [[nodiscard]] Diagnostic within(std::string_view context) const;

    /// In the words of the command line.
    [[nodiscard]] const char* what() const noexcept override { return m_text.c_str(); }

private:
    Diagnostic m_diagnostic;
    std::string m_text;
};

/// A well-formed request whose answer is no: a name that is not in the graph, a step that would break it.
class Refusal : public Error {
public:
    using Error::Error;
};

/// Words that do not fit the syntax of a command, a step, a shape or a value.
class UsageError : public Error {
public:
    using Error::Error;
};

/// A file that cannot be read or written.
class FileError : public Error {
public:
    using Error::Error;
};

/// A FileError that already says which file cannot be written.
class WriteError : public FileError {
public:
    WriteError(const std::string& path, const std::string& reason)
        : FileError("cannot write " + path + ": " + reason)
        , m_path(path)
        , m_reason(reason)
    {
    }

    [[nodiscard]] const std::string& path() const { return m_path; }

    [[nodiscard]] const std::string& reason() const { return m_reason; }

private:
    std::string m_path;
    std::string m_reason;
};
} // namespace graft
