#pragma once
#include "model/base/words.h"

#include <optional>
#include <utility>

namespace graft {
enum class Arity { Flag, Optional, One, Any, OneOrMore };

/// What a parameter's value is, so that a form can offer the right way to give it.
enum class Takes {
    Text,
    /// Text of which the empty one means something.
    TextOrNothing,
    /// An op of the graph, or where its step says so, a scope or a tensor.
    Op,
    Tensor,
    /// Two tensors, as `OLD=NEW`.
    TensorPair,
    /// A word of its own and a tensor, as `KEY=TENSOR`.
    KeyedTensor,
    /// A pattern or an expression.
    Expression,
    OpType,
    /// A file that is read.
    File,
    /// A checkpoint's prefix.
    Checkpoint,
};

/// An option (`--stop`, `-o,--output`) or, with no leading dash, a positional (`FILE`).
struct Parameter {
    std::string name;
    Arity arity;
    std::string help;
    /// What help calls an option's value.
    std::string value = {};
    Takes takes = Takes::Text;
};

/// What a command or a step accepts. Only the last positional may repeat or be left out.
struct Syntax {
    std::string name;
    std::string summary;
    std::string example;
    std::vector<Parameter> parameters;
};

/// The values given, by parameter name. An option with two names goes by the first. Asking for a name that the syntax
/// lacks is a fault of the program, and throws std::logic_error.
class Arguments {
public:
    using Entry = std::pair<std::string, std::string>;

    Arguments(const Syntax& syntax, std::vector<Entry> entries);

    [[nodiscard]] bool declares(std::string_view name) const;

    [[nodiscard]] bool has(std::string_view name) const { return optional(name).has_value(); }

    [[nodiscard]] std::optional<std::string> optional(std::string_view name) const;

    /// Empty if it was not given.
    [[nodiscard]] std::string one(std::string_view name) const { return optional(name).value_or(""); }

    [[nodiscard]] Words all(std::string_view name) const;
    /// Each `A=B` given for the parameter, split at the first `=`. Throws UsageError if one has none.
    [[nodiscard]] std::vector<Entry> pairs(std::string_view name) const;

    /// Options in the order given, then positionals.
    [[nodiscard]] const std::vector<Entry>& entries() const { return m_entries; }

private:
    void requireDeclared(std::string_view name) const;

    Words m_declared;
    std::vector<Entry> m_entries;
};

/// `words` are those after the name. Throws UsageError.
[[nodiscard]] Arguments parseArguments(const Syntax& syntax, const Words& words);
/// `cut TENSOR [--name N]`.
[[nodiscard]] std::string usageLine(const Syntax& syntax);
/// Usage, summary, parameters and example. `prefix` stands before the name.
[[nodiscard]] std::string helpText(const Syntax& syntax, std::string_view prefix);
} // namespace graft
