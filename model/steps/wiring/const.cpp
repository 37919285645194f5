#include "model/steps/wiring/const.h"

namespace graft {
StepKind constStep()
{
    const auto run = [](PatchBuilder& patch, const StepInput& input) {
        patch.add(makeConst(input.one("NAME"), input.value(input.one("VALUE"), input.dtype("--dtype"))));
    };
    return {{"const",
             "Adds a Const.",
             "const keep_all 1.0",
             {{"NAME", Arity::One, "Its name."},
              {"VALUE", Arity::One, "false, 0.5, [[1,2],[3,4]] or @file.npy."},
              {"--dtype", Arity::Optional, "Default: bool, int32, float32 or string, by the value.", "T"}}},
            run};
}
} // namespace graft
