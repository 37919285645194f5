#include "app/commands/writing.h"

#include "app/commands/running.h"
#include "model/base/error.h"
#include "model/base/text.h"
#include "model/platform/files.h"
#include "model/run/convert.h"
#include "model/run/verify.h"

namespace graft {
namespace {
void printOrRefuse(const std::function<SaveVerdict()>& verify, Console console, bool isResult = false)
try {
    const SaveVerdict verdict = verify();
    printNotes(verdict.notes, console);
    (isResult ? console.out : console.err)
        << (isResult ? "verified: " : "graft: verified: ") << verdict.summary << '\n';
} catch (const Refusal& refusal) {
    throw Refusal(refusal.within("nothing was saved: "));
}
} // namespace

std::vector<Parameter> withVerifying(std::vector<Parameter> own)
{
    own.insert(own.end(),
               {{"--opset", Arity::Optional, "For an .onnx file: from 13 to the default, 17.", "N"},
                {"--int8", Arity::Flag, "For a .tflite or .onnx file: compute in integers, calibrated on --samples."},
                {"--verify", Arity::Flag,
                 "Save only if the result gives the same outputs, in TensorFlow and in its consumer."},
                toleranceParameter()});
    return withFeeds(std::move(own));
}

CompareOptions verifyOptions(const Arguments& arguments, bool runsAnyway)
{
    if (arguments.has("--int8") && !runtimeOfFile(arguments.one("-o")))
        throw UsageError("--int8 is for a .tflite or an .onnx file");
    if (arguments.has("--opset") && runtimeOfFile(arguments.one("-o")) != &onnxRuntime())
        throw UsageError("--opset is for an .onnx file");
    if (arguments.has("--int8") && !arguments.has("--samples"))
        throw UsageError("--int8 needs real inputs to calibrate on", {"give a folder of them with", {"--samples"}});
    const std::vector<Parameter> ofPython = withPython({});
    for (const Parameter& parameter :
         arguments.has("--verify") ? std::vector<Parameter>() : withFeeds({toleranceParameter()})) {
        // A script may well give the same Python to every call.
        const bool isOfUse = parameter.name == "--python" ||
                             (parameter.name == "--signature" && runtimeOfFile(arguments.one("-o"))) ||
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

void writeConvertedFile(RunTask& task, const Model& original, const Model& model, const Arguments& arguments,
                        Console console)
{
    const CompareOptions options = verifyOptions(arguments, true);
    requireReplaceableFile(arguments.one("-o"));
    Words notes;
    const std::optional<int> opset =
        arguments.has("--opset") ? std::optional(parseNumber<int>(arguments.one("--opset")).value_or(0)) : std::nullopt;
    const std::string file =
        convertFor(*runtimeOfFile(arguments.one("-o")), task, model,
                   {options.signature, arguments.has("--int8") ? options.feeds.samples : "", &notes, opset});
    printNotes(notes, console);
    if (arguments.has("--verify"))
        printOrRefuse([&] { return verifyConvertedFile(task, original, model, file, options); }, console, true);
    deliverFile(file, arguments.one("-o"));
}

void verifyPlan(RunTask& task, const Model& original, const SavePlan& plan, const CompareOptions& options,
                Console console)
{
    printOrRefuse([&] { return verifySaving(task, original, plan, options); }, console);
}
} // namespace graft
