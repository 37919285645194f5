#include "model/check/check.h"

namespace graft {
Problem& Inspection::error(OpId op, std::string code, std::string message)
{
    return problems.emplace_back(Problem{Severity::Error, function, op, std::move(code), std::move(message)});
}

Problem& Inspection::warning(OpId op, std::string code, std::string message)
{
    return problems.emplace_back(Problem{Severity::Warning, function, op, std::move(code), std::move(message)});
}

Problems checkModel(const Model& model, const Progress& progress)
{
    Problems problems;
    const auto inspect = [&](const Graph& graph, const std::string& function) {
        Inspection inspection{model, graph, function};
        for (const OpId id : graph.ops()) {
            progress.throwIfCancelled();
            checkOp(inspection, id);
        }
        checkStructure(inspection);
        checkShapes(inspection);
        if (function.empty())
            checkContainer(inspection);
        problems.insert(problems.end(), inspection.problems.begin(), inspection.problems.end());
    };
    inspect(model.top, {});
    for (const FunctionPtr& function : model.library.functions())
        inspect(function->body, function->name());
    return problems;
}
} // namespace graft
