#include "ui/dialogs/end_choice.h"

#include "model/base/text.h"
#include "model/graph/names.h"
#include "model/state/name_lookup.h"
#include "ui/painting/lettering.h"
#include "ui/signatures/signature_list.h"

namespace graft {
namespace {
/// A step would take that op, and not the key.
bool isNameInAFunction(const Model& model, const std::string& key)
{
    return std::ranges::any_of(model.library.functions(),
                               [&](const FunctionPtr& function) { return function->body.find(key) != noOp; });
}
} // namespace

EndChoice::EndChoice(const Workspace& workspace, bool ofInputs)
{
    const Focus& focus = workspace.focus;
    const Graph& top = focus.model().top;
    const Ends ends = endsOf(focus.model());
    const OpId selected = focus.selection().singleOp();
    setAccessibleName(ofInputs ? "Input" : "Output");
    for (const auto& [tensor, key, declared] : ofInputs ? ends.inputs : ends.outputs) {
        const Shape shape = declared                                  ? declared
                            : key.empty() && focus.function().empty() ? workspace.analysis.shapes()->of(tensor)
                                                                      : shapesOf(focus.model(), {}).of(tensor);
        const Item& item = m_items.emplace_back(Item{
            key.empty() || hasName(top, key) || isNameInAFunction(focus.model(), key) ? tensorName(top, tensor) : key,
            baseType(top.dtype(tensor)), shape, typeOfMaker(focus.model(), tensor)});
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
