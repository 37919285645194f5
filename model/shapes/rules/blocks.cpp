#include "model/shapes/rules/blocks.h"

// Ops that move blocks of space into the batch or the channels, and back.

namespace graft {
namespace {
ShapeRule batchBlockRule(bool toBatch)
{
    return [toBatch](ShapeContext& context) {
        const bool isGeneral = context.op().type.ends_with("ND");
        const int margins = isGeneral ? 2 : 1;
        if (isGeneral)
            context.requireValuesFrom(1, 1);
        const Shape block = isGeneral ? context.asShape(1) : Dims(2, context.intAttr("block_size"));
        context.shaped(margins, Dims{block ? std::ssize(*block) : unknownDim, 2});
        context.requireValuesFrom(margins, 0);
        if (!block || !context.atLeast(0, block->size() + 1))
            return;
        Dims dims = *context.in(0);
        dims[0] = toBatch ? multiplyDims(dims[0], productOf(*block)) : divideEvenly(dims[0], productOf(*block));
        for (std::size_t axis = 0; axis < block->size(); ++axis) {
            const std::int64_t margin = addDims(context.dimAt(margins, 2 * axis), context.dimAt(margins, 2 * axis + 1));
            std::int64_t& dim = dims[axis + 1];
            dim = toBatch ? divideEvenly(addDims(dim, margin), (*block)[axis])
                          : subtractDims(multiplyDims(dim, (*block)[axis]), margin);
        }
        context.set(0, std::move(dims));
    };
}

ShapeRule depthBlockRule(bool toDepth)
{
    return [toDepth](ShapeContext& context) {
        const std::string& format = context.op().attr("data_format").s();
        if (format == "NCHW_VECT_C") {
            context.ranked(0, 5);
            return;
        }
        const std::int64_t block = context.intAttr("block_size");
        Dims dims = context.ranked(0, 4);
        for (int axis = 1; axis < 4; ++axis) {
            const bool isDepth = axis == (format == "NCHW" ? 1 : 3);
            const std::int64_t factor = isDepth ? multiplyDims(block, block) : block;
            dims[axis] = isDepth == toDepth ? multiplyDims(dims[axis], factor) : divideEvenly(dims[axis], factor);
        }
        context.set(0, std::move(dims));
    };
}
} // namespace

void addBlockRules(RuleTable& table)
{
    table.add("SpaceToBatch SpaceToBatchND", batchBlockRule(true));
    table.add("BatchToSpace BatchToSpaceND", batchBlockRule(false));
    table.add("SpaceToDepth", depthBlockRule(true));
    table.add("DepthToSpace", depthBlockRule(false));
}
} // namespace graft
