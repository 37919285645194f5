#pragma once
#include "model/graph/model.h"
#include "model/pattern/layers.h"

#include <map>

namespace graft {
/// A variable or a constant of the top level.
struct Weight {
    OpId op = noOp;
    /// As Keras shows it.
    std::string name;
    DType dtype = tf::DT_INVALID;
    Shape shape;

    bool operator==(const Weight&) const = default;
};

/// What a signature calls one of its tensors.
struct SignatureKey {
    std::string name;
    bool isInput = false;
    /// The shape that the signature declares.
    Shape shape;

    bool operator==(const SignatureKey&) const = default;
};

/// An op of the file.
struct OpSource {
    /// Empty for the top level.
    std::string function;
    std::string name;

    bool operator==(const OpSource&) const = default;
};

/// What people call some of a graph's ops, in place of the names that tracing gave them.
struct Captions {
    /// The arguments through which a function captures weights; at the top level of a model with an object graph, the
    /// variables.
    std::map<OpId, Weight> weights;
    /// At the top level, the signatures' tensors. In a function, port 0 of the Argument and Result ops that pass them.
    std::map<Tensor, SignatureKey> keys;
    /// For other arguments, the names of what reaches them.
    std::map<OpId, std::string> origins;
    /// Only where the graph is to be drawn.
    std::vector<Layer> layers;
    /// Only for a graph that is put together from several. By id: the file's ops that each stands for.
    std::vector<std::vector<OpSource>> sources;

    /// Null if the op is none.
    [[nodiscard]] const Weight* weight(OpId op) const;
    /// For an Argument, a Result or a Placeholder, which goes by its key altogether. Null for any other op.
    [[nodiscard]] const SignatureKey* keyOfEnd(const Graph& graph, OpId op) const;

    bool operator==(const Captions&) const = default;
};

/// With its layers.
[[nodiscard]] Captions captionsForDrawing(const Model& model, const std::string& function);
/// Where signatures differ, the default one's keys hold. A function that a signature runs from several places gets no
/// keys, for its arguments are something else each time.
[[nodiscard]] Captions captionsOf(const Model& model, std::string_view function);
} // namespace graft
