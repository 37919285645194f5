#include "model/diff/value_diff.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/values/elements.h"
#include "model/values/tensor_text.h"

#include <algorithm>
#include <cmath>

namespace graft {
namespace {
bool isSameNumber(double a, double b)
{
    return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

/// Empty for equal elements, and NaN where the distance has no meaning.
std::optional<double> elementDistance(const Elements& a, const Elements& b, std::int64_t index)
{
    if (a.kind() == ElementKind::String)
        return a.string(index) == b.string(index) ? std::nullopt : std::optional<double>(NAN);
    if (a.kind() == ElementKind::Real || a.kind() == ElementKind::Complex) {
        const std::complex<double> x = a.complex(index);
        const std::complex<double> y = b.complex(index);
        if (isSameNumber(x.real(), y.real()) && isSameNumber(x.imag(), y.imag()))
            return std::nullopt;
        return a.kind() == ElementKind::Real ? std::abs(x.real() - y.real()) : std::abs(x - y);
    }
    // Subtracted as integers, since a double cannot tell large neighbours apart.
    const auto x = static_cast<std::uint64_t>(a.integer(index));
    const auto y = static_cast<std::uint64_t>(b.integer(index));
    const bool ascends = a.kind() == ElementKind::Signed ? a.integer(index) < b.integer(index) : x < y;
    return x == y ? std::nullopt : std::optional(static_cast<double>(ascends ? y - x : x - y));
}

struct ElementChanges {
    std::int64_t count = 0;
    std::int64_t withoutDistance = 0;
    double largest = 0;
};

ElementChanges compareElements(const Elements& a, const Elements& b, const Progress& progress)
{
    ElementChanges changes;
    // Past the stored elements both repeat, so one comparison stands for all the rest.
    const std::int64_t stored = std::max(a.storedSize(), b.storedSize());
    for (std::int64_t index = 0; index < std::min(stored + 1, a.size()); ++index) {
        if (index % (1 << 16) == 0)
            progress.throwIfCancelled();
        const std::optional<double> distance = elementDistance(a, b, index);
        if (!distance)
            continue;
        const std::int64_t times = index < stored ? 1 : a.size() - stored;
        changes.count += times;
        if (std::isnan(*distance))
            changes.withoutDistance += times;
        else
            changes.largest = std::max(changes.largest, *distance);
    }
    return changes;
}
} // namespace

std::optional<std::string> valueDifference(const tf::TensorProto& before, const tf::TensorProto& after,
                                           const Progress& progress)
{
    const auto fromTo = [&] { return cat(tensorSummary(before), " -> ", tensorSummary(after)); };
    if (before.dtype() != after.dtype() ||
        shapeFromProto(before.tensor_shape()) != shapeFromProto(after.tensor_shape()))
        return fromTo();
    if (!before.tensor_content().empty() && before.tensor_content() == after.tensor_content())
        return std::nullopt;
    try {
        const Elements a(before);
        const ElementChanges changes = compareElements(a, Elements(after), progress);
        if (changes.count == 0)
            return std::nullopt;
        std::string text = tensorSummary(before) != tensorSummary(after)
                               ? fromTo()
                               : cat(withCommas(changes.count), " of ", counted(a.size(), "element"), " changed");
        if (changes.count > changes.withoutDistance && a.kind() != ElementKind::Bool)
            text += cat(", largest difference ", QString::number(changes.largest).toStdString());
        if (changes.withoutDistance > 0 && a.kind() != ElementKind::String)
            text += cat(", ", withCommas(changes.withoutDistance), " to or from NaN");
        return text;
    } catch (const Refusal& refusal) {
        if (before.SerializeAsString() == after.SerializeAsString())
            return std::nullopt;
        return cat("differs, and cannot be compared: ", refusal.what());
    }
}
} // namespace graft
