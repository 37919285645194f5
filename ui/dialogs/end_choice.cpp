#include "ui/dialogs/end_choice.h"

#include "model/base/text.h"
#include "model/graph/calls.h"
#include "model/graph/names.h"
#include "model/state/name_lookup.h"
#include "model/state/signature_view.h"
#include "ui/painting/lettering.h"

namespace graft {
namespace {
/// A step would take that op, and not the key.
bool isNameInAFunction(const Model& model, const std::string& key)
{
    return std::ranges::any_of(model.library.functions(),
                               [&](const FunctionPtr& function) { return function->body.find(key) != noOp; });
}

/// For each output's key, or else its tensor's name: the type of the op that computes it, past calls and identities.
std::map<std::string, std::string> typesOfOutputs(const Model& model)
{
    const std::optional<SignatureView> view = signatureViewOf(model);
    const Model& flat = view ? view->model : model;
    std::map<std::string, std::string> types;
    for (const End& end : endsOf(flat).outputs)
        types[end.key.empty() ? tensorName(flat.top, end.tensor) : end.key] =
            flat.top.op(behindIdentities(flat.top, end.tensor).op).type;
    return types;
}
} // namespace

EndChoice::EndChoice(const Workspace& workspace, bool ofInputs)
{
    const Focus& focus = workspace.focus;
    const Graph& top = focus.model().top;
    const Ends ends = endsOf(focus.model());
    const OpId selected = focus.selection().singleOp();
    std::map<std::string, std::string> opTypes;
    if (!ofInputs)
        opTypes = typesOfOutputs(focus.model());
    std::optional<Shapes> inferred;
    const auto inferredShape = [&](Tensor tensor) {
        if (!inferred)
            inferred = shapesOf(focus.model(), {});
        return inferred->of(tensor);
    };
    setAccessibleName(ofInputs ? "Input" : "Output");
    for (const auto& [tensor, key, declared] : ofInputs ? ends.inputs : ends.outputs) {
        const Shape shape = declared                                  ? declared
                            : key.empty() && focus.function().empty() ? workspace.analysis.shapes()->of(tensor)
                                                                      : inferredShape(tensor);
        const Item& item = m_items.emplace_back(Item{
            key.empty() || hasName(top, key) || isNameInAFunction(focus.model(), key) ? tensorName(top, tensor) : key,
            baseType(top.dtype(tensor)), shape, opTypes[key.empty() ? tensorName(top, tensor) : key]});
        addItem(labelText(
            cat(key.empty() ? opName(top, tensor.op) : key, "   ", dtypeName(item.dtype), ' ', shapeText(shape))));
        if (selected != noOp && (focus.shownOp({}, tensor.op) == selected || focus.graph().op(selected).name == key))
            setCurrentIndex(count() - 1);
    }
}

const EndChoice::Item& EndChoice::chosen() const
{
    if (currentIndex() < 0)
        throw Refusal(cat("the model has no ", accessibleName().toLower().toStdString()));
    return m_items[currentIndex()];
}
} // namespace graft
