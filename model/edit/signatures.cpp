#include "model/edit/signatures.h"

#include "model/base/text.h"
#include "model/edit/held_outputs.h"
#include "model/edit/patch_builder.h"
#include "model/edit/stale_shapes.h"
#include "model/edit/twins.h"
#include "model/graph/names.h"
#include "model/graph/summary.h"
#include "model/proto/containers.pb.h"
#include "model/proto/messages.h"
#include "model/state/serving.h"
#include "model/walk/walk.h"

namespace graft {
namespace {
void feedNewPlaceholders(PatchBuilder& patch, const std::string& key, tf::SignatureDef& signature)
{
    const Model& before = patch.original();
    const Graph& graph = patch.model().top;
    const std::vector<OpId> unfed = unfedPlaceholders(graph, signatureEnds(graph, signature));
    if (unfed.empty())
        return;
    // Of twins, only the default one is spoken of.
    const bool isTwin = std::ranges::count(twinsOf(before, servingSignatureKey(before)), key) > 0;
    const OpSet known(unfedPlaceholders(before.top, signatureEnds(before.top, before.meta->signature_def().at(key))));
    for (const OpId id : unfed) {
        if (known.contains(id) && isPlaceholder(before.top.op(id)))
            continue;
        const Op& op = graph.op(id);
        std::string name = op.name;
        std::ranges::replace(name, '/', '_');
        while (signature.inputs().contains(name))
            name += '_';
        (*signature.mutable_inputs())[name] = tensorInfoOf(graph, {id, 0}, storedShape(op, 0, before.producer()));
        if (!isTwin)
            patch.noteBookkeeping(
                cat("the signature ", key, " now needs ", op.name, ", and has it as the new input ", name));
    }
}

/// The top-level ops that have come in, or have another type or other inputs, and all that need those.
OpSet opsBehindRewiring(const PatchBuilder& patch)
{
    const Graph& graph = patch.model().top;
    std::vector<OpId> rewired;
    if (const auto edits = patch.edits().find({}); edits != patch.edits().end())
        for (const auto& [id, before] : edits->second.before)
            if (graph.contains(id) &&
                (!before || before->type != graph.op(id).type || before->inputs != graph.op(id).inputs))
                rewired.push_back(id);
    return walkForward(graph, rewired, {.control = true});
}

/// Whether the step has changed the signature itself, or rewired what it runs.
bool mayNeedMoreInputs(const PatchBuilder& patch, const std::string& key, const OpSet& behindRewiring)
{
    const Model& before = patch.original();
    const tf::SignatureDef& signature = patch.model().meta->signature_def().at(key);
    if (!before.meta || !before.meta->signature_def().contains(key))
        return false;
    return printBinary(signature) != printBinary(before.meta->signature_def().at(key)) ||
           std::ranges::any_of(signatureEnds(patch.model().top, signature).outputs,
                               [&](const End& end) { return behindRewiring.contains(end.tensor.op); });
}

/// Works out shapes at most once, and only if a signature asks.
class SignatureTypes {
public:
    explicit SignatureTypes(const PatchBuilder& patch) : m_patch(patch), m_graph(patch.model().top)
    {
        if (patch.keepsShapes())
            return;
        for (const auto& [function, edits] : patch.edits()) {
            const std::vector<OpId> changed = changedOps(patch.model().graph(function), edits);
            if (function.empty())
                m_changed = walkForward(m_graph, changed, {});
            else
                m_bodiesChanged = m_bodiesChanged || !changed.empty();
        }
    }

    [[nodiscard]] bool mayBeStale() const { return m_bodiesChanged || !m_changed.empty(); }

    void correct(tf::TensorInfo& info)
    {
        const auto [stem, port] = splitPort(info.name());
        const Tensor tensor{m_graph.find(stem), port.value_or(0)};
        if (tensor.op == noOp || (!m_changed.contains(tensor.op) && !m_bodiesChanged))
            return;
        if (const DType type = m_graph.dtype(tensor); !accepts(baseType(info.dtype()), type))
            info.set_dtype(baseType(type));
        if (!m_shapes) {
            m_shapes = shapesOf(m_patch.model(), {}, m_patch.progress());
            m_loosened = walkForward(m_graph, loosenedOps(*m_shapes), {});
        }
        const Shape& shape = m_shapes->of(tensor);
        if (m_loosened.contains(tensor.op) ||
            (info.has_tensor_shape() && !compatible(shapeFromProto(info.tensor_shape()), shape)))
            *info.mutable_tensor_shape() = shapeToProto(shape);
    }

private:
    /// The Placeholders that have another shape, and the ops that now read a tensor of less certain shape.
    [[nodiscard]] std::vector<OpId> loosenedOps(const Shapes& shapes) const
    {
        const auto edits = m_patch.edits().find({});
        if (edits == m_patch.edits().end())
            return {};
        std::vector<OpId> ops = reshapedInputs(m_graph, edits->second);
        for (const auto& [id, before] : edits->second.before) {
            if (!before || !m_graph.contains(id))
                continue;
            const std::vector<Tensor>& inputs = m_graph.op(id).inputs;
            for (std::size_t slot = 0; slot < std::min(inputs.size(), before->inputs.size()); ++slot)
                if (!inputs[slot].isControl() && !alwaysFits(shapes.of(inputs[slot]), shapes.of(before->inputs[slot])))
                    ops.push_back(id);
        }
        return ops;
    }

