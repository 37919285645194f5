#include "ui/dialogs/end_choice.h"

#include "model/base/text.h"
#include "model/graph/calls.h"
#include "model/graph/names.h"
#include "model/state/name_lookup.h"
#include "model/state/signature_view.h"
#include "ui/painting/lettering.h"

namespace graft {
EndChoice::EndChoice(const Workspace& workspace, bool ofInputs)
{
    const Focus& focus = workspace.focus;
    const Model& model = focus.model();
    const Graph& shown = focus.flat()->top;
    const Ends ends = endsOf(model);
    const Ends shownEnds = endsOf(*focus.flat());
    const std::vector<End>& side = ofInputs ? ends.inputs : ends.outputs;
    const std::vector<End>& shownSide = ofInputs ? shownEnds.inputs : shownEnds.outputs;
    const std::vector<Tensor> selected =
        focus.function().empty() ? focus.selection().tensors(shown) : std::vector<Tensor>();
    const std::shared_ptr<const Shapes> shapes = focus.function().empty()
                                                     ? workspace.analysis.shapes()
                                                     : std::make_shared<const Shapes>(shapesOf(*focus.flat(), {}));
    setAccessibleName(ofInputs ? "Input" : "Output");
    for (std::size_t at = 0; at < std::min(side.size(), shownSide.size()); ++at) {
        const auto& [tensor, key, declared] = side[at];
        const Tensor onScreen = shownSide[at].tensor;
        const Item& item = m_items.emplace_back(Item{tensorName(model.top, tensor), baseType(model.top.dtype(tensor)),
                                                     declared ? declared : shapes->of(onScreen),
                                                     shown.op(behindIdentities(shown, onScreen).op).type});
        addItem(labelText(cat(key.empty() ? opName(model.top, tensor.op) : key, "   ", dtypeName(item.dtype), ' ',
                              shapeText(item.shape))));
        if (std::ranges::count(selected, onScreen) > 0)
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
