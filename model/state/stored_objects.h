#pragma once
#include "model/checkpoint/stored_values.h"
#include "model/proto/containers.pb.h"
#include "model/proto/schema.h"

namespace graft {
/// The key under which a TensorFlow 2 checkpoint says which object has which other keys.
constexpr const char* storedObjectsKey = "_CHECKPOINTABLE_OBJECT_GRAPH";

/// What a checkpoint holds of one object. Only its attributes and its saver count, and not its children.
using StoredObject = tf::TrackableObjectGraph::TrackableObject;
/// By the id of an object in a SavedModel's object graph. Objects that store nothing have no entry.
using StoredObjects = std::map<int, StoredObject>;

/// Matches the two graphs by the names of children, as loaders do. Empty if the checkpoint has no readable one.
[[nodiscard]] StoredObjects readStoredObjects(const tf::SavedObjectGraph& objects, const StoredValues& values);
void writeStoredObjects(const tf::SavedObjectGraph& objects, const StoredObjects& stored, StoredValues& values);

/// A variable's key, or a table's keys for its keys and its values. Empty for any other object.
[[nodiscard]] std::vector<StoredName> namesOfObject(const StoredObject& object);
/// The reverse, for a new object.
[[nodiscard]] StoredObject objectWithNames(const std::vector<StoredName>& names);
/// Keys for a new variable or table, in the form that `tf.saved_model.load` needs.
[[nodiscard]] std::vector<StoredName> namesAtPath(const std::string& path, bool isTable);
} // namespace graft