    const PatchBuilder& m_patch;
    const Graph& m_graph;
    OpSet m_changed;
    OpSet m_loosened;
    bool m_bodiesChanged = false;
    std::optional<Shapes> m_shapes;
};
} // namespace

tf::TensorInfo tensorInfoOf(const Graph& graph, Tensor tensor, const Shape& shape)
{
    tf::TensorInfo info;
    info.set_name(cat(graph.op(tensor.op).name, ':', tensor.port));
    info.set_dtype(baseType(graph.dtype(tensor)));
    *info.mutable_tensor_shape() = shapeToProto(shape);
    return info;
}

void redirectOutputs(PatchBuilder& patch, const std::map<Tensor, Tensor>& moves)
{
    patch.commit();
    if (!patch.function().empty() || moves.empty())
        return;
    redirectHeldOutputs(patch, moves);
    if (!patch.model().meta)
        return;
    const Graph& graph = patch.graph();
    const auto redirect = [&](std::string* name) {
        const auto [op, port] = splitPort(*name);
        const auto move = moves.find({graph.find(op), port.value_or(0)});
        if (move != moves.end())
            *name = tensorName(graph, move->second);
        return move == moves.end() ? nullptr : &graph.op(move->second.op);
    };
    std::vector<tf::TensorInfo*> infos;
    for (auto& [key, signature] : *patch.editMeta().mutable_signature_def())
        for (auto& [name, info] : *signature.mutable_outputs())
            if (key != initSignatureKey)
                infos.push_back(&info);
    while (!infos.empty()) {
        tf::TensorInfo& info = *infos.back();
        infos.pop_back();
        if (info.has_coo_sparse()) {
            redirect(info.mutable_coo_sparse()->mutable_indices_tensor_name());
            redirect(info.mutable_coo_sparse()->mutable_values_tensor_name());
            redirect(info.mutable_coo_sparse()->mutable_dense_shape_tensor_name());
        } else if (info.has_composite_tensor()) {
            for (tf::TensorInfo& part : *info.mutable_composite_tensor()->mutable_components())
                infos.push_back(&part);
        } else if (const Op* now = info.name().empty() ? nullptr : redirect(info.mutable_name());
                   now && isConst(*now)) {
            *info.mutable_tensor_shape() = now->attr("value").tensor().tensor_shape();
        }
    }
}

void updateSignatures(PatchBuilder& patch, bool areEdited)
{
    patch.commit();
    if (!patch.model().meta || patch.model().meta->signature_def().empty())
        return;
    SignatureTypes types(patch);
    const OpSet behindRewiring = opsBehindRewiring(patch);
    const auto hasOldName = [&](OpId id) { return patch.original().top.find(patch.model().top.op(id).name) != noOp; };
    if (!areEdited && !types.mayBeStale() && std::ranges::none_of(behindRewiring.ids(), hasOldName))
        return;
    std::map<std::string, tf::SignatureDef> changed;
    for (const std::string& key : signatureKeys(patch.model())) {
        tf::SignatureDef signature = patch.model().meta->signature_def().at(key);
        const std::string before = printBinary(signature);
        if (mayNeedMoreInputs(patch, key, behindRewiring))
            feedNewPlaceholders(patch, key, signature);
        for (auto* infos : {signature.mutable_inputs(), signature.mutable_outputs()})
            for (auto& [name, info] : *infos)
                types.correct(info);
        if (printBinary(signature) != before)
            changed[key] = std::move(signature);
    }
    if (changed.empty())
        return;
    auto& signatures = *patch.editMeta().mutable_signature_def();
    for (auto& [key, signature] : changed)
        signatures.at(key) = std::move(signature);
}
} // namespace graft
