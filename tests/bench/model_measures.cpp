#include "model/base/error.h"
#include "model/base/text.h"
#include "model/check/check.h"
#include "model/edit/run_steps.h"
#include "model/formats/format_table.h"
#include "model/formats/load.h"
#include "model/graph/ends.h"
#include "model/graph/names.h"
#include "model/pattern/find.h"
#include "model/pattern/forms.h"
#include "model/shapes/shapes.h"
#include "model/steps/step_table.h"
#include "tests/bench/measures.h"

#include <QDir>
#include <QProcess>

namespace graft::bench {
double bareParseMilliseconds(const Model& model)
{
    const FileFormat format = model.origin.format;
    std::vector<double> times(5);
    for (double& time : times) {
        QProcess parse;
        parse.start(QFileInfo(QFile::symLinkTarget("/proc/self/exe")).dir().filePath("graft-parse"),
                    {toQt(model.origin.path), toQt(format.type->key),
                     format.encoding == Encoding::Text ? "text" : "binary", format.gzipped ? "gzipped" : "plain"});
        if (!parse.waitForFinished(-1) || parse.exitCode() != 0)
            throw std::runtime_error("libprotobuf alone cannot parse the file");
        time = parse.readAll().trimmed().toDouble();
    }
    return percentile(times, 0.5);
}

void measureFlatDot(const Graph& graph, int seconds)
{
    std::string text = "digraph { node [shape=box]\n";
    for (const OpId op : graph.ops())
        text +=
            cat(op, ";\n", join(graph.op(op).inputs, "", [op](Tensor input) { return cat(input.op, "->", op, '\n'); }));
    QProcess dot;
    dot.setStandardOutputFile(QProcess::nullDevice());
    bool hasEnded = false;
    const double time = millisecondsFor([&] {
        dot.start("dot", {"-Tplain"});
        dot.write(QByteArray::fromStdString(text + '}'));
        dot.closeWriteChannel();
        hasEnded = dot.waitForFinished(1000 * seconds);
    });
    const bool hasWorked = hasEnded && dot.exitStatus() == QProcess::NormalExit && dot.exitCode() == 0;
    report(hasWorked ? "flat dot" : hasEnded ? "flat dot, failed after" : "flat dot, stopped after", time);
    dot.kill();
    dot.waitForFinished();
}

void measureSteps(const Model& model)
{
    report("shapes", medianMilliseconds(3, [&] { std::ignore = shapesOf(model); }));
    report("check", medianMilliseconds(3, [&] { std::ignore = checkModel(model); }));
    for (const char* pattern : {"Mul(x, Sigmoid(x))", "swish(x)", "gelu(x)", "layer_norm(x)"})
        report(cat("find ", pattern),
               medianMilliseconds(3, [&] { std::ignore = findMatches(model, readPattern(pattern)); }));
    const Graph& graph = model.top;
    const Ends ends = endsOf(model);
    if (ends.inputs.empty() || ends.outputs.empty())
        return;
    const std::string op = opName(graph, middleOp(graph));
    const std::vector<Tensor>& inputs = graph.op(middleOp(graph)).inputs;
    const std::string source = inputs.empty() ? op : tensorName(graph, inputs[0]);
    const std::string input = opName(graph, ends.inputs[0].tensor.op);
    const std::string output = tensorName(graph, ends.outputs[0].tensor);
    const std::string scope = op.find('/') == std::string::npos ? op : op.substr(0, op.find('/') + 1);
    // Operands that not every model has.
    const Model prepared = withOutcomes(model, runSteps(allSteps(), model,
                                                        {{{"const", "bench_constant", "1"}},
                                                         {{"add-control", op, "bench_constant"}},
                                                         {{"add", "bench_twin", "Identity", "--input", source}},
                                                         {{"set-attr", op, "_old_note=1"}}},
                                                        {.force = true}));
    for (const Words& words :
         std::vector<Words>{{"cut", op},
                            {"reroute", cat(op, '=', source)},
                            {"replace", cat(op, '=', source), "--target", output, "--if-connected"},
                            {"rewrite", "swish(x)", "Relu(x)", "--if-found"},
                            {"swap", op, "bench_twin"},
                            {"extract", "--to", output},
                            {"pin", input, "0"},
                            {"bypass", op},
                            {"delete", op, "--with-readers"},
                            {"rename", scope, "renamed_" + scope},
                            {"duplicate", scope},
                            {"add", "added", "Identity", "--input", op},
                            {"const", "added", "1"},
                            {"set-input", op, "0", source},
                            {"add-control", op, input},
                            {"remove-control", op, "bench_constant"},
                            {"name-output", op, "added"},
                            {"set-attr", op, "_note=1"},
                            {"unset-attr", op, "_old_note"},
                            {"set-value", "bench_constant", "2"},
                            {"set-device", "/cpu:0", scope},
                            {"set-shape", input, "unknown"},
                            {"clear-devices"},
                            {"add-defaults"},
                            {"strip-defaults"},
                            {"paste", ":/samples/convnet.pb"},
                            {"import", ":/samples/convnet.pb", "--scope", "sample"},
                            {"import", model.origin.path, "--scope", "itself"}}) {
        const std::string label = cat("step ", words[0], words[0] == "import" ? " of " + words.back() : "");
        // As in the window, the outcome outlives the step.
        std::vector<std::vector<StepOutcome>> outcomes;
        bool isRefused = false;
        const double time = medianMilliseconds(5, [&] {
            try {
                outcomes.push_back(runSteps(allSteps(), prepared, {{words}}));
            } catch (const Error&) {
                isRefused = true;
            }
        });
        report(isRefused ? label + " (refused)" : label, time);
    }
    std::vector<Model> copies;
    report("  of which opening the file",
           medianMilliseconds(5, [&] { copies.push_back(loadModel(model.origin.path)); }));
}
} // namespace graft::bench
