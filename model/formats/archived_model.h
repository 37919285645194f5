#pragma once
#include "model/graph/model.h"
#include "model/platform/archive.h"

namespace graft {
/// Lists the members that hold a graph, and takes the one that is wanted, which may also be named by its folder. The
/// default is the SavedModel nearest to the top, and of several there the highest numbered; failing that, a `.meta`
/// file chosen in the same way. Throws an Error that says what the archive holds instead.
[[nodiscard]] Holder findArchivedModel(const Archive& archive, const std::string& path, const std::string& wanted);

/// Gives the model that was parsed from that member its values and its files, which are then never null.
void takeCompanions(Model& model, const Archive& archive, const std::string& graphMember);

/// What to archive beside the graph's file so that an unedited model opens whole: its checkpoint, assets and the
/// like, but nobody else's files.
[[nodiscard]] ArchiveMembers companionMembers(const Model& model);
/// The name that goes with those for the graph's file.
[[nodiscard]] std::string graphMemberFor(const Model& model);
} // namespace graft
