#include "model/steps/step_table.h"

#include "model/base/error.h"
#include "model/base/text.h"

namespace graft {
const std::vector<StepKind>& stepKinds()
{
    static const std::vector<StepKind> kinds = [] {
        std::vector<StepKind> all{
            rerouteStep(), replaceStep(), cutStep(),   extractStep(),  pinStep(),    bypassStep(),
            deleteStep(),  renameStep(),  constStep(), setShapeStep(), inlineStep(), freezeStep(),
        };
        for (const auto family : {addingSteps, wiringSteps, attrSteps, joiningSteps, portabilitySteps, signatureSteps})
            std::ranges::move(family(), std::back_inserter(all));
        for (StepKind& kind : all)
            kind.syntax.parameters.push_back({"--function", Arity::Optional, "Work in this function's body.", "NAME"});
        return all;
    }();
    return kinds;
}

const StepKind& stepKind(std::string_view name)
{
    std::vector<std::string_view> known;
    for (const StepKind& kind : stepKinds())
        if (known.emplace_back(kind.syntax.name) == name)
            return kind;
    throw UsageError(cat("there is no step named ", name, suggest(name, known)));
}
} // namespace graft
