#include "model/edit/references.h"

#include "model/edit/name_changes.h"
#include "model/edit/patch_builder.h"
#include "model/graph/colocation.h"

namespace graft {
namespace {
void followColocation(PatchBuilder& patch, const NameChanges& names)
{
    for (const OpId id : patch.graph().nodes())
        if (auto attrs = mapColocation(patch.op(id), [&](const std::string& name) { return names.op(name); }))
            patch.edit(id).attrs = std::move(*attrs);
}
} // namespace

void followReferences(PatchBuilder& patch)
{
    for (const auto& [function, edits] : patch.edits()) {
        patch.enter(function);
        const NameChanges names(patch.graph(), edits);
        if (!names.empty())
            followColocation(patch, names);
    }
}
} // namespace graft
