#include "app/commands/convert.h"

#include "app/commands/running.h"
#include "app/commands/writing.h"
#include "model/base/error.h"
#include "model/base/text.h"
#include "model/edit/run_steps.h"
#include "model/formats/save_plan.h"
#include "model/formats/saved_model_format.h"
#include "model/run/convert.h"
#include "model/shapes/shapes.h"
#include "model/steps/step_table.h"

namespace graft {
namespace {
void printEnds(const Model& model, const std::string& signature, bool keepsNames, Output out)
{
    const Program program(model, signature);
    const Shapes shapes = shapesOf(model);
    const auto print = [&](const char* side, const NamedTensor& end, const Shape& shape) {
        out << side << (end.isKeyed || keepsNames ? end.name : keyForEnd(model.top, end.tensor)) << "  "
            << dtypeName(baseType(model.top.dtype(end.tensor))) << ' ' << shapeText(shape) << '\n';
    };
    for (const Input& input : program.inputs())
        if (input.isKeyed || !input.hasDefault)
            print("input   ", input, input.shape);
    for (const NamedTensor& output : program.outputs())
        print("output  ", output, shapes.of(output.tensor));
}

int runConvert(const Arguments& arguments, Console console)
{
    const std::string file = arguments.one("FILE");
    const std::string out = arguments.one("-o");
    const bool converts = runtimeOfFile(out) != nullptr;
    const CompareOptions verifying = verifyOptions(arguments, true);
    const TaskLimits limits = taskLimits(arguments);
    std::optional<Model> model;
    if (!isKerasFile(file)) {
        model = openFile(arguments, console);
        if (!converts)
            throw UsageError(
                cat(file, " is no Keras file, so OUT must end in .tflite or .onnx (edit writes the other formats)"));
    } else if (!converts && formatFor({}, out).type != &savedModelFormat()) {
        throw UsageError(
            "a Keras file becomes a SavedModel, so OUT must have no extension, or end in .tflite or .onnx");
    }

    Runners runners(pythonOptions(arguments));
    RunTask task(runners, limits);
    if (!model)
        model = loadKerasFile(task, file);
    Words extraction{"extract"};
    for (const std::string& target : arguments.all("--to"))
        extraction.insert(extraction.end(), {"--to", target});
    Model part = *model;
    if (arguments.has("--to"))
        part = withOutcomes(*model, runSteps(allSteps(), *model, {{extraction}}));
    if (converts) {
        writeConvertedFile(task, *model, part, arguments, console);
    } else {
        const SavePlan plan = planSave(part, out, {&savedModelFormat()});
        if (arguments.has("--verify"))
            verifyPlan(task, *model, plan, verifying, console);
        plan.write();
        printOutcome(plan.saving(), console);
    }
    printEnds(part, verifying.signature, runtimeOfFile(out) == &onnxRuntime(), console.out);
    return exitDone;
}
} // namespace

Command convertCommand()
{
    std::vector<Parameter> parameters = withFile(withVerifying(
        {{"-o,--output", Arity::One, "A SavedModel folder, or a name that ends in .tflite or .onnx.", "OUT"},
         {"--to", Arity::Any, "An output. Default: the model's own.", "X"}}));
    parameters[0].help = "A .keras or Keras .h5 file; for .tflite and .onnx, any model.";
    std::erase_if(parameters, [](const Parameter& parameter) { return parameter.name == "--function"; });
    return {{"convert", "Makes ONNX or TensorFlow Lite of any model, or a SavedModel of a Keras file.",
             "convert model.keras -o model", std::move(parameters)},
            runConvert};
}
} // namespace graft
