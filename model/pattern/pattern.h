#pragma once
#include "model/base/error.h"
#include "model/ops/attrs.h"

#include <functional>
#include <vector>

namespace graft {
struct Form;
struct Guard;

constexpr int maxPatternDepth = 200;

/// One part of a pattern or an expression. It stands for a tensor.
struct Term {
    enum class Kind : std::uint8_t {
        /// A name, or `_`.
        Any,
        Literal,
        Op,
        Form,
        /// `constant(…)`: a tensor that folds.
        Constant,
        /// `weight(…)`: a tensor that follows from constants and variables alone.
        Weight,
        /// `load("file")`, in an expression.
        File,
        /// `tensor("name")`, in an expression.
        Named,
    };

    Kind kind = Kind::Any;
    /// Of a literal; the name of a file or a tensor.
    std::string text = {};
    /// An op has one of these.
    std::vector<std::string> types = {};
    const Form* form = nullptr;
    std::vector<Term> inputs = {};
    std::vector<Attrs::Entry> attrs = {};
    int port = 0;
    /// The place in the pattern's `names` that this tensor has, or -1.
    int slot = -1;
    /// Where it starts in the text, from 1.
    int column = 0;
    /// It was written as `+`, `-`, `*`, `/` or `**`, so integers become floats where floats are wanted of it.
    bool isArithmetic = false;
};

/// Patterns and expressions have one syntax.
struct Pattern {
    Term root;
    /// Each `_` has a place of its own.
    std::vector<std::string> names;
    /// What else must hold of a match, and the places in `names` that this is asked about.
    const Guard* guard = nullptr;
    std::vector<int> guarded = {};
};

/// The ways in which one function of some tensors is usually spelt.
struct Form {
    std::string name;
    /// The parameters are the first names of each spelling.
    int parameterCount = 0;
    std::vector<Pattern> spellings = {};
    /// The spelling that an expression builds, or -1.
    int written = -1;
};

class PatternError : public UsageError {
public:
    PatternError(int column, const std::string& message) : UsageError(message), m_column(column) {}

    /// From 1.
    [[nodiscard]] int column() const { return m_column; }

private:
    int m_column;
};

using FormFinder = std::function<const Form*(std::string_view name)>;

/// `what` is "pattern" or "expression", for messages. `names` come first in the result's. Throws PatternError.
[[nodiscard]] Pattern parsePattern(std::string_view text, std::string_view what, const std::vector<std::string>& names,
                                   const FormFinder& findForm);
/// Whether the text is a number, a bool, a quoted string or a list, as far as its start tells.
[[nodiscard]] bool startsLikeLiteral(std::string_view text);
/// In the widest dtype of its kind.
[[nodiscard]] tf::TensorProto exactValueOf(const Term& literal);
/// The term and all below it, each before its inputs. It does not go into forms.
[[nodiscard]] std::vector<const Term*> termsOf(const Term& root);
} // namespace graft
