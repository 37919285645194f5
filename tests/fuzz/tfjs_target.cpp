#include "model/formats/load.h"
#include "model/formats/save_plan.h"
#include "model/formats/tfjs_reader.h"
#include "model/steps/check_for.h"
#include "tests/fuzz/target.h"
#include "tests/support/saving.h"
#include "tests/support/tfjs_sample.h"

namespace graft::fuzz {
namespace {
/// The input is the JSON, and after a zero byte what every weight file holds.
void openTfjs(const std::string& input)
{
    const std::size_t end = std::min(input.find('\0'), input.size());
    const Model model = readTfjs(input.substr(0, end),
                                 [&](const std::string&) { return input.substr(std::min(end + 1, input.size())); });
    for (const char* target : {"tfjs", "opencv"})
        succeeds([&] { return checkFor(model, targetNamed(target)); });
    test::saveModel(model, scratchPath("plain.pb"), {&graphDefFormat()});
    planSave(model, scratchPath("model.json"), {&tfjsFormat()}).write(Consent::Forced);
    std::ignore = loadModel(scratchPath("model.json"));
}

Inputs tfjsSeeds()
{
    return {test::tfjsSampleJson() + '\0' + test::tfjsSampleWeights()};
}
} // namespace

Target tfjsTarget()
{
    return {"tfjs", openTfjs, tfjsSeeds};
}
} // namespace graft::fuzz
