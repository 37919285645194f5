// The targets that open a file of graphs, and then do with the model whatever the window would.
#include "model/base/text.h"
#include "model/check/check.h"
#include "model/diff/diff.h"
#include "model/formats/graph_writer.h"
#include "model/formats/load.h"
#include "model/formats/save_plan.h"
#include "model/graph/calls.h"
#include "model/graph/roles.h"
#include "model/graph/summary.h"
#include "model/platform/files.h"
#include "model/proto/containers.pb.h"
#include "model/shapes/costs.h"
#include "model/shapes/rule_table.h"
#include "model/shapes/shape_rules.h"
#include "model/state/captions.h"
#include "model/state/serving.h"
#include "model/state/weights.h"
#include "model/steps/wiring/clipboard.h"
#include "model/walk/across_calls.h"
#include "model/walk/search.h"
#include "tests/fuzz/mutation.h"
#include "tests/fuzz/samples.h"
#include "tests/support/graphs.h"
#include "tests/support/model_bytes.h"
#include "tests/support/saving.h"
#include "tests/support/stored_bytes.h"

namespace graft::fuzz {
namespace {
void examineGraph(const Model& model, const std::string& function)
{
    const Graph& graph = model.graph(function);
    const std::vector<OpId> ops = graph.ops();
    succeeds([&] { return graphCost(model, function, costsOf(model, function, shapesOf(model, function))); });
    succeeds([&] { return std::tuple(rolesOf(graph), endsOf(model, function)); });
    succeeds([&] { return nodeListing(model, function); });
    if (!function.empty())
        succeeds([&] { return captionsOf(model, function); });
    if (ops.empty())
        return;
    succeeds([&] { return clipboardText(model, function, std::span(ops).last(1)); });
    succeeds(
        [&] { return walkAcrossCalls(model, function, {.from = {{ops[0]}}, .to = {{ops.back()}}, .unite = true}); });
}

void examineModel(const Model& model)
{
    examineGraph(model, {});
    for (const FunctionPtr& function : model.library.functions())
        examineGraph(model, function->name());
    succeeds([&] { return std::tuple(checkModel(model), servingPath(model), initialisersOf(model)); });
    succeeds([&] { return std::tuple(SearchIndex(model), findNonFinite(model), strippedOpList(model)); });
    succeeds([&] { return planSave(model, scratchPath("planned"), {&graphDefFormat(), Encoding::Text}); });
}

void openAndSaveModel(const std::string& input)
{
    const Model model = parseModel(input, scratchPath("opened"));
    if (hasVeryWideOp(model))
        return;
    examineModel(model);
    const auto savedBytes = [](const Model& each) {
        return each.meta ? printBinary(*metaGraphOf(each)) : printBinary(*graphDefOf(each));
    };
    const std::string saved = savedBytes(model);
    const Model again = parseModel(saved, {});
    succeeds([&] { return diffModels(model, again); });
    if (!again.meta == !model.meta)
        expect(savedBytes(again) == saved, "saving twice gives the same bytes");
}

Inputs modelSeeds()
{
    Inputs seeds;
    for (const std::string& sample : sampleMetaGraphs()) {
        const Model model = parseModel(sample, {});
        tf::SavedModel saved;
        *saved.add_meta_graphs() = *metaGraphOf(model);
        const tf::MetaGraphDef& meta = saved.meta_graphs(0);
        for (const auto* message : std::array<const google::protobuf::Message*, 3>{&meta.graph_def(), &meta, &saved})
            seeds.insert(seeds.end(), {printBinary(*message), printText(*message)});
        writeMessage(scratchPath("packed"), *graphDefOf(model), Encoding::Binary, true);
        seeds.push_back(readFile(scratchPath("packed")));
    }
    for (const std::string_view type : shapeRules().types())
        std::ranges::move(graphsAround(std::string(type), tf::DT_INT32), std::back_inserter(seeds));
    return seeds;
}

std::string mutatedModel(const std::string& input, Random& random)
{
    if (tf::GraphDef graph; parseBinary(input, graph) && !graph.node().empty() && !graph.node(0).op().empty())
        return mutatedAs<tf::GraphDef>(input, random);
    return input.starts_with('\x08') ? mutatedAs<tf::SavedModel>(input, random)
                                     : mutatedAs<tf::MetaGraphDef>(input, random);
}

/// No change to a record would get past its checksums, so every part but the last is given its own.
void openEvents(const std::string& input)
{
    Inputs parts = partsOf(input);
    std::ranges::transform(parts.begin(), parts.end() - 1, parts.begin(), test::recordOf);
    const std::string bytes = join(parts, "");
    succeeds([&] { return parseModel(bytes, {}, {.choice = 0}); });
    succeeds([&] { return checkModel(parseModel(bytes, {})); });
}

Inputs eventSeeds()
{
    std::array<tf::Event, 3> events;
    events[0].set_file_version("brain.Event:2");
    events[1].set_graph_def(printBinary(test::graphDefFrom("x = Placeholder; y = Relu(x)")));
    events[2].set_meta_graph_def(sampleMetaGraphs()[0]);
    events[2].set_step(7);
    return {join(events, "", [](const tf::Event& event) { return test::recordOf(printBinary(event)); }),
            cat(join(events, partSeparator, printBinary), partSeparator),
            cat(test::traceEvent("step", "x = Placeholder; y = Relu(x)"), partSeparator),
            cat(printBinary(events[1]), partSeparator, test::recordOf("cut short").substr(0, 18))};
}
} // namespace

Target modelsTarget()
{
    return {"models", openAndSaveModel, modelSeeds, mutatedModel};
}

Target eventsTarget()
{
    return {"events", openEvents, eventSeeds};
}
} // namespace graft::fuzz
