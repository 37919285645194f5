#pragma once
#include "model/base/error.h"
#include "model/edit/run_steps.h"
#include "model/graph/op_set.h"

#include <QString>

namespace graft::test {
/// Builds a graph from statements like `x = Placeholder; y = Add[T=int32](x, s:1, ^c)`, split by `;` or line ends.
/// An attr left out is filled in: float32 for a type, the number of inputs for a count, a scalar 0 for a Const's value.
/// A value is an integer, a bool, a dtype, a [shape] or else a string; `{...}` is a text AttrValue without `;` or `,`.
[[nodiscard]] tf::GraphDef graphDefFrom(std::string_view statements);
[[nodiscard]] tf::AttrValue boolAttr(bool value);
/// A model of a copy of the message.
[[nodiscard]] Model modelOf(const tf::GraphDef& graph);
/// `extra` is text GraphDef to merge in, such as libraries.
[[nodiscard]] Model modelFrom(std::string_view statements, std::string_view extra = {});

/// Statements for a loop in scope `name` that multiplies `start` by `factor` while it is less than `factor`.
/// Its result is `name/Exit`.
[[nodiscard]] std::string loopStatements(const std::string& name, const std::string& start, const std::string& factor);

/// A text library with one function from `a` to `b`, both float32, whose body is the one op `r` of that type.
[[nodiscard]] std::string unaryFunction(const std::string& name, const std::string& type);

/// Runs steps, split by `;`.
[[nodiscard]] std::vector<StepOutcome> outcomesOf(const Model& model, std::string_view steps);
[[nodiscard]] Model edited(const Model& model, std::string_view steps);
/// The message with which the steps fail, or nothing if they succeed.
[[nodiscard]] QString refusalOf(const Model& model, std::string_view steps);

/// Names in file order, separated by spaces.
[[nodiscard]] QString namesOf(const Graph& graph, const OpSet& ops);
[[nodiscard]] QString namesOf(const Graph& graph);
/// The op's inputs as they would be saved, separated by spaces.
[[nodiscard]] QString inputsOf(const Graph& graph, std::string_view op);
/// Each node that has inputs, as `y=Add(x s:1 ^c)`, and each other by name; in file order, separated by spaces.
[[nodiscard]] QString wiringOf(const Graph& graph);
[[nodiscard]] const Op& opNamed(const Graph& graph, std::string_view name);
/// The saved binary GraphDef.
[[nodiscard]] QByteArray bytesOf(const Model& model);

/// The message of the Error that `action` throws, or nothing.
template <typename Action>
[[nodiscard]] QString errorOf(const Action& action)
{
    try {
        action();
    } catch (const Error& error) {
        return QString::fromUtf8(error.what());
    }
    return {};
}
} // namespace graft::test

/// Fails with the whole text if it lacks the part.
#define VERIFY_CONTAINS(text, part)                                                                                    \
    do {                                                                                                               \
        const QString whole = (text); /* NOLINT(performance-*): it may be part of a temporary */                       \
        QVERIFY2(whole.contains(part), qPrintable('"' + whole + '"'));                                                 \
    } while (false)
