#include "model/values/shape.h"

#include "model/base/error.h"
#include "model/base/text.h"

#include <algorithm>

namespace graft {
namespace {
std::string dimText(std::int64_t dim)
{
    return dim < 0 ? "?" : cat(dim);
}
} // namespace

Shape shapeFromProto(const tf::TensorShapeProto& proto)
{
    if (proto.unknown_rank())
        return std::nullopt;
    Dims dims;
    dims.reserve(proto.dim_size());
    for (const auto& dim : proto.dim())
        dims.push_back(std::max<std::int64_t>(dim.size(), unknownDim));
    return dims;
}

tf::TensorShapeProto shapeToProto(const Shape& shape)
{
    tf::TensorShapeProto proto;
    proto.set_unknown_rank(!shape);
    for (const std::int64_t dim : shape.value_or(Dims()))
        proto.add_dim()->set_size(dim);
    return proto;
}

std::string shapeText(const Shape& shape)
{
    return shape ? cat('[', join(*shape, ",", dimText), ']') : "unknown";
}

std::string shapeLabel(const Shape& shape)
{
    if (!shape)
        return {};
    return shape->empty() ? "scalar" : join(*shape, "×", dimText);
}

Shape parseShape(std::string_view text)
{
    text = trimmed(text);
    if (text == "unknown")
        return std::nullopt;
    const auto malformed = [text] {
        return UsageError(cat(text, " is not a shape (write [?,224,224,3], [] or unknown)"));
    };
    if (!text.starts_with('[') || !text.ends_with(']'))
        throw malformed();
    const std::string_view inner = trimmed(text.substr(1, text.size() - 2));
    Dims dims;
    if (inner.empty())
        return dims;
    for (const std::string& part : split(inner, ',')) {
        const std::string_view word = trimmed(part);
        const auto dim = word == "?" || word == "None" ? unknownDim : parseNumber<std::int64_t>(word);
        if (!dim || *dim < unknownDim)
            throw malformed();
        dims.push_back(*dim);
    }
    return dims;
}

std::optional<std::int64_t> elementCount(const Shape& shape)
{
    if (!shape)
        return std::nullopt;
    std::int64_t count = 1;
    for (const std::int64_t dim : *shape)
        if (dim < 0 || __builtin_mul_overflow(count, dim, &count))
            return std::nullopt;
    return count;
}

bool compatible(const Shape& a, const Shape& b)
{
    return !a || !b ||
           std::ranges::equal(*a, *b, [](std::int64_t x, std::int64_t y) { return x < 0 || y < 0 || x == y; });
}
} // namespace graft
