#include "ui/canvas/colouring.h"

#include "model/base/text.h"
#include "ui/painting/theme.h"

namespace graft {
namespace {
Tinting tintByDevice(const Scene& scene)
{
    constexpr std::size_t mostListed = 10;
    Tinting tinting{.tints = std::vector(scene.boxes.size(), noneTint), .legend = {LegendEntry{noneTint, "no device"}}};
    std::map<std::string_view, int> numbers;
    for (BoxId id = 0; id < std::ssize(scene.boxes); ++id) {
        const std::span<const OpId> ops = scene.hierarchy->opsOf(scene.boxes[id].item);
        const auto isPlaced = [&](OpId op) { return !scene.graph().op(op).device.empty(); };
        const auto placed = scene.boxes[id].open ? ops.end() : std::ranges::find_if(ops, isPlaced);
        if (placed == ops.end())
            continue;
        const auto [entry, isNew] = numbers.emplace(scene.graph().op(*placed).device, numbers.size());
        tinting.tints[id] = Theme::distinct(entry->second).rgb();
        if (isNew && numbers.size() <= mostListed)
            tinting.legend.push_back({tinting.tints[id], std::string(entry->first)});
    }
    return tinting;
}

Tinting tintByCost(const Scene& scene, std::span<const Cost> costs, Figure Cost::* measure, std::string_view unit)
{
    std::vector<Figure> figures;
    Figure most;
    for (const Box& box : scene.boxes) {
        figures.push_back(box.open ? Figure() : totalCost(costs, scene.hierarchy->opsOf(box.item)).*measure);
        most = figures.back().value > most.value ? figures.back() : most;
    }
    // By the square root, or one large layer would leave all others looking alike.
    Tinting tinting;
    for (const Figure& figure : figures)
        tinting.tints.push_back(figure.value == 0 ? noneTint
                                                  : Theme::heat(std::sqrt(1.0 * figure.value / most.value)).rgb());
    if (most.value > 0)
        tinting.legend = {{Theme::heat(1), cat(figureText(most), ' ', unit)},
                          {Theme::heat(0.5), withCommas(most.value / 4)},
                          {Theme::heat(0), "few"}};
    tinting.legend.push_back({noneTint, cat("no ", unit)});
    return tinting;
}
} // namespace

Tinting tintingOf(const Scene& scene, Colouring colouring, std::span<const Cost> costs)
{
    switch (colouring) {
    case Colouring::Device: return tintByDevice(scene);
    case Colouring::Parameters: return tintByCost(scene, costs, &Cost::parameters, "parameters");
    case Colouring::Bytes: return tintByCost(scene, costs, &Cost::bytes, "bytes");
    case Colouring::MultiplyAdds: return tintByCost(scene, costs, &Cost::multiplyAdds, "multiply-adds");
    default: return {};
    }
}
} // namespace graft
