#include "app/commands/writing.h"

#include "app/commands/running.h"
#include "model/base/error.h"
#include "model/platform/files.h"
#include "model/run/convert.h"
#include "model/run/verify.h"

namespace graft {
namespace {
void printOrRefuse(const std::function<SaveVerdict()>& verify, Console console)
try {
    const SaveVerdict verdict = verify();
    printNotes(verdict.notes, console);
    console.err << "graft: verified: " << verdict.summary << '\n';
} catch (const Refusal& refusal) {
    throw Refusal(refusal.within("nothing was saved: "));
}
} // namespace

std::vector<Parameter> withVerifying(std::vector<Parameter> own)
{
    own.insert(own.end(), {{"--int8", Arity::Flag, "For a .tflite file: compute in integers, calibrated on --samples."},
                           {"--verify", Arity::Flag,
                            "Save only if the result gives the same outputs, in TensorFlow and in its consumer."},
                           toleranceParameter()});
    return withFeeds(std::move(own));
}

CompareOptions verifyOptions(const Arguments& arguments, bool runsAnyway)
{
    if (arguments.has("--int8") && !isLitePath(arguments.one("-o")))
        throw UsageError("--int8 is for a .tflite file");
    if (arguments.has("--int8") && !arguments.has("--samples"))
        throw UsageError("--int8 needs real inputs to calibrate on", {"give a folder of them with", {"--samples"}});
    const std::vector<Parameter> ofPython = withPython({});
    for (const Parameter& parameter :
         arguments.has("--verify") ? std::vector<Parameter>() : withFeeds({toleranceParameter()})) {
        // A script may well give the same Python to every call.
        const bool isOfUse = parameter.name == "--python" ||
                             (parameter.name == "--samples" && arguments.has("--int8")) ||
                             (runsAnyway && std::ranges::count(ofPython, parameter.name, &Parameter::name) > 0);
        if (arguments.has(parameter.name) && !isOfUse)
            throw UsageError(parameter.name + " is for --verify");
    }
    CompareOptions options = compareOptions(arguments);
    // In `edit` it says where the steps work.
    options.feeds.function.clear();
    return options;
}

void writeLiteFile(RunTask& task, const Model& original, const Model& model, const Arguments& arguments,
                   Console console)
{
    const CompareOptions options = verifyOptions(arguments, true);
    requireReplaceableFile(arguments.one("-o"));
    Words notes;
    const std::string file =
        convertToLite(task, model, {options.signature, arguments.has("--int8") ? options.feeds.samples : "", &notes});
    printNotes(notes, console);
    if (arguments.has("--verify"))
        printOrRefuse([&] { return verifyLiteFile(task, original, model, file, options); }, console);
    deliverFile(file, arguments.one("-o"));
}

void verifyPlan(RunTask& task, const Model& original, const SavePlan& plan, const CompareOptions& options,
                Console console)
{
    printOrRefuse([&] { return verifySaving(task, original, plan, options); }, console);
}
} // namespace graft
