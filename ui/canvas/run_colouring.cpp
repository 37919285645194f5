#include "ui/canvas/run_colouring.h"

#include "model/base/text.h"
#include "model/values/elements.h"
#include "ui/painting/theme.h"

namespace graft {
namespace {
constexpr QRgb healthyTint = 0xff337a4e;
constexpr QRgb nanTint = 0xffc4262e;
constexpr QRgb infinityTint = 0xff8e3bb0;

using OpMeasures = std::map<OpId, double>;
enum class Total { Largest, Sum };

/// By box. NaN for one with no measured op.
std::vector<double> boxMeasures(const Scene& scene, const OpMeasures& measures, Total total)
{
    std::vector<double> boxes(scene.boxes.size(), NAN);
    for (const auto& [op, measure] : measures)
        if (const BoxId box = scene.boxOf(op); box != noBox)
            boxes[box] = total == Total::Sum ? std::fmax(boxes[box], 0) + measure : std::fmax(boxes[box], measure);
    return boxes;
}

template <typename TintOf>
Tinting tintBoxes(const std::vector<double>& boxes, const TintOf& tintOf, std::vector<LegendEntry> legend)
{
    Tinting tinting{{}, std::move(legend)};
    for (const double measure : boxes)
        tinting.tints.push_back(std::isnan(measure) ? noneTint : tintOf(measure));
    return tinting;
}

double largestFinite(const std::vector<double>& measures)
{
    double largest = 0;
    for (const double measure : measures)
        largest = std::isfinite(measure) ? std::max(largest, measure) : largest;
    return largest;
}

/// Heat by the logarithm, since these span many powers of ten.
QRgb heatBetween(double measure, double least, double most)
{
    return Theme::heat(std::clamp(std::log(std::max(measure, least) / least) / std::log(most / least), 0.0, 1.0)).rgb();
}

Tinting tintByMagnitude(const Scene& scene, const GraphNumbers& numbers)
{
    OpMeasures magnitudes;
    for (const auto& [tensor, figures] : numbers.figures)
        if (elementKind(figures.dtype) == ElementKind::Real && tensor.op < scene.graph().idLimit() &&
            scene.boxOf(tensor.op) != noBox && scene.hierarchy->folding().parameter[tensor.op] == noOp)
            magnitudes[tensor.op] =
                std::fmax(magnitudes[tensor.op], figures.isFinite() ? std::fmax(-figures.min, figures.max) : INFINITY);
    const std::vector<double> boxes = boxMeasures(scene, magnitudes, Total::Largest);
    const double most = std::max(largestFinite(boxes), 1e-30);
    double least = most / 10;
    for (const double measure : boxes)
        least = measure > 0 ? std::max(std::min(least, measure), most * 1e-6) : least;
    return tintBoxes(
        boxes, [&](double measure) { return std::isinf(measure) ? infinityTint : heatBetween(measure, least, most); },
        {{infinityTint, "NaN or Inf"},
         {Theme::heat(1), "values up to " + briefNumber(most)},
         {Theme::heat(0.5), "up to " + briefNumber(std::sqrt(least * most), 2)},
         {Theme::heat(0), "up to " + briefNumber(least, 2)},
         {noneTint, "no floats"}});
}

Tinting tintByNonFinite(const Scene& scene, const GraphNumbers& numbers)
{
    constexpr std::array tints{healthyTint, infinityTint, nanTint};
    OpMeasures grades;
    for (const auto& [tensor, figures] : numbers.figures)
        grades[tensor.op] = std::max<double>(grades[tensor.op], figures.nans > 0 ? 2 : figures.infinities > 0 ? 1 : 0);
    return tintBoxes(boxMeasures(scene, grades, Total::Largest),
                     [&](double grade) { return tints[std::lround(grade)]; },
                     {{nanTint, "NaN"}, {infinityTint, "Inf"}, {healthyTint, "finite"}, {noneTint, "not looked at"}});
}

Tinting tintByTime(const Scene& scene, const GraphNumbers& numbers)
{
    const std::vector<double> boxes = boxMicroseconds(scene, numbers);
    const double most = std::max(largestFinite(boxes), 1.0);
    return tintBoxes(boxes, [&](double time) { return Theme::heat(std::sqrt(time / most)).rgb(); },
                     {{Theme::heat(1), briefNumber(most / 1000) + " ms"},
                      {Theme::heat(0.5), briefNumber(most / 4000) + " ms"},
                      {Theme::heat(0), "no time"},
                      {noneTint, "not run"}});
}

Tinting tintByDifference(const Scene& scene, const OpMeasures& differences)
{
    const auto tintOf = [](double difference) {
        return difference <= defaultTolerance ? healthyTint
                                              : heatBetween(difference, defaultTolerance * defaultTolerance, 1);
    };
    return tintBoxes(boxMeasures(scene, differences, Total::Largest), tintOf,
                     {{tintOf(1), "differs by 1 or more"},
                      {tintOf(1e-2), "by 0.01"},
                      {healthyTint, "equal within 1e-4"},
                      {noneTint, "not compared"}});
}
} // namespace

std::vector<double> boxMicroseconds(const Scene& scene, const GraphNumbers& numbers)
{
    return boxMeasures(scene, {numbers.microseconds.begin(), numbers.microseconds.end()}, Total::Sum);
}

bool needsRun(Colouring colouring)
{
    return colouring >= Colouring::Magnitude;
}

Tinting runTintingOf(const Scene& scene, Colouring colouring, const RunState& run, const std::string& function)
{
    const auto nothingYet = [&](const char* advice) {
        return Tinting{std::vector(scene.boxes.size(), noneTint), {{noneTint, advice}}};
    };
    if (colouring == Colouring::Difference) {
        if (!run.verdict())
            return nothingYet("not verified");
        const auto found = run.verdict()->differences.find(function);
        return tintByDifference(scene, found == run.verdict()->differences.end() ? OpMeasures() : found->second);
    }
    if (!run.numbers())
        return nothingYet("not run yet (Ctrl+R)");
    const GraphNumbers& numbers = run.numbers()->in(function);
    return colouring == Colouring::Magnitude ? tintByMagnitude(scene, numbers)
           : colouring == Colouring::Time    ? tintByTime(scene, numbers)
                                             : tintByNonFinite(scene, numbers);
}
} // namespace graft
