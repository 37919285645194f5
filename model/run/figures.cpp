#include "model/run/figures.h"

#include "model/base/text.h"
#include "model/values/elements.h"

#include <algorithm>

namespace graft {
std::string briefNumber(double number, int digits)
{
    constexpr double longestWhole = 1e6;
    if (std::abs(number) < longestWhole && std::abs(number) >= std::pow(10, digits))
        return cat(std::llround(number));
    QString text = QString::number(number + 0.0, 'g', digits);
    return text.replace("e-0", "e-").replace("e+0", "e").replace("e+", "e").toStdString();
}

std::string rangeText(const Figures& figures)
{
    const std::int64_t count = elementCount(figures.dims).value_or(0);
    std::vector<std::string> parts;
    if (!std::isnan(figures.min))
        parts.push_back(figures.min == figures.max ? briefNumber(figures.min)
                                                   : cat(briefNumber(figures.min), " to ", briefNumber(figures.max)));
    for (const auto& [number, name] : {std::pair(figures.nans, "NaN"), std::pair(figures.infinities, "Inf")})
        if (number > 0)
            parts.push_back(cat(number < count ? withCommas(number) + ' ' : count > 1 ? "all " : "", name));
    return join(parts, ", ");
}

std::string figuresText(const Figures& figures)
{
    const std::string range = rangeText(figures);
    return cat(dtypeName(figures.dtype), ' ', shapeText(figures.dims), range.empty() ? "" : ": ", range,
               figures.min < figures.max ? ", mean " + briefNumber(figures.mean) : "");
}

std::vector<Score> topScores(const tf::TensorProto& value)
{
    constexpr int shown = 5;
    if (elementKind(value.dtype()) != ElementKind::Real)
        return {};
    const Elements elements(value);
    if (elements.size() <= shown || elements.size() != elements.dims().back())
        return {};
    std::vector<Score> scores;
    for (std::int64_t index = 0; index < elements.size(); ++index)
        if (!std::isfinite(scores.emplace_back(Score{index, elements.real(index)}).value))
            return {};
    std::ranges::partial_sort(scores, scores.begin() + shown, {},
                              [](const Score& score) { return std::pair(-score.value, score.index); });
    scores.resize(shown);
    return scores;
}
} // namespace graft
