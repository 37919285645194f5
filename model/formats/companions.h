#pragma once
#include "model/platform/held_file.h"

#include <array>

namespace graft {
/// These describe the graph, and so are stale once it is saved anew.
inline constexpr std::array graphFileNames{"saved_model.pb", "saved_model.pbtxt", "saved_model.cpb", "fingerprint.pb"};
/// Where a SavedModel's folder has its checkpoint.
constexpr std::string_view prefixInFolder = "variables/variables";

/// The file's path without its `.meta` or `.meta.gz`.
[[nodiscard]] std::string prefixBesideMetaFile(const std::string& path);

/// Where a model reads its values and files from once it has been saved.
enum class AfterSaving { ReadFromThere, ReadAsBefore };

/// What a file in a SavedModel's folder is to the model.
enum class FolderRole {
    /// The graph or its fingerprint, which are stale once the graph is saved anew.
    Graph,
    Checkpoint,
    /// Assets and whatever else TensorFlow and Keras put there.
    Companion,
    /// Somebody else's, such as a README.
    Foreign
};

[[nodiscard]] FolderRole folderRoleOf(std::string_view relativePath);

/// Holds the companions and the foreign files that lie with a SavedModel's graph file. Foreign ones are left out
/// where they are so many, or the graph's file is so named, that the folder is evidently not the model's own.
[[nodiscard]] std::shared_ptr<const FolderFiles> holdFolderFiles(const std::string& graphFile,
                                                                 const Progress& progress);

/// The relative paths of the companions in a folder, and of the folders that hold them.
[[nodiscard]] std::set<std::string> companionPathsIn(const std::string& folder, const Progress& progress);
} // namespace graft
