#include "model/state/object_graph.h"

#include "model/base/text.h"

#include <algorithm>

namespace graft {
namespace {
constexpr const char* listIdentifier = "trackable_list_wrapper";

template <typename Items, typename Predicate>
bool eraseItemsIf(Items* items, const Predicate& goes)
{
    const int before = items->size();
    items->erase(std::remove_if(items->begin(), items->end(), goes), items->end());
    return items->size() != before;
}

/// Calls `map` with each id in the object, and puts in what it returns.
template <typename Map>
void mapObjectIds(tf::SavedObject& object, const Map& map)
{
    for (auto* references : {object.mutable_children(), object.mutable_dependencies()})
        for (auto& reference : *references)
            reference.set_node_id(map(reference.node_id()));
    for (auto& slot : *object.mutable_slot_variables()) {
        slot.set_original_variable_node_id(map(slot.original_variable_node_id()));
        slot.set_slot_variable_node_id(map(slot.slot_variable_node_id()));
    }
    for (auto& [name, saveable] : *object.mutable_saveable_objects()) {
        saveable.set_save_function(map(saveable.save_function()));
        saveable.set_restore_function(map(saveable.restore_function()));
    }
}

std::vector<int> idsInObject(tf::SavedObject object)
{
    std::vector<int> ids;
    mapObjectIds(object, [&](int id) { return ids.emplace_back(id); });
    return ids;
}

bool isPythonSequence(const tf::SavedObject& object)
{
    return object.user_object().identifier() == listIdentifier ||
           object.user_object().identifier() == "trackable_tuple_wrapper";
}
} // namespace

std::vector<std::string> tracesOf(const tf::SavedObject& object)
{
    if (object.has_bare_concrete_function())
        return {object.bare_concrete_function().concrete_function_name()};
    return {object.function().concrete_functions().begin(), object.function().concrete_functions().end()};
}

std::set<std::string> objectGraphFunctions(const Model& model)
{
    std::set<std::string> names;
    if (!model.meta)
        return names;
    const tf::SavedObjectGraph& objects = model.meta->object_graph_def();
    for (const auto& [name, function] : objects.concrete_functions())
        names.insert(name);
    for (const tf::SavedObject& object : objects.nodes()) {
        names.insert(object.function().concrete_functions().begin(), object.function().concrete_functions().end());
        names.insert(object.bare_concrete_function().concrete_function_name());
        names.insert(object.captured_tensor().concrete_function());
    }
    names.erase("");
    return names;
}

int childOf(const tf::SavedObjectGraph& graph, int parent, std::string_view name)
{
    if (parent >= 0 && parent < graph.nodes_size())
        for (const auto& child : graph.nodes(parent).children())
            if (child.local_name() == name)
                return child.node_id();
    return -1;
}

bool isWellFormed(const tf::SavedObjectGraph& graph)
{
    const auto exists = [&](int id) { return id >= 0 && id < graph.nodes_size(); };
    const auto isDescribed = [&](const std::string& trace) { return graph.concrete_functions().contains(trace); };
    return exists(rootObject) &&
           std::ranges::all_of(graph.nodes(),
                               [&](const tf::SavedObject& object) {
                                   return std::ranges::all_of(idsInObject(object), exists) &&
                                          std::ranges::all_of(tracesOf(object), isDescribed);
                               }) &&
           std::all_of(graph.concrete_functions().begin(), graph.concrete_functions().end(),
                       [&](const auto& entry) { return std::ranges::all_of(entry.second.bound_inputs(), exists); });
}

int ObjectGraph::add(tf::SavedObject object)
{
    *m_graph.add_nodes() = std::move(object);
    return size() - 1;
}

int ObjectGraph::addContainer(const std::string& identifier)
{
    tf::SavedObject object;
    object.mutable_user_object()->set_identifier(identifier);
    object.mutable_user_object()->mutable_version()->set_producer(1);
    object.mutable_user_object()->mutable_version()->set_min_consumer(1);
    return add(std::move(object));
}

void ObjectGraph::store(int id, StoredObject stored)
{
    m_stored[id] = std::move(stored);
    m_hasMovedState = true;
}

void ObjectGraph::setChild(int parent, const std::string& name, int id)
{
    removeChild(parent, name);
    auto& reference = *(*this)[parent].add_children();
    reference.set_local_name(name);
    reference.set_node_id(id);
}

void ObjectGraph::removeChild(int parent, std::string_view name)
{
    for (auto* references : {(*this)[parent].mutable_children(), (*this)[parent].mutable_dependencies()})
        eraseItemsIf(references, [&](const auto& reference) { return reference.local_name() == name; });
}

void ObjectGraph::dropDependants(const std::set<std::string>& brokenTraces)
{
    const auto isGone = [this](int id) { return isDropped(id); };
    const auto isBroken = [&](const std::string& trace) {
        return brokenTraces.contains(trace) ||
               std::ranges::any_of(m_graph.concrete_functions().at(trace).bound_inputs(), isGone);
    };
    for (std::size_t before = SIZE_MAX; before != m_dropped.size();) {
        before = m_dropped.size();
        for (int id = 0; id < size(); ++id) {
            tf::SavedObject& object = (*this)[id];
            const bool lostItsTraces =
                object.has_function()
                    ? eraseItemsIf(object.mutable_function()->mutable_concrete_functions(), isBroken) &&
                          object.function().concrete_functions().empty()
                    : std::ranges::any_of(tracesOf(object), isBroken);
            if (lostItsTraces || (object.has_resource() && isDropped(child(id, "_create_resource"))))
                drop(id);
        }
    }
}

void ObjectGraph::unlinkDropped()
{
    const auto namesDropped = [this](const auto& reference) { return isDropped(reference.node_id()); };
    for (int id = 0; id < size(); ++id) {
        tf::SavedObject& object = (*this)[id];
        // A gap in a list would load as None.
        if (eraseItemsIf(object.mutable_children(), namesDropped) && isPythonSequence(object)) {
            for (int index = 0; auto& item : *object.mutable_children())
                if (parseNumber<int>(item.local_name()))
                    item.set_local_name(cat(index++));
            m_hasMovedState = true;
        }
        eraseItemsIf(object.mutable_dependencies(), namesDropped);
        eraseItemsIf(object.mutable_slot_variables(), [this](const auto& slot) {
            return isDropped(slot.original_variable_node_id()) || isDropped(slot.slot_variable_node_id());
        });
        if (std::ranges::any_of(object.saveable_objects(), [this](const auto& entry) {
                return isDropped(entry.second.save_function()) || isDropped(entry.second.restore_function());
            })) {
            object.clear_saveable_objects();
            m_hasMovedState = m_stored.erase(id) > 0 || m_hasMovedState;
        }
    }
}

std::vector<bool> ObjectGraph::reachable(const std::set<std::string>& gradients, bool onlyByPaths) const
{
    std::vector<int> pending{rootObject};
    const auto addBound = [&](const std::string& trace) {
        if (const auto found = m_graph.concrete_functions().find(trace); found != m_graph.concrete_functions().end())
            pending.insert(pending.end(), found->second.bound_inputs().begin(), found->second.bound_inputs().end());
    };
    std::ranges::for_each(gradients, addBound);
    // State counts by itself: a resource may do its work on loading, and a variable has a place in the checkpoint.
    for (int id = 0; id < size() && !onlyByPaths; ++id)
        if (m_graph.nodes(id).has_resource() || (m_graph.nodes(id).has_variable() && m_stored.contains(id)))
            pending.push_back(id);
    std::vector<bool> reached(size());
    while (!pending.empty()) {
        const int id = pending.back();
        pending.pop_back();
        if (reached[id] || isDropped(id))
            continue;
        reached[id] = true;
        const tf::SavedObject& object = m_graph.nodes(id);
        if (onlyByPaths) {
            for (const auto& reference : object.children())
                pending.push_back(reference.node_id());
            for (const auto& slot : object.slot_variables())
                pending.push_back(slot.slot_variable_node_id());
        } else {
            std::ranges::copy(idsInObject(object), std::back_inserter(pending));
            std::ranges::for_each(tracesOf(object), addBound);
        }
    }
    return reached;
}

std::set<std::string> ObjectGraph::liveTraces() const
{
    std::set<std::string> traces;
    const std::vector<bool> isLive = reachable({}, false);
    for (int id = 0; id < size(); ++id)
        if (isLive[id])
            for (std::string& trace : tracesOf(m_graph.nodes(id)))
                traces.insert(std::move(trace));
    return traces;
}

void ObjectGraph::appendToRootList(const std::string& name, int id)
{
    std::string freeName = name;
    while (child(rootObject, freeName) >= 0 &&
           (*this)[child(rootObject, freeName)].user_object().identifier() != listIdentifier)
        freeName += '_';
    if (child(rootObject, freeName) < 0)
        setChild(rootObject, freeName, addContainer(listIdentifier));
    tf::SavedObject& list = (*this)[child(rootObject, freeName)];
    int index = 0;
    for (const auto& item : list.children())
        index = std::max(index, parseNumber<int>(item.local_name()).value_or(-1) + 1);
    auto& reference = *list.add_children();
    reference.set_local_name(cat(index));
    reference.set_node_id(id);
}

void ObjectGraph::adoptOrphans(const std::vector<bool>& isKept)
{
    const std::vector<bool> hasPath = reachable({}, true);
    for (int id = 0; id < std::ssize(isKept); ++id) {
        if (!isKept[id] || hasPath[id])
            continue;
        const tf::SavedObject& object = (*this)[id];
        if (object.has_variable()) {
            appendToRootList(object.variable().trainable() ? "trainable_variables" : "non_trainable_variables", id);
            appendToRootList("variables", id);
        } else if (object.has_resource() || object.has_asset()) {
            appendToRootList("resources", id);
        }
        m_hasMovedState = m_hasMovedState || m_stored.contains(id);
    }
}

std::vector<int> ObjectGraph::compact(const std::set<std::string>& gradients)
{
    unlinkDropped();
    adoptOrphans(reachable(gradients, false));
    const std::vector<bool> isKept = reachable(gradients, false);
    std::set<std::string> traces = liveTraces();
    traces.insert(gradients.begin(), gradients.end());

    std::vector<int> newIds(size(), -1);
    for (int id = 0, next = 0; id < size(); ++id)
        if (isKept[id])
            newIds[id] = next++;
    tf::SavedObjectGraph old = m_graph;
    StoredObjects stored;
    m_graph.clear_nodes();
    for (int id = 0; id < old.nodes_size(); ++id) {
        if (!isKept[id])
            continue;
        mapObjectIds(*old.mutable_nodes(id), [&](int other) { return newIds[other]; });
        add(std::move(*old.mutable_nodes(id)));
        if (m_stored.contains(id))
            stored[newIds[id]] = std::move(m_stored[id]);
    }
    m_graph.clear_concrete_functions();
    for (auto& [name, function] : *old.mutable_concrete_functions()) {
        if (!traces.contains(name))
            continue;
        for (int& id : *function.mutable_bound_inputs())
            id = newIds[id];
        (*m_graph.mutable_concrete_functions())[name] = std::move(function);
    }
    m_hasMovedState = m_hasMovedState || stored.size() != m_stored.size();
    m_stored = std::move(stored);
    m_dropped.clear();
    return newIds;
}
} // namespace graft
