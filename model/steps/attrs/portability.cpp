#include "model/steps/attrs/portability.h"

#include "model/base/text.h"
#include "model/ops/op_list_file.h"

namespace graft {
namespace {
/// Visits the nodes of the top level and of every function; under `--function`, only that function's.
void visitNodesEverywhere(PatchBuilder& patch, const std::function<void(OpId, const Op&)>& visit)
{
    const auto visitBody = [&] {
        for (const OpId id : patch.graph().nodes())
            visit(id, patch.graph().op(id));
    };
    visitBody();
    if (!patch.function().empty())
        return;
    for (const FunctionPtr& function : patch.original().library.functions()) {
        patch.enter(function->name());
        visitBody();
    }
}

void clearDevices(PatchBuilder& patch, const StepInput& /*input*/)
{
    visitNodesEverywhere(patch, [&](OpId id, const Op& op) {
        if (!op.device.empty())
            patch.edit(id).device.clear();
    });
}

void addDefaults(PatchBuilder& patch, const StepInput& /*input*/)
{
    visitNodesEverywhere(patch, [&](OpId id, const Op& op) {
        if (!op.definition)
            return;
        for (const auto& declared : op.definition->attr())
            if (declared.has_default_value() && !op.attrs.contains(declared.name()))
                patch.edit(id).attrs.set(declared.name(), AttrPtr(op.definition, &declared.default_value()));
    });
}

void stripDefaults(PatchBuilder& patch, const StepInput& input)
{
    std::optional<OpTable> older;
    if (const std::optional<std::string> file = input.optional("--against"))
        older.emplace(std::make_shared<const tf::OpList>(parseOpList(input.file(*file), input.path(*file))));
    std::map<std::string, std::vector<std::string>> lacking;
    visitNodesEverywhere(patch, [&](OpId id, const Op& op) {
        const OpDefPtr theirs = older ? older->find(op.type) : nullptr;
        if (older && !theirs && !patch.model().library.find(op.type))
            lacking[cat("the op type ", op.type, ", used by ")].push_back(op.name);
        if (older && (!theirs || isNameOnly(*theirs)))
            return;
        for (const auto& [key, value] : op.attrs) {
            if (key.starts_with('_') || (theirs && findAttrDef(*theirs, key)))
                continue;
            const tf::OpDef::AttrDef* declared = op.definition ? findAttrDef(*op.definition, key) : nullptr;
            if (declared && declared->has_default_value() && sameAttr(*value, declared->default_value()))
                patch.edit(id).attrs.erase(key);
            else if (older)
                lacking[cat(op.type, "'s attr ", key, ". It stays where its value is not the default: in ")].push_back(
                    op.name);
        }
    });
    for (const auto& [what, ops] : lacking)
        patch.warn(cat(input.one("--against"), " lacks ", what, listSome(ops)));
}
} // namespace

std::vector<StepKind> portabilitySteps()
{
    return {
        {{"clear-devices", "Takes the device off every op, in functions too.", "clear-devices", {}}, clearDevices},
        {{"add-defaults", "Writes out every attr that has a default, in functions too.", "add-defaults", {}},
         addDefaults},
        {{"strip-defaults",
          "Drops attrs that equal their default, in functions too.",
          "strip-defaults --against ops-1.14.pbtxt",
          {{"--against", Arity::Optional, "Only those that the runtime with this OpList lacks.", "OPLIST",
            Takes::File}}},
         stripDefaults},
    };
}
} // namespace graft
