// Ops that move blocks of space into the batch or the channels, and back.
#include "model/shapes/rule_table.h"

namespace graft {
namespace {
ShapeRule batchBlockRule(bool toBatch)
{
    return [toBatch](Site& site) {
        const bool isGeneral = site.op().type.ends_with("ND");
        const Shape block = isGeneral ? site.asShape(1) : Dims(2, site.intAttr("block_size"));
        const int margins = isGeneral ? 2 : 1;
        if (!block || !site.atLeast(0, block->size() + 1))
            return;
        Dims dims = *site.in(0);
        dims[0] = toBatch ? multiplyDims(dims[0], productOf(*block)) : divideEvenly(dims[0], productOf(*block));
        for (std::size_t axis = 0; axis < block->size(); ++axis) {
            const std::int64_t margin = addDims(site.dimAt(margins, 2 * axis), site.dimAt(margins, 2 * axis + 1));
            std::int64_t& dim = dims[axis + 1];
            if (toBatch)
                dim = divideEvenly(addDims(dim, margin), (*block)[axis]);
            else
                dim = margin < 0 ? unknownDim : multiplyDims(dim, (*block)[axis]) - margin;
        }
        site.set(0, std::move(dims));
    };
}

ShapeRule depthBlockRule(bool toDepth)
{
    return [toDepth](Site& site) {
        const std::string& format = site.op().attr("data_format").s();
        if (format == "NCHW_VECT_C")
            return;
        const std::int64_t block = site.intAttr("block_size");
        Dims dims = site.ranked(0, 4);
        for (int axis = 1; axis < 4; ++axis) {
            const bool isDepth = axis == (format == "NCHW" ? 1 : 3);
            const std::int64_t factor = isDepth ? multiplyDims(block, block) : block;
            dims[axis] = isDepth == toDepth ? multiplyDims(dims[axis], factor) : divideEvenly(dims[axis], factor);
        }
        site.set(0, std::move(dims));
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
