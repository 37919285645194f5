#pragma once

#include "model/graph/model.h"

namespace graft {
enum class LayerKind : std::uint8_t { Lstm, Gru, Attention, TextVectoriser };
inline constexpr std::array allLayerKinds{LayerKind::Lstm, LayerKind::Gru, LayerKind::Attention,
                                          LayerKind::TextVectoriser};

/// A layer that takes more than a named form to tell: it spans a loop, or its ops vary too much.
struct Layer {
    LayerKind kind = LayerKind::Lstm;
    /// The op that stands for it: the last of a step, or the loop or the call that runs all steps.
    OpId op = noOp;
    /// Its ops in the same graph that would be taken for layers of their own, such as the products before its gates.
    std::vector<OpId> parts = {};
    /// The size of a recurrent layer's state. 0 if that is not known.
    std::int64_t units = 0;
    /// Its state goes into a variable, and so lasts from one call to the next.
    bool isStateful = false;

    [[nodiscard]] bool isRecurrent() const { return kind == LayerKind::Lstm || kind == LayerKind::Gru; }

    bool operator==(const Layer&) const = default;
};

/// Those of one graph, by their ops' wiring and not by their names. An unrolled layer is found once for each step.
[[nodiscard]] std::vector<Layer> findLayers(const Model& model, const std::string& function = {});

/// `LSTM`, `Text vectoriser`.
[[nodiscard]] std::string_view layerKindName(LayerKind kind);
} // namespace graft
