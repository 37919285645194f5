#include "model/steps/attrs/set_attr.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/steps/attrs/attr_pairs.h"
#include "model/steps/operands.h"

#include <algorithm>

namespace graft {
namespace {
void setAttrs(PatchBuilder& patch, const StepInput& input)
{
    Op& op = patch.edit(resolveNode(patch.graph(), input.one("OP")));
    assignAttrs(op, input.pairs("K=V"), input);
    if (isConst(op) && op.attr("value").has_tensor() && op.attr("value").tensor().dtype() != op.attr("dtype").type())
        throw Refusal(cat(op.name, " would hold ", dtypeName(op.attr("value").tensor().dtype()), " but declare ",
                          dtypeName(op.attr("dtype").type())),
                      {"change both by set-value with", {"--dtype"}});
}

void unsetAttrs(PatchBuilder& patch, const StepInput& input)
{
    const OpId id = resolveNode(patch.graph(), input.one("OP"));
    const Op& op = patch.graph().op(id);
    std::vector<std::string_view> keys;
    for (const auto& [key, value] : op.attrs)
        keys.emplace_back(key);
    for (const std::string& key : input.all("K")) {
        if (op.attrs.contains(key))
            patch.edit(id).attrs.erase(key);
        else if (!op.definition || !findAttrDef(*op.definition, key))
            throw Refusal(cat(op.name, " has no attr ", key, suggest(key, keys)));
    }
}

void setDevices(PatchBuilder& patch, const StepInput& input)
{
    const std::string device = input.one("DEVICE");
    for (const OpId id : resolveSelection(patch.graph(), input.all("OP")))
        if (patch.op(id).device != device)
            patch.edit(id).device = device;
}
} // namespace

std::vector<StepKind> attrSteps()
{
    return {
        {{"set-attr",
          "Sets attrs of one op.",
          "set-attr conv1 strides=[1,2,2,1] padding=SAME",
          {{"OP", Arity::One, "The op.", {}, Takes::Op},
           {"K=V", Arity::OneOrMore, "V is read as the attr's type. K:TYPE=V names the type."}}},
         setAttrs},
        {{"unset-attr",
          "Removes attrs of one op, so that their defaults apply.",
          "unset-attr conv1 dilations",
          {{"OP", Arity::One, "The op.", {}, Takes::Op}, {"K", Arity::OneOrMore, "An attr's name."}}},
         unsetAttrs},
        {{"set-device",
          "Places ops on a device.",
          "set-device /device:CPU:0 embedding/",
          {{"DEVICE", Arity::One, "The device, or '' for none.", {}, Takes::TextOrNothing},
           {"OP", Arity::OneOrMore, "An op, or a scope with its slash.", {}, Takes::Op}}},
         setDevices},
    };
}
} // namespace graft
