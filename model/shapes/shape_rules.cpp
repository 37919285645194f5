#include "model/shapes/shape_rules.h"

#include "model/shapes/input_ranks.h"
#include "model/shapes/rules/blocks.h"
#include "model/shapes/rules/convolution.h"
#include "model/shapes/rules/data.h"
#include "model/shapes/rules/elementwise.h"
#include "model/shapes/rules/flow.h"
#include "model/shapes/rules/indexing.h"
#include "model/shapes/rules/joining.h"
#include "model/shapes/rules/layers.h"
#include "model/shapes/rules/matrices.h"
#include "model/shapes/rules/reductions.h"
#include "model/shapes/rules/reshaping.h"
#include "model/shapes/rules/signals.h"
#include "model/shapes/rules/slicing.h"
#include "model/shapes/rules/sources.h"
#include "model/shapes/rules/state.h"

namespace graft {
const RuleTable& shapeRules()
{
    static const RuleTable rules = [] {
        RuleTable table;
        for (const auto addFamily :
             {addSourceRules, addElementwiseRules, addLayerRules, addConvolutionRules, addMatrixRules,
              addReductionRules, addReshapingRules, addBlockRules, addJoiningRules, addSlicingRules, addIndexingRules,
              addStateRules, addFlowRules, addSignalRules, addDataRules})
            addFamily(table);
        addInputRankChecks(table);
        return table;
    }();
    return rules;
}
} // namespace graft
