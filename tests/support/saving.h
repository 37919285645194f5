#pragma once
#include "model/formats/graph_def_format.h"
#include "model/formats/meta_graph_format.h"
#include "model/formats/save_plan.h"
#include "model/formats/saved_model_format.h"
#include "model/formats/tfjs_format.h"

#include <QString>

namespace graft::test {
/// Plans and writes, with no consent to any objection.
void saveModel(const Model& model, const std::string& path, FileFormat format, const Progress& progress = {});

/// As the command line words them, one a line.
[[nodiscard]] QString textOf(const Diagnostics& diagnostics);
} // namespace graft::test
