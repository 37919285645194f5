#pragma once
#include "model/graph/model.h"
#include "model/state/stored_objects.h"

namespace graft {
constexpr int rootObject = 0;

/// The functions that a function object or a concrete function runs. None for any other object.
[[nodiscard]] std::vector<std::string> tracesOf(const tf::SavedObject& object);
/// The functions that the object graph names, whether the library has them or not.
[[nodiscard]] std::set<std::string> objectGraphFunctions(const Model& model);
/// The object that is the parent's child of this name. Negative if there is none.
[[nodiscard]] int childOf(const tf::SavedObjectGraph& graph, int parent, std::string_view name);
/// Whether it has a root, every id in it is an object's, and every trace is described. Nothing else may be edited.
[[nodiscard]] bool isWellFormed(const tf::SavedObjectGraph& graph);

/// A SavedModel's object graph while saving changes it, with what the checkpoint holds of each object.
/// Ids stay as they are until compact().
class ObjectGraph {
public:
    ObjectGraph(tf::SavedObjectGraph graph, StoredObjects stored)
        : m_graph(std::move(graph))
        , m_stored(std::move(stored))
    {
    }

    [[nodiscard]] tf::SavedObjectGraph& proto() { return m_graph; }

    [[nodiscard]] const StoredObjects& stored() const { return m_stored; }

    [[nodiscard]] int size() const { return m_graph.nodes_size(); }

    tf::SavedObject& operator[](int id) { return *m_graph.mutable_nodes(id); }

    int add(tf::SavedObject object);
    /// An empty container of one of Python's kinds, such as `signature_map`.
    int addContainer(const std::string& identifier);
    void store(int id, StoredObject stored);

    [[nodiscard]] int child(int parent, std::string_view name) const { return childOf(m_graph, parent, name); }

    void setChild(int parent, const std::string& name, int id);
    void removeChild(int parent, std::string_view name);

    void drop(int id) { m_dropped.insert(id); }

    [[nodiscard]] bool isDropped(int id) const { return m_dropped.contains(id); }

    /// Drops each trace that is among these or is bound to a dropped object, and whatever cannot do without one.
    void dropDependants(const std::set<std::string>& brokenTraces);
    /// The traces that Python can reach from the root.
    [[nodiscard]] std::set<std::string> liveTraces() const;

    /// Removes the dropped objects, and all that neither the root nor one of `gradients` reaches, and renumbers the
    /// rest. Stored objects without a path from the root get one. Returns each old id's new one, negative if it is
    /// gone.
    std::vector<int> compact(const std::set<std::string>& gradients);

    /// Whether a stored object has come, gone or moved, so that the checkpoint must be told.
    [[nodiscard]] bool hasMovedState() const { return m_hasMovedState; }

private:
    [[nodiscard]] std::vector<bool> reachable(const std::set<std::string>& gradients, bool onlyByPaths) const;
    void unlinkDropped();
    void appendToRootList(const std::string& name, int id);
    void adoptOrphans(const std::vector<bool>& isKept);

    tf::SavedObjectGraph m_graph;
    StoredObjects m_stored;
    std::set<int> m_dropped;
    bool m_hasMovedState = false;
};
} // namespace graft
