#include "model/values/small_floats.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace graft {
namespace {
/// Which bit patterns are not numbers.
enum class Specials { Ieee, NanIsAllOnes, NanIsMinusZero };

struct FloatFormat {
    DType type;
    int exponentBits;
    int fractionBits;
    int bias;
    Specials specials;

    [[nodiscard]] std::uint32_t signBit() const { return 1U << (exponentBits + fractionBits); }

    [[nodiscard]] std::uint32_t infinity() const { return signBit() - (1U << fractionBits); }

    /// The lowest pattern without a sign that is not a finite number.
    [[nodiscard]] std::uint32_t finiteLimit() const
    {
        return specials == Specials::Ieee ? infinity() : specials == Specials::NanIsAllOnes ? signBit() - 1 : signBit();
    }
};

const FloatFormat* floatFormat(DType type)
{
    static constexpr std::array formats{
        FloatFormat{tf::DT_HALF, 5, 10, 15, Specials::Ieee},
        FloatFormat{tf::DT_BFLOAT16, 8, 7, 127, Specials::Ieee},
        FloatFormat{tf::DT_FLOAT8_E5M2, 5, 2, 15, Specials::Ieee},
        FloatFormat{tf::DT_FLOAT8_E4M3FN, 4, 3, 7, Specials::NanIsAllOnes},
        FloatFormat{tf::DT_FLOAT8_E4M3FNUZ, 4, 3, 8, Specials::NanIsMinusZero},
        FloatFormat{tf::DT_FLOAT8_E4M3B11FNUZ, 4, 3, 11, Specials::NanIsMinusZero},
        FloatFormat{tf::DT_FLOAT8_E5M2FNUZ, 5, 2, 16, Specials::NanIsMinusZero},
    };
    const auto* found = std::ranges::find(formats, type, &FloatFormat::type);
    return found == formats.end() ? nullptr : found;
}
} // namespace

bool isSmallFloat(DType type)
{
    return floatFormat(type) != nullptr;
}

double decodeSmallFloat(DType type, std::uint32_t bits)
{
    const FloatFormat& format = *floatFormat(type);
    const std::uint32_t magnitude = bits & (format.signBit() - 1);
    const double sign = (bits & format.signBit()) != 0 ? -1 : 1;
    if (format.specials == Specials::NanIsMinusZero && bits == format.signBit())
        return NAN;
    if (magnitude >= format.finiteLimit())
        return format.specials == Specials::Ieee && magnitude == format.infinity() ? sign * INFINITY : NAN;
    const auto exponent = static_cast<int>(magnitude >> format.fractionBits);
    const std::uint32_t one = 1U << format.fractionBits;
    return sign * std::ldexp((magnitude & (one - 1)) + (exponent > 0 ? one : 0),
                             std::max(exponent, 1) - format.bias - format.fractionBits);
}

std::optional<std::uint32_t> encodeSmallFloat(DType type, double number)
{
    const FloatFormat& format = *floatFormat(type);
    const std::uint32_t sign = std::signbit(number) ? format.signBit() : 0;
    if (std::isnan(number))
        return format.specials == Specials::NanIsMinusZero ? format.signBit() : format.signBit() - 1;
    if (std::isinf(number))
        return format.specials == Specials::Ieee ? std::optional(sign | format.infinity()) : std::nullopt;
    const int exponent = std::max(number == 0 ? 0 : std::ilogb(number) + format.bias, 1);
    const double steps = std::nearbyint(std::ldexp(std::abs(number), format.bias + format.fractionBits - exponent));
    const std::uint32_t magnitude =
        (static_cast<std::uint32_t>(exponent - 1) << format.fractionBits) + static_cast<std::uint32_t>(steps);
    if (magnitude >= format.finiteLimit())
        return std::nullopt;
    return magnitude == 0 && format.specials == Specials::NanIsMinusZero ? 0 : sign | magnitude;
}
} // namespace graft
