#include "model/graph/inspection.h"

namespace graft {
Problem& Inspection::error(OpId op, std::string code, std::string message)
{
    return problems.emplace_back(Problem{Severity::Error, function, op, std::move(code), std::move(message)});
}

Problem& Inspection::warning(OpId op, std::string code, std::string message)
{
    return problems.emplace_back(Problem{Severity::Warning, function, op, std::move(code), std::move(message)});
}

Fix fixIn(const Inspection& inspection, std::string label, std::vector<Words> steps)
{
    if (!inspection.function.empty())
        for (Words& words : steps)
            words.insert(std::ranges::find(words, "--"), {"--function", inspection.function});
    return {std::move(label), std::move(steps)};
}
} // namespace graft
