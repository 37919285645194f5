// The targets that prepare a GraphDef for a consumer.
#include "model/onnx/lowerings.h"
#include "model/proto/onnx.pb.h"
#include "model/steps/check_for.h"
#include "model/steps/to_onnx.h"
#include "tests/fuzz/mutation.h"
#include "tests/fuzz/samples.h"
#include "tests/support/graphs.h"

namespace graft::fuzz {
namespace {
/// `known` has the names of the graphs around this one.
void expectSoundNames(const onnx_file::Graph& graph, std::set<std::string> known)
{
    const auto give = [&](const std::string& name) { expect(known.insert(name).second, "no name is given twice"); };
    const auto read = [&](const std::string& name) { expect(known.contains(name), "a name is given before its use"); };
    for (const onnx_file::ValueInfo& input : graph.input())
        give(input.name());
    for (const onnx_file::Tensor& constant : graph.initializer())
        give(constant.name());
    for (const onnx_file::Node& node : graph.node()) {
        // An empty name stands for an input or an output that is left out.
        for (const std::string& input : node.input())
            if (!input.empty())
                read(input);
        for (const onnx_file::Attribute& attribute : node.attribute())
            if (attribute.has_g())
                expectSoundNames(attribute.g(), known);
        for (const std::string& output : node.output())
            if (!output.empty())
                give(output);
    }
    for (const onnx_file::ValueInfo& output : graph.output())
        read(output.name());
}

/// Nothing for bytes that are no GraphDef, or one that would only be slow.
std::optional<Model> modelToShip(const std::string& input)
{
    tf::GraphDef message;
    if (!parseBinary(input, message))
        return std::nullopt;
    Model model = test::modelOf(message);
    if (hasVeryWideOp(model))
        return std::nullopt;
    return model;
}

void writeOnnx(const std::string& input)
{
    const std::optional<Model> model = modelToShip(input);
    if (!model)
        return;
    const int opset = input.size() % 2 == 0 ? onnx::firstOpset : onnx::defaultOpset;
    onnx_file::Model file;
    expect(file.ParseFromString(toOnnx(*model, opset).bytes), "what is written can be read");
    expectSoundNames(file.graph(), {});
}

void adaptForEachConsumer(const std::string& input)
{
    const std::optional<Model> model = modelToShip(input);
    if (!model)
        return;
    succeeds([&] { return test::edited(*model, "simplify"); });
    // Checking also tries the adapting that it offers.
    for (const char* consumer : {"opencv", "tflite", "tfjs", "tensorflow-1.14"})
        succeeds([&] { return checkFor(*model, targetNamed(consumer)); });
}

Inputs shippingSeeds()
{
    Inputs seeds;
    for (const std::string& sample : sampleMetaGraphs())
        if (tf::MetaGraphDef meta; parseBinary(sample, meta))
            seeds.push_back(printBinary(meta.graph_def()));
    for (const auto& [type, lowering] : onnx::allLowerings())
        std::ranges::move(graphsAround(type, tf::DT_FLOAT), std::back_inserter(seeds));
    return seeds;
}
} // namespace

Target onnxTarget()
{
    return {"onnx", writeOnnx, shippingSeeds, mutatedAs<tf::GraphDef>};
}

Target adaptingTarget()
{
    return {"adapting", adaptForEachConsumer, shippingSeeds, mutatedAs<tf::GraphDef>};
}
} // namespace graft::fuzz
