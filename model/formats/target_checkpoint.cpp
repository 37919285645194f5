#include "model/formats/target_checkpoint.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/checkpoint/stored_values.h"
#include "model/state/stored_objects.h"

namespace graft {
bool holdsOtherCheckpoint(const Model& model, const std::string& prefix)
{
    const std::vector<std::string> suffixes = checkpointSuffixesAt(prefix);
    if (suffixes.empty() || !model.values)
        return !suffixes.empty();
    try {
        return !model.values->isOwnIndex(HeldFile::open(prefix + ".index")->bytes());
    } catch (const FileError&) {
        const CheckpointFiles* opened = model.values->openedFiles();
        return !opened || std::ranges::any_of(suffixes, [&](const std::string& suffix) {
            return !opened->bySuffix.contains(suffix) || !opened->bySuffix.at(suffix)->isAt(prefix + suffix);
        });
    }
}

bool holdsAnyValue(const StoredValues* values)
{
    return values && std::ranges::any_of(values->sources(), [](const auto& entry) {
               return entry.first != storedObjectsKey && entry.second.bundle->faultOf(entry.second.key).empty();
           });
}

void planCheckpoint(Saving& saving, const std::string& prefix)
{
    const Model& model = saving.model;
    if (model.values && !model.values->fault().empty())
        saving.warnings.push_back({"The checkpoint was incomplete when it was opened: " + model.values->fault()});
    if (prefix.empty() || holdsAnyValue(model.values.get()) || !holdsOtherCheckpoint(model, prefix) ||
        std::ranges::none_of(model.top.nodes(), [&](OpId id) { return isVariable(model.top.op(id)); }))
        return;
    if (const auto there = StoredValues::open(prefix); there && (there->isUnreadable() || holdsAnyValue(there.get())))
        saving.objections.push_back(
            {cat("this graph's variables have no values, and saving it would delete those of ", saving.path),
             Remedy{"open that model and edit it, or delete them with", {"--force"}}, "deletes-values"});
}
} // namespace graft
