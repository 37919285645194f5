#include "model/steps/targets/set_batch.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/shapes/call_inference.h"
#include "model/steps/targets/batch_writer.h"

namespace graft {
namespace {
std::int64_t batchSizeFrom(const std::string& text)
{
    const std::optional<std::int32_t> size = parseNumber<std::int32_t>(text);
    if (text != "?" && text != "None" && size.value_or(0) < 1 && size != unknownDim)
        throw UsageError(cat("the batch size is a number from 1, or ?, and not ", text));
    return size.value_or(unknownDim);
}

/// Returns how many inputs have a first size.
int resizeInputs(PatchBuilder& patch, std::int64_t size)
{
    int count = 0;
    for (const OpId id : patch.graph().nodes()) {
        const Op& op = patch.graph().op(id);
        Shape shape = isPlaceholder(op) ? shapeFromProto(op.attr("shape").shape()) : Shape();
        if (!shape || shape->empty() || holdsSizes(patch.graph(), id))
            continue;
        ++count;
        if (std::exchange(shape->front(), size) != size)
            patch.edit(id).attrs.set("shape", shapeAttr(shape));
    }
    patch.commit();
    return count;
}

/// What ops record of their shapes holds the old size, so it is not believed.
std::shared_ptr<const Shapes> freshShapesOf(const PatchBuilder& patch)
{
    CallInference calls(patch.model(), patch.progress(), false);
    return inferGraph(patch.model().top, {.trustsRecords = false}, calls).shapes;
}

/// Mends a probe until no more holders show. Throws a Refusal if it then has a conflict that the model lacks.
std::vector<BatchHolder> holdersIn(const PatchBuilder& patch)
{
    const std::shared_ptr<const Shapes> shapes = freshShapesOf(patch);
    PatchBuilder probe = patch;
    resizeInputs(probe, probeBatch);
    std::vector<BatchHolder> all;
    std::set<std::tuple<std::string, OpId, int>> known;
    while (true) {
        const std::shared_ptr<const Shapes> probed = freshShapesOf(probe);
        std::vector<BatchHolder> holders = findBatchHolders(patch.model(), *shapes, *probed, all);
        std::erase_if(holders, [&](const BatchHolder& holder) {
            return !known.emplace(holder.function, holder.op, holder.slot).second;
        });
        writeBatchSize(probe, holders, probeBatch);
        all.insert(all.end(), holders.begin(), holders.end());
        if (!holders.empty())
            continue;
        for (const auto& [id, conflict] : probed->conflicts())
            if (!shapes->conflicts().contains(id))
                throw Refusal(cat("the model works only at its present batch size. With ", probeBatch, " examples, ",
                                  conflict.message));
        return all;
    }
}

void setBatch(PatchBuilder& patch, const StepInput& input)
{
    const std::int64_t size = batchSizeFrom(input.one("SIZE"));
    PatchBuilder resized = patch;
    const int inputs = resizeInputs(resized, size);
    if (inputs == 0)
        throw Refusal("no input has a batch axis (give one a shape with set-shape first)");
    const std::vector<BatchHolder> holders = resized.edits().empty() ? std::vector<BatchHolder>() : holdersIn(patch);
    resizeInputs(patch, size);
    writeBatchSize(patch, holders, size);
    patch.sumUp(cat(size == unknownDim ? "opened the batch size" : cat("set the batch size to ", size), " in ",
                    counted(inputs, "placeholder"),
                    holders.empty() ? "" : " and " + counted(std::ssize(holders), "constant")));
}
} // namespace

StepKind setBatchStep()
{
    return {{"set-batch",
             "Sets the first size of every input, and of the constants that hold it.",
             "set-batch 1",
             {{"SIZE", Arity::One, "A number, or ? for any."}}},
            setBatch,
            WorksIn::TopLevel};
}
} // namespace graft
