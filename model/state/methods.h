#pragma once
#include "model/state/outliner.h"

namespace graft {
/// A Python method that computes what a signature does, such as Keras 3's `serve`: one of the two only calls the other.
struct MethodLink {
    int object = noObject;
    std::string trace;
    std::string signature;
    /// The signature's end for each tensor that the method takes, and for each that it gives, in the method's order.
    Ends ends;
};

/// The function behind a signature in the object graph. Empty if there is none.
[[nodiscard]] std::string signatureFunction(const tf::SavedObjectGraph& objects, const std::string& key);

/// At most one for each method: to the signature of its own name, else to the default one, else to the first.
/// They are those of the model as it was opened, and a signature that `edited` has kept comes before one that it has
/// not.
[[nodiscard]] std::vector<MethodLink> findMethodLinks(const Model& edited);

/// Has the method call `function`, which computes these ends of the edited signature. It takes and gives its tensors
/// nested as before, if the signature still has them.
void relinkMethod(const Model& model, Outliner& outliner, ObjectGraph& objects, const MethodLink& link,
                  const std::string& function, const Ends& ends);

[[nodiscard]] std::vector<TensorSpec> specsOf(const Graph& graph, const std::vector<End>& ends);
} // namespace graft
