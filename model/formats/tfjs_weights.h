#pragma once
#include "model/values/shape.h"

#include <QJsonArray>
#include <QJsonObject>

#include <functional>
#include <map>

namespace graft {
/// Gives the bytes of a weight file, by its path in the manifest. Throws an Error that names it.
using ShardReader = std::function<std::string(const std::string& path)>;

/// Every weight of a TensorFlow.js manifest by its name, in the manifest's dtype and no longer quantised. Throws an
/// Error for a malformed entry, a file that is too short, or more than 2 GiB.
[[nodiscard]] std::map<std::string, tf::TensorProto> readTfjsWeights(const QJsonArray& manifest,
                                                                     const ShardReader& readShard);

/// TensorFlow.js stores all integers as int32 and all reals as float32. This gives such a value back its own dtype.
[[nodiscard]] tf::TensorProto withNodeDtype(tf::TensorProto weight, DType type);

/// Appends the value to `bytes`, and returns its entry for the manifest. It is stored with the given quantisation if
/// that loses nothing. Throws an Error for a dtype that TensorFlow.js lacks.
[[nodiscard]] QJsonObject writeTfjsWeight(const std::string& name, const tf::TensorProto& value,
                                          const QJsonObject& quantisation, std::string& bytes);
} // namespace graft
