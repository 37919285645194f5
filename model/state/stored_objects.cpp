#include "model/state/stored_objects.h"

#include "model/base/error.h"
#include "model/proto/messages.h"
#include "model/values/elements.h"

namespace graft {
namespace {
constexpr const char* variableAttribute = "VARIABLE_VALUE";
constexpr const char* tableAttribute = "table";
constexpr std::string_view tableKeysEnding = "-keys";

tf::TrackableObjectGraph parseStoredObjects(const StoredValues& values)
try {
    tf::TrackableObjectGraph graph;
    if (!values.contains(storedObjectsKey))
        return graph;
    const tf::TensorProto tensor = values.read({storedObjectsKey});
    const Elements strings(tensor);
    if (tensor.dtype() != tf::DT_STRING || strings.size() != 1 || !parseBinary(strings.string(0), graph))
        graph.Clear();
    return graph;
} catch (const Error&) {
    return {}; // The fault is reported when a value is needed.
}

/// The stored node of each object that the two graphs share.
std::map<int, int> matchStoredNodes(const tf::SavedObjectGraph& objects, const tf::TrackableObjectGraph& stored)
{
    std::map<int, int> nodes;
    std::vector<int> order;
    const auto match = [&](int object, int node) {
        if (object >= 0 && object < objects.nodes_size() && node >= 0 && node < stored.nodes_size() &&
            nodes.emplace(object, node).second)
            order.push_back(object);
    };
    match(0, 0);
    for (std::size_t next = 0; next < order.size();) {
        const int object = order[next++];
        std::map<std::string_view, int> children;
        for (const auto& child : stored.nodes(nodes[object]).children())
            children.emplace(child.local_name(), child.node_id());
        for (const auto& child : objects.nodes(object).children())
            if (children.contains(child.local_name()))
                match(child.node_id(), children[child.local_name()]);
    }
    // An optimiser's slots are no children, and go by their variable and their name.
    for (const int object : std::vector(order)) {
        std::map<std::pair<int, std::string_view>, int> slots;
        for (const auto& slot : stored.nodes(nodes[object]).slot_variables())
            slots[{slot.original_variable_node_id(), slot.slot_name()}] = slot.slot_variable_node_id();
        for (const auto& slot : objects.nodes(object).slot_variables())
            if (const auto original = nodes.find(slot.original_variable_node_id());
                original != nodes.end() && slots.contains({original->second, slot.slot_name()}))
                match(slot.slot_variable_node_id(), slots[{original->second, slot.slot_name()}]);
    }
    return nodes;
}
} // namespace

StoredObjects readStoredObjects(const tf::SavedObjectGraph& objects, const StoredValues& values)
{
    const tf::TrackableObjectGraph graph = parseStoredObjects(values);
    StoredObjects stored;
    for (const auto& [object, node] : matchStoredNodes(objects, graph))
        if (graph.nodes(node).attributes_size() > 0 || graph.nodes(node).has_registered_saver())
            stored[object] = graph.nodes(node);
    return stored;
}

void writeStoredObjects(const tf::SavedObjectGraph& objects, const StoredObjects& stored, StoredValues& values)
{
    tf::TrackableObjectGraph graph;
    for (int id = 0; id < objects.nodes_size(); ++id) {
        StoredObject& node = *graph.add_nodes();
        if (stored.contains(id))
            node = stored.at(id);
        *node.mutable_children() = objects.nodes(id).children();
        *node.mutable_slot_variables() = objects.nodes(id).slot_variables();
        node.clear_has_checkpoint_values();
    }
    const auto tensor = std::make_shared<tf::TensorProto>();
    tensor->set_dtype(tf::DT_STRING);
    tensor->add_string_val(printBinary(graph));
    values.set(storedObjectsKey, tensor);
}

std::vector<StoredName> namesOfObject(const StoredObject& object)
{
    for (const auto& attribute : object.attributes()) {
        const std::string& key = attribute.checkpoint_key();
        if (attribute.name() == variableAttribute)
            return {{key}};
        if (attribute.name() == tableAttribute)
            return {{key + std::string(tableKeysEnding)}, {key + "-values"}};
    }
    return {};
}

StoredObject objectWithNames(const std::vector<StoredName>& names)
{
    const bool isTable = names.size() == 2;
    const std::string& key = names[0].key;
    StoredObject object;
    auto& attribute = *object.add_attributes();
    attribute.set_name(isTable ? tableAttribute : variableAttribute);
    attribute.set_checkpoint_key(isTable ? key.substr(0, key.size() - tableKeysEnding.size()) : key);
    return object;
}

std::vector<StoredName> namesAtPath(const std::string& path, bool isTable)
{
    StoredObject object;
    auto& attribute = *object.add_attributes();
    attribute.set_name(isTable ? tableAttribute : variableAttribute);
    attribute.set_checkpoint_key(path + "/.ATTRIBUTES/" + attribute.name());
    return namesOfObject(object);
}
} // namespace graft
