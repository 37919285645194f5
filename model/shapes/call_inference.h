#pragma once
#include "model/graph/calls.h"
#include "model/shapes/graph_inference.h"

#include <unordered_map>

namespace graft {
struct CallOutcome {
    /// Empty if the op calls nothing that could be followed.
    std::vector<CalledBody> bodies;
    /// A conflict that these arguments cause in a body, if there is one.
    std::string conflict;
};

/// Carries shapes into functions and back out, for one run of inference. Each function is inferred once for each
/// list of arguments. Recursive calls, and calls past a fixed depth or amount of work, give unknown shapes.
class CallInference {
public:
    /// `trustsRecords` is false where the shapes that functions and their callers record may be stale.
    CallInference(const Model& model, const Progress& progress, bool trustsRecords = true)
        : m_model(model)
        , m_progress(progress)
        , m_trustsRecords(trustsRecords)
    {
    }

    [[nodiscard]] const Model& model() const { return m_model; }

    [[nodiscard]] const Progress& progress() const { return m_progress; }

    /// Sets the outputs of a call, an If, a Case or a While. Does nothing for any other op.
    [[nodiscard]] CallOutcome follow(ShapeContext& context);
    /// Whether an op may have facts for so many outputs. One attr can ask for a million, so wide ops share a budget.
    [[nodiscard]] bool admitsOutputs(int count);

private:
    const Inferred* call(std::string_view name, const std::vector<Fact>& arguments, CallOutcome& outcome);
    void followBranches(ShapeContext& context, const Call& branches, CallOutcome& outcome);
    void followLoop(ShapeContext& context, const Call& loop, CallOutcome& outcome);

    const Model& m_model;
    const Progress& m_progress;
    bool m_trustsRecords;
    std::map<std::pair<const Function*, std::vector<Fact>>, Inferred> m_known;
    std::vector<const Function*> m_active;
    std::int64_t m_opsVisited = 0;
    std::int64_t m_wideOutputs = 0;
};

/// What the function's attrs and signature record of its arguments.
[[nodiscard]] std::vector<Fact> declaredArguments(const Function& function);
/// Adds what the function declares to what a caller passes, unless the two disagree.
[[nodiscard]] InferenceInputs inputsOfCall(const Function& function, std::vector<Fact> arguments);
} // namespace graft
