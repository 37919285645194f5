#include "model/formats/tfjs_format.h"

#include "model/base/text.h"
#include "model/formats/tfjs_reader.h"
#include "model/formats/tfjs_writer.h"
#include "model/targets/find_obstacles.h"

namespace graft {
namespace {
/// Those that the file already had are no reason to refuse an edit of it.
std::vector<Obstacle> newObstacles(const Model& model, const Progress& progress)
{
    const Target& target = targetNamed("tfjs");
    std::vector<Obstacle> obstacles = findObstacles(model, target, progress);
    if (obstacles.empty() || !model.origin.tfjs)
        return obstacles;
    std::set<std::tuple<std::string, OpId, std::string>> known;
    for (const Obstacle& old : findObstacles(model.origin.tfjs->opened, target, progress))
        known.emplace(old.function, old.op, old.reason);
    std::erase_if(obstacles,
                  [&](const Obstacle& each) { return known.contains({each.function, each.op, each.reason}); });
    return obstacles;
}

class TfjsFormat : public Format {
public:
    TfjsFormat()
        : Format({.key = "tfjs",
                  .name = "TensorFlow.js model",
                  .suffixes = {"json"},
                  .namesInFolder = {tfjsFileName},
                  .capabilities = {.holdsFusedOps = true}})
    {
    }

    [[nodiscard]] bool recognises(std::string_view bytes) const override { return looksLikeTfjs(bytes); }

    [[nodiscard]] Model read(const FileContent& file, const LoadOptions& /*options*/,
                             const Progress& progress) const override
    {
        return readTfjs(file.bytes, shardsBeside(file.path), progress);
    }

    [[nodiscard]] Words companionFilesOf(const std::string& graphFile) const override
    {
        return shardPathsOf(graphFile);
    }

    void plan(Saving& saving, const Progress& progress) const override
    {
        std::ranges::copy(lostInTfjs(saving.model), std::back_inserter(saving.leftBehind));
        const std::vector<Obstacle> obstacles = newObstacles(saving.model, progress);
        if (obstacles.empty())
            return;
        const Obstacle& first = obstacles[0];
        const bool canBeCured =
            std::ranges::all_of(obstacles, [](const Obstacle& each) { return each.cure.has_value(); });
        saving.objections.push_back(
            {.cause = "TensorFlow.js would refuse it or get it wrong",
             .remedy = canBeCured ? Remedy{"mend that with", {"adapt", "tfjs"}, Remedy::Kind::Step}
                                  : Remedy{"adapt it and replace what is still in the way, or save it anyway with",
                                           {"--force"}},
             .code = "unfit-for-target",
             .details = {{.cause = first.reason, .ops = {saving.model.graph(first.function).op(first.op).name}}}});
        if (obstacles.size() > 1)
            saving.objections.back().details.push_back({"and " + counted(std::ssize(obstacles) - 1, "more op")});
    }

    void write(const Saving& saving, AfterSaving /*after*/, const Progress& progress) const override
    {
        writeTfjs(saving.model, saving.path, progress);
    }
};
} // namespace

const Format& tfjsFormat()
{
    static const TfjsFormat format;
    return format;
}
} // namespace graft
