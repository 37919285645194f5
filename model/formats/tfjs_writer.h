#pragma once
#include "model/base/progress.h"
#include "model/graph/model.h"

namespace graft {
/// Writes a TensorFlow.js graph model: to a JSON file with its weight files beside it, or with any other name to
/// `model.json` in that folder. On any failure, what was there stays as it was. Throws an Error.
void writeTfjs(const Model& model, const std::string& path, const Progress& progress = {});

/// What a TensorFlow.js file cannot hold of the model's constants and signatures.
[[nodiscard]] std::vector<std::string> lostInTfjs(const Model& model);
} // namespace graft
