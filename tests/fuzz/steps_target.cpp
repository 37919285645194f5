// An input is lines of steps, then a model. The steps run forced, so that they also meet each other's wreckage.
#include "model/base/text.h"
#include "model/check/check.h"
#include "model/edit/run_steps.h"
#include "model/formats/load.h"
#include "model/proto/containers.pb.h"
#include "model/steps/step_table.h"
#include "tests/fuzz/mutation.h"
#include "tests/fuzz/samples.h"
#include "tests/support/containers.h"
#include "tests/support/graphs.h"
#include "tests/support/saving.h"

namespace graft::fuzz {
namespace {
constexpr std::array sampleSteps{
    "reroute a=x --only y",
    "replace x=a --target y --scope s --from-scope net",
    "swap x a",
    "set-input y 1 x",
    "add-control y p",
    "remove-control a p",
    "cut a --name n --dtype float32 --shape [?,2]",
    "extract --to y --stop a",
    "pin p true",
    "pin x [[1,2],[3,4.5e3]]",
    "bypass a --type Identity",
    "delete a --cut",
    "delete net/ --with-readers",
    "add n AddN --input x --input ^p --attr _l:list(shape)=[[1],unknown] --device /cpu:0",
    R"(add n Mine --custom --attr f:func=f{T=int32} --attr t:tensor=[1,2] --attr 'l=["a","\x00"]')",
    "const n [1+2j,nan] --dtype complex64",
    "const n [0.1,-inf] --dtype bfloat16",
    "name-output a:0 n",
    "duplicate a y --scope s",
    "paste file",
    "import file --scope s --map x=a",
    "rename a b/c",
    "rename net/ /",
    "set-attr a T=int32 --function f",
    "unset-attr y T N",
    "set-value net/w 255 --dtype uint8",
    "set-shape x [None,3]",
    "set-device /job:a/device:GPU:1 a",
    "clear-devices",
    "add-defaults",
    "strip-defaults",
    "inline",
    "freeze",
    "set-signature k --input i=x --input j=p --output o=y",
    "remove-signature serving_default",
    "add-output a k",
    "rename-key i k",
    "append file",
    "pin p true --fold",
    "simplify",
    "simplify --to y --skip inline",
    "compress uint8",
    "set-batch 3",
    "set-batch ?",
    "adapt opencv --to y",
    "adapt tflite",
    "adapt tensorflow-1.14",
    "rewrite Identity|Neg(x) Mul(gelu(x),[1,2]) --within a",
    "insert x Cast(x,DstT=float32) --dtype int32 --shape [2]",
    "add-output a k --as Split(0,x,num_split=2):1",
    "add n Mul --input x --input 0.5",
    "set-type a Abs",
    "bypass --block net/",
    R"(insert x '-(x-1e-3)**2/load("file")+tensor("a")')",
    "set-outputs a y",
    "set-value net/w [1,2,3] --resize",
    "serve-method __call__ --trace 1",
    "expose-state",
    "channels-first x",
    "for-inference",
    "discard net/ a",
    "set-classes y --keep 0,1-2",
    "decode-images x",
    "move-output y a",
    "remove-output y",
};

/// Whatever word a step takes for a path, it finds these bytes there, and never a file of this computer.
Step stepWithFiles(const std::string& line, const std::string& bytes)
{
    Step step{splitWords(line), scratchPath("nowhere")};
    const auto content = std::make_shared<const std::string>(bytes);
    for (const std::string& word : step.words)
        for (std::size_t start = 0; start <= word.size(); ++start)
            if (start == 0 || word[start - 1] == '@' || word[start - 1] == '=')
                step.files[word.substr(start)] = content;
    return step;
}

void runAndUndoSteps(const std::string& input)
{
    [[maybe_unused]] static const bool hasCheckpoint =
        (test::writeCheckpoint(scratchPath("m"), {{"b", {1, 2}}, {"w", {3, 4}}}), true);
    const Inputs parts = partsOf(input);
    Model model = parseModel(parts.back(), scratchPath("m.meta"));
    if (hasVeryWideOp(model))
        return;
    holdCompanions(model);
    const Model original = model;
    std::vector<Patch> patches;
    Inputs lines = split(parts[0], '\n');
    // Each step may double the graph.
    lines.resize(std::min<std::size_t>(lines.size(), 4));
    for (const std::string& line : lines)
        succeeds([&] {
            const Step step = stepWithFiles(line, parts.back());
            // This one path is not read through the step.
            if (step.text().find("--checkpoint") != std::string::npos)
                return;
            expect(splitWords(step.text()) == step.words, "a step's text gives its words back");
            patches.push_back(runSteps(allSteps(), model, {step}, {.force = true}).at(0).patch);
            applyPatch(model, patches.back(), Direction::Forward);
        });
    if (patches.empty())
        return;
    succeeds([&] { return checkModel(model); });
    tf::MetaGraphDef reread;
    expect(parseBinary(printBinary(*metaGraphOf(model)), reread), "what is saved can be read");
    for (; !patches.empty(); patches.pop_back())
        applyPatch(model, patches.back(), Direction::Backward);
    expect(model == original && test::bytesOf(model) == test::bytesOf(original), "undoing gives the original back");
}

Inputs stepSeeds()
{
    for (const StepKind& kind : allSteps().kinds())
        expect(
            std::ranges::any_of(sampleSteps, [&](const char* line) { return splitWords(line)[0] == kind.syntax.name; }),
            "every kind of step has a sample");
    Inputs seeds;
    for (const std::string& sample : sampleMetaGraphs())
        for (const char* line : sampleSteps)
            seeds.push_back(cat(line, partSeparator, sample));
    return seeds;
}

std::string mutatedSteps(const std::string& input, Random& random)
{
    Inputs parts = partsOf(input);
    Inputs words = split(parts[0], ' ');
    tf::MetaGraphDef meta;
    const auto choice = random() % 6;
    if (choice == 0) {
        parts[0] = cat(pick(sampleSteps, random), '\n', parts[0]);
    } else if (choice == 1) {
        parts[0] += pick(std::array{" --function f", " --function outer", " y"}, random);
    } else if (choice == 2 && words.size() > 1 && parseBinary(parts.back(), meta) && meta.graph_def().node_size() > 0) {
        words[1 + random() % (words.size() - 1)] = pick(meta.graph_def().node(), random).name();
        parts[0] = join(words, " ");
    } else if (choice == 3) {
        parts[0] = mutatedBytes(parts[0]);
    } else {
        parts.back() = mutatedAs<tf::MetaGraphDef>(parts.back(), random);
    }
    return join(parts, partSeparator);
}
} // namespace

Target stepsTarget()
{
    return {"steps", runAndUndoSteps, stepSeeds, mutatedSteps};
}
} // namespace graft::fuzz
