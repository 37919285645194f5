#include "app/commands/convert.h"

#include "app/commands/running.h"
#include "model/base/error.h"
#include "model/base/text.h"
#include "model/formats/save_plan.h"
#include "model/formats/saved_model_format.h"
#include "model/run/convert.h"

namespace graft {
namespace {
int runConvert(const Arguments& arguments, Console console)
{
    const std::string file = arguments.one("FILE");
    const std::string out = arguments.one("-o");
    const bool toLite = isLitePath(out);
    const TaskLimits limits = taskLimits(arguments);
    std::optional<Model> model;
    if (!isKerasFile(file)) {
        model = openFile(arguments, console);
        if (!toLite)
            throw UsageError(
                cat(file, " is no Keras file, so OUT must end in .tflite (edit writes the other formats)"));
    } else if (!toLite && formatFor({}, out).type != &savedModelFormat()) {
        throw UsageError("a Keras file becomes a SavedModel, so OUT must have no extension, or end in .tflite");
    }

    Python python(pythonOptions(arguments));
    PythonTask task(python, limits);
    if (!model)
        model = loadKerasFile(task, file);
    if (toLite) {
        convertToLite(task, *model, arguments.one("--signature"), out);
    } else {
        const SavePlan plan = planSave(*model, out, {&savedModelFormat()});
        plan.write();
        printOutcome(plan.saving(), console);
    }
    return exitDone;
}
} // namespace

Command convertCommand()
{
    std::vector<Parameter> parameters = withFile(
        withPython({{"-o,--output", Arity::One, "A SavedModel folder, or a name that ends in .tflite.", "OUT"}}));
    parameters[0].help = "A .keras or Keras .h5 file; for .tflite, any model.";
    std::erase_if(parameters, [](const Parameter& parameter) { return parameter.name == "--function"; });
    return {{"convert", "Has your TensorFlow make a SavedModel of a Keras file, or TensorFlow Lite of any model.",
             "convert model.keras -o model", std::move(parameters)},
            runConvert};
}
} // namespace graft
