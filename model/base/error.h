#pragma once
#include <stdexcept>

namespace graft {
/// Every failure that is the input's and not the program's. The message names the thing, the cause and the way out.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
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
} // namespace graft
