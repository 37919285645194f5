#pragma once
#include "model/graph/model.h"

namespace graft {
/// A function that an op runs.
struct Callee {
    std::string function;
    /// `then`, `else`, `cond`, `body`, `branch 2` or the attr's name. Empty for a plain call.
    std::string label;
    /// The op's input that becomes the first argument, with the others after it. Empty where that is not known.
    std::optional<int> firstInput;
    /// Whether the function's results are the op's outputs.
    bool givesOutputs = false;
    /// The attr that names it, and its place if that is a list. No attr means that the op's type does.
    std::string attr = {};
    std::optional<int> item = {};
};

enum class CallKind {
    /// The op names no function, or what it does with its functions is not known.
    Other,
    /// Runs its one function once.
    Once,
    /// Runs one of its functions, chosen by its first input.
    Branch,
    /// Runs its body while its condition holds.
    Loop,
    /// Runs its one function on the inputs of several runs together, so their sizes differ from the op's own.
    Batched,
};

/// How an op uses functions. A While's body comes before its condition, an If's `then` before its `else`.
struct Call {
    CallKind kind = CallKind::Other;
    std::vector<Callee> callees = {};
};

/// The one place that knows which attrs name functions, and how inputs become arguments. The library may lack them.
[[nodiscard]] Call decodeCall(const Model& model, const Op& op);
/// Makes the op run another function in the callee's place.
void setCallee(Op& op, const Callee& callee, const std::string& function);

/// A StatefulPartitionedCall of the function.
[[nodiscard]] Op makeCall(std::string name, const Function& callee, std::vector<Tensor> inputs);

/// The callees that are in the library.
[[nodiscard]] std::vector<Callee> calleesOf(const Model& model, const Op& op);
/// The function that a (Stateful)PartitionedCall, or an op whose type is a function, runs. Otherwise null.
[[nodiscard]] const Function* plainCallee(const Model& model, const Op& op);

[[nodiscard]] inline bool isWhile(const Op& op)
{
    return op.has(Trait::While);
}

/// An op that runs a function.
struct Caller {
    /// Where the op is. Empty for the top level.
    std::string function;
    OpId op = noOp;
    Callee callee = {};
};

/// The top level's first, then in file order.
[[nodiscard]] std::vector<Caller> callersOf(const Model& model, const std::string& function);

/// These functions and all that lead to them. An empty name stands for the top level.
[[nodiscard]] std::set<std::string> functionsLeadingTo(const Model& model, std::vector<std::string> callees);

/// These functions and all that they call, at any depth. An empty name stands for the top level.
[[nodiscard]] std::set<std::string> functionsReachedFrom(const Model& model, std::vector<std::string> roots);

/// The Result ops of a body that give outputs, in the order of the signature. noOp for one that is gone.
[[nodiscard]] std::vector<OpId> resultsOf(const Function& function);

/// The ops through which a function takes its inputs and gives its outputs, in the order of its signature.
struct FunctionInterface {
    explicit FunctionInterface(const Function& function)
        : body(&function.body)
        , arguments(function.body.ops(OpKind::Argument))
        , results(resultsOf(function))
    {
    }

    /// Whether, as a loop's body, it hands that argument on to the next iteration as it came.
    [[nodiscard]] bool passesThrough(int index) const;

    const Graph* body;
    std::vector<OpId> arguments;
    std::vector<OpId> results;
};

/// Works out each function's interface once.
class FunctionInterfaces {
public:
    explicit FunctionInterfaces(const Library& library) : m_library(library) {}

    /// The library must have the function.
    const FunctionInterface& of(const std::string& name)
    {
        return m_known.try_emplace(name, *m_library.find(name)).first->second;
    }

private:
    const Library& m_library;
    std::map<std::string, FunctionInterface> m_known;
};

/// The tensor that a chain of Identity ops passes on.
[[nodiscard]] Tensor behindIdentities(const Graph& graph, Tensor tensor);

/// The functions from the top level down to the computation behind the serving signature, past calls that only wrap
/// another. Empty if the top level is the computation. With `start`, those below that function.
[[nodiscard]] std::vector<std::string> servingPath(const Model& model, const std::string& start = {});

} // namespace graft
