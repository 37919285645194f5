#include "model/steps/step_table.h"

#include "model/steps/attrs/portability.h"
#include "model/steps/attrs/set_attr.h"
#include "model/steps/attrs/set_shape.h"
#include "model/steps/branches/for_inference.h"
#include "model/steps/branches/pin.h"
#include "model/steps/calls/inline.h"
#include "model/steps/calls/through_calls.h"
#include "model/steps/expressions/decode_images.h"
#include "model/steps/expressions/insert.h"
#include "model/steps/expressions/rewrite.h"
#include "model/steps/expressions/set_type.h"
#include "model/steps/simplify/compress.h"
#include "model/steps/simplify/simplify.h"
#include "model/steps/state/expose_state.h"
#include "model/steps/state/freeze.h"
#include "model/steps/state/serve_method.h"
#include "model/steps/state/set_classes.h"
#include "model/steps/state/set_value.h"
#include "model/steps/state/signature_steps.h"
#include "model/steps/targets/adapt.h"
#include "model/steps/targets/channels_first.h"
#include "model/steps/targets/set_batch.h"
#include "model/steps/wiring/add.h"
#include "model/steps/wiring/bypass.h"
#include "model/steps/wiring/const.h"
#include "model/steps/wiring/cut.h"
#include "model/steps/wiring/delete.h"
#include "model/steps/wiring/discard.h"
#include "model/steps/wiring/edges.h"
#include "model/steps/wiring/extract.h"
#include "model/steps/wiring/import.h"
#include "model/steps/wiring/rename.h"
#include "model/steps/wiring/replace.h"
#include "model/steps/wiring/reroute.h"

namespace graft {
const StepTable& allSteps()
{
    static const StepTable table = [] {
        std::vector<StepKind> all{
            rerouteStep(),       replaceStep(),      cutStep(),         extractStep(),     pinStep(),
            bypassStep(),        deleteStep(),       renameStep(),      constStep(),       setShapeStep(),
            inlineStep(),        freezeStep(),       setValueStep(),    simplifyStep(),    compressStep(),
            rewriteStep(),       insertStep(),       setTypeStep(),     adaptStep(),       setBatchStep(),
            channelsFirstStep(), forInferenceStep(), exposeStateStep(), serveMethodStep(), discardStep(),
            setClassesStep(),    decodeImagesStep(),
        };
        for (const auto family : {addingSteps, wiringSteps, attrSteps, joiningSteps, portabilitySteps, signatureSteps})
            std::ranges::move(family(), std::back_inserter(all));
        return StepTable(std::move(all), findPlaceThroughCalls);
    }();
    return table;
}

} // namespace graft
