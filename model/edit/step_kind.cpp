#include "model/edit/step_kind.h"

#include "model/base/error.h"
#include "model/base/text.h"

namespace graft {
StepTable::StepTable(std::vector<StepKind> kinds, PlaceFinder placeFinder)
    : m_kinds(std::move(kinds))
    , m_placeFinder(placeFinder)
{
    for (StepKind& kind : m_kinds)
        kind.syntax.parameters.push_back({"--function", Arity::Optional, "Work in this function's body.", "NAME"});
}

const StepKind& StepTable::kind(std::string_view name) const
{
    std::vector<std::string_view> known;
    for (const StepKind& kind : m_kinds) {
        if (kind.syntax.name == name)
            return kind;
        known.emplace_back(kind.syntax.name);
    }
    throw UsageError(cat("there is no step named ", name, suggest(name, known)));
}
} // namespace graft
