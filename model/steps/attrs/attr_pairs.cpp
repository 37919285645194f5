#include "model/steps/attrs/attr_pairs.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/ops/attr_parsing.h"

namespace graft {
namespace {
/// Empty if only the value's text can tell.
std::string expectedAttrType(const Op& op, const std::string& key)
{
    if (const tf::OpDef::AttrDef* declared = op.definition ? findAttrDef(*op.definition, key) : nullptr)
        return declared->type();
    if (key == "_class")
        return "list(string)";
    return key == "_output_shapes" ? "list(shape)" : attrTypeOf(op.attr(key));
}

tf::AttrValue tensorAttrFor(const Op& op, const std::string& text, const StepInput& input)
{
    const DType declared = op.attr("dtype").type();
    const bool namesItsType = text.find('[') != std::string::npos && text[0] >= 'a' && text[0] <= 'z';
    if (namesItsType)
        return parseAttr(text, "tensor");
    tf::AttrValue value;
    *value.mutable_tensor() = input.value(text, declared == tf::DT_INVALID ? std::nullopt : std::optional(declared));
    return value;
}
} // namespace

void assignAttrs(Op& op, const std::vector<Arguments::Entry>& pairs, const StepInput& input)
{
    // A tensor is read as the dtype that another pair may give.
    for (const bool tensors : {false, true}) {
        for (const auto& [name, text] : pairs) {
            const std::string key = name.substr(0, name.find(':'));
            if (key.empty() || std::ranges::any_of(key, [](char letter) { return letter <= ' ' || letter > '~'; }))
                throw UsageError(cat('"', key, "\" cannot be the name of an attr"));
            const std::string type = key == name ? expectedAttrType(op, key) : name.substr(key.size() + 1);
            if ((type == "tensor") != tensors)
                continue;
            try {
                op.attrs.set(key, tensors ? tensorAttrFor(op, text, input) : parseAttr(text, type));
            } catch (const UsageError& error) {
                throw UsageError(cat("attr ", key, ": ", error.what()));
            }
        }
    }
}
} // namespace graft
