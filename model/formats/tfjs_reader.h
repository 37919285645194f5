#pragma once
#include "model/base/progress.h"
#include "model/base/words.h"
#include "model/formats/tfjs_weights.h"
#include "model/graph/model.h"

namespace graft {
/// The name of the JSON file in a TensorFlow.js model's folder.
constexpr const char* tfjsFileName = "model.json";
/// It holds no weights, and takes some twenty times its size to read.
constexpr std::int64_t maxTfjsJsonBytes = std::int64_t{64} << 20;

/// What a TensorFlow.js file says beyond its graph, for saving it again.
struct TfjsOrigin {
    /// Its JSON without the graph and the signature.
    std::string header;
    /// The signature's keys in the file's order, by which programs pass inputs and take outputs.
    Words inputKeys;
    Words outputKeys;
    Model opened;
};

/// Whether the bytes are JSON that has a `modelTopology`.
[[nodiscard]] bool looksLikeTfjs(std::string_view bytes);
/// Reads the weight files that lie with a JSON file. It refuses a path that leaves the folder.
[[nodiscard]] ShardReader shardsBeside(const std::string& jsonPath);
/// The weight files that a JSON file names, with its folder. Empty if it is no TensorFlow.js model.
[[nodiscard]] std::vector<std::string> shardPathsOf(const std::string& jsonPath);

/// A graph model, with its table initialiser as a part of its top level. Throws an Error that gives the cause.
[[nodiscard]] Model readTfjs(std::string_view json, const ShardReader& readShard, const Progress& progress = {});
} // namespace graft
