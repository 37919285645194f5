#pragma once
#include "model/graph/model.h"
#include "ui/document/file_stamp.h"

#include <QJsonObject>

namespace graft {
/// A model's file at some moment, as a journal notes it.
struct FileState {
    std::string path;
    FileFormat format;
    FileStamp stamp;
    /// False in journals of the first release, which noted nothing about checkpoints.
    bool knowsCompanions = true;

    /// Whether the graph and its companion files are still as they were.
    [[nodiscard]] bool isUnchanged() const;
    /// The same for the companion files alone. If they were not noted: whether none is newer than the graph was.
    [[nodiscard]] bool hasSameCompanions() const;
};

[[nodiscard]] QJsonObject fileStateJson(const FileState& state);
[[nodiscard]] FileState fileStateFrom(const QJsonObject& object);
} // namespace graft
