#include "model/run/shipment.h"

#include "model/base/text.h"
#include "model/formats/format_table.h"
#include "model/formats/graph_def_format.h"
#include "model/platform/files.h"
#include "model/run/convert.h"
#include "model/run/run_failure.h"
#include "model/run/verify.h"

#include <filesystem>

namespace graft {
namespace {
std::int64_t bytesIn(const std::string& folder)
{
    std::int64_t bytes = 0;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder))
        bytes += entry.is_regular_file() ? static_cast<std::int64_t>(entry.file_size()) : 0;
    return bytes;
}
} // namespace

const Format& formatForTarget(const Target& target, const Model& model)
{
    const Format& format = *formatWithKey(target.format);
    return format.capabilities.holdsState && !model.meta ? graphDefFormat() : format;
}

Shipment tryShipment(RunTask& task, const Model& opened, const Model& adapted, const Target& target,
                     ShipmentChoices choices, CompareOptions options)
{
    constexpr int timedCalls = 5;
    Shipment shipment;
    Model shipped = adapted;
    std::optional<SavePlan> plan;
    options.host = {findConsumer(target.key)};
    options.repeats = timedCalls;
    if (target.convertedSuffix.empty()) {
        const Format& format = formatForTarget(target, adapted);
        const std::string folder = task.newPath();
        const std::string path = cat(folder, "/model", format.suffixes.empty() ? "" : '.' + format.suffixes[0]);
        std::filesystem::create_directory(folder);
        plan = planSave(adapted, path, {&format}, task.progress());
        shipped = readBackCopy(*plan, path, task.progress());
        shipment.bytes = bytesIn(folder);
    } else {
        options.host.file = convertFor(*options.host.consumer, task, adapted,
                                       {{}, choices.int8 ? options.feeds.samples : "", &shipment.notes, choices.opset});
        shipment.converted = readFile(options.host.file);
        shipment.bytes = std::ssize(shipment.converted);
    }
    const Model original = withLayoutOf(adapted, opened);
    for (bool mayTry = true; mayTry && !shipment.comparison;) {
        try {
            shipment.comparison = compareModels(task, original, shipped, options);
        } catch (const MissingRuntime& missing) {
            shipment.notes.push_back(cat(missing.runtime().name, " was not found. Install it with `",
                                         missing.runtime().installCommand, "`."));
            mayTry = &missing.runtime() == std::exchange(options.host, {}).consumer;
        }
    }
    if (!options.host.consumer)
        shipment.notes.insert(shipment.notes.begin(), cat("The file was not tried in ", target.name, '.'));
    if (!shipment.comparison)
        return shipment;
    shipment.runtime = options.host.consumer ? options.host.consumer->name : "your TensorFlow";
    shipment.verdict = verdictOf(*shipment.comparison, original, shipped);
    // Each of TensorFlow's loaders has its own ways to refuse a SavedModel.
    if (plan && plan->saving().format.type->capabilities.holdsState && shipment.comparison->isEqual())
        std::ranges::move(verifySaving(task, opened, *plan, options).notes, std::back_inserter(shipment.notes));
    return shipment;
}
} // namespace graft
