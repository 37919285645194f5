#pragma once
#include "model/graph/ends.h"
#include "model/graph/function_builder.h"
#include "model/state/model_state.h"
#include "model/state/object_graph.h"
#include "model/state/structures.h"

namespace graft {
/// Copies parts of a model's top level into functions, since `tf.saved_model.load` runs nothing else. What they use of
/// the model's state becomes arguments that are bound to objects, and the objects that are missing are added.
class Outliner {
public:
    /// It adds to the model's library and to the objects. Those of assets and constants must name what the model has.
    Outliner(Model& model, const ModelState& state, ObjectGraph& objects);

    /// Adds a function from the inputs to the outputs, in the order given, and returns its name. An output on a control
    /// port only runs. The caller describes its structures. Throws a Refusal if the ops cannot be in a function.
    std::string outline(const std::string& stem, const Ends& ends);
    /// Adds a finished function whose last arguments are bound to these objects.
    tf::SavedConcreteFunction& addFunction(Function function, const std::vector<int>& boundObjects);
    [[nodiscard]] std::string freeFunctionName(const std::string& stem);
    /// A function object without arguments, for a function that gives one tensor.
    int addProcedure(const std::string& function, DType result);

    /// The object that stands for a resource, which is added if there is none. noObject for one that needs none,
    /// because each function can make it under its label.
    int objectOf(ResourceId id);

    /// Has the resource's object make it as the top level now does.
    void renewCreator(ResourceId id) { m_creatorsToOutline.push_back(id); }

    /// Call last.
    void outlineCreators();

private:
    class Copier;

    /// The object whose value or handle a top-level tensor is, or noObject.
    int objectAt(Tensor tensor);
    int addVariableObject(ResourceId id);
    void findAssets();

    Model& m_model;
    const ModelState& m_state;
    ObjectGraph& m_objects;
    std::map<ResourceId, int> m_resourceObjects;
    /// By checkpoint key, so that two ops which are restored from one key share their object.
    std::map<std::string, int> m_addedVariables;
    /// Of assets and constants.
    std::map<OpId, int> m_opObjects;
    std::vector<ResourceId> m_creatorsToOutline;
    ResourceId m_beingCreated = noResource;
    int m_lastNumber = 0;
};
} // namespace graft
