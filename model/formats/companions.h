#pragma once
#include "model/graph/model.h"
#include "model/platform/held_file.h"

#include <array>
#include <filesystem>

namespace graft {
/// These describe the graph, and so are stale once it is saved anew.
inline constexpr std::array graphFileNames{"saved_model.pb", "saved_model.pbtxt", "saved_model.cpb", "fingerprint.pb"};
/// Where a SavedModel's folder has its checkpoint.
constexpr std::string_view prefixInFolder = "variables/variables";

/// The file's path without its `.meta` or `.meta.gz`.
[[nodiscard]] std::string prefixBesideMetaFile(const std::string& path);

/// What TensorFlow and Keras put into a SavedModel's folder beside those.
inline constexpr std::array companionNames{"assets", "variables", "assets.extra", "debug", "keras_metadata.pb"};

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

/// The relative paths of the assets that any of the model's meta graphs names.
[[nodiscard]] std::set<std::string> assetPathsOf(const Model& model);
/// Those, and the other files that loaders read. Links to them are followed wherever they lead.
[[nodiscard]] std::set<std::string> ownPathsOf(const Model& model);
[[nodiscard]] bool isAtOrBelowAny(std::string_view path, const std::set<std::string>& paths);

/// Whether a copy of a folder is to have this file, which is not one of the model's own. `realPath` is where it is with
/// all links followed. Both are relative to the folder.
[[nodiscard]] bool mayGoAlong(const std::filesystem::path& path, const std::filesystem::path& realPath);

/// Holds the companions and the foreign files that lie with a SavedModel's graph file. Foreign ones are left out
/// where they are so many, or the graph's file is so named, that the folder is evidently not the model's own.
[[nodiscard]] std::shared_ptr<const FolderFiles> holdFolderFiles(const Model& model, const Progress& progress);

/// The relative paths of the companions in a folder, and of the folders that hold them.
[[nodiscard]] std::set<std::string> companionPathsIn(const std::string& folder, const Progress& progress);
} // namespace graft
