#include "model/checkpoint/slices.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/proto/containers.pb.h"

#include <bit>

namespace graft {
namespace {
/// A length byte, then the number's bytes, the highest first.
std::string orderedUnsigned(std::uint64_t number)
{
    std::string bytes;
    for (; number > 0; number >>= 8)
        bytes.insert(bytes.begin(), static_cast<char>(number));
    return static_cast<char>(bytes.size()) + bytes;
}

/// The number in as few bytes as leave one leading bit free for each, and those bits inverted.
std::string orderedSigned(std::int64_t number)
{
    const int size =
        static_cast<int>(std::bit_width(static_cast<std::uint64_t>(number < 0 ? ~number : number))) / 7 + 1;
    std::string bytes(size, '\0');
    for (int at = size - 1; at >= 0; --at, number >>= 8)
        bytes[at] = static_cast<char>(number);
    for (int bit = 0; bit < size; ++bit)
        bytes[bit / 8] = static_cast<char>(bytes[bit / 8] ^ (0x80 >> (bit % 8)));
    return bytes;
}

Slice overlapOf(const Slice& a, const Slice& b)
{
    Slice shared;
    for (std::size_t axis = 0; axis < a.start.size(); ++axis) {
        const std::int64_t start = std::max(a.start[axis], b.start[axis]);
        const std::int64_t end = std::min(a.start[axis] + a.size[axis], b.start[axis] + b.size[axis]);
        shared.start.push_back(start);
        shared.size.push_back(std::max<std::int64_t>(0, end - start));
    }
    return shared;
}

std::int64_t offsetInSlice(const Slice& slice, const Dims& position)
{
    std::int64_t offset = 0;
    for (std::size_t axis = 0; axis < position.size(); ++axis)
        offset = offset * slice.size[axis] + position[axis] - slice.start[axis];
    return offset;
}
} // namespace

bool Slice::fits(const Dims& dims) const
{
    if (start.size() != dims.size())
        return false;
    for (std::size_t axis = 0; axis < dims.size(); ++axis)
        if (start[axis] < 0 || size[axis] < 0 || start[axis] > dims[axis] || size[axis] > dims[axis] - start[axis])
            return false;
    return true;
}

Slice sliceAsListed(const tf::TensorSliceProto& listed)
{
    Slice slice;
    for (const auto& extent : listed.extent()) {
        slice.start.push_back(extent.start());
        slice.size.push_back(extent.has_length() ? extent.length() : -1);
    }
    return slice;
}

Slice parseSlice(const std::string& text, const Dims& dims)
{
    Slice slice = Slice::whole(dims);
    if (text.empty())
        return slice;
    const std::vector<std::string> extents = split(text.substr(text.rfind(' ') + 1), ':');
    for (std::size_t axis = 0; axis < std::min(extents.size(), dims.size()); ++axis) {
        const std::string_view extent = extents[axis];
        if (extent == "-")
            continue;
        const std::size_t comma = extent.find(',');
        slice.start[axis] = parseNumber<std::int64_t>(extent.substr(0, comma)).value_or(-1);
        slice.size[axis] = parseNumber<std::int64_t>(extent.substr(comma + 1)).value_or(-1);
    }
    if (!text.starts_with(join(dims, " ") + ' ') || extents.size() != dims.size() || !slice.fits(dims))
        throw Error(cat("the slice '", text, "' is not of a tensor of the stored shape ", shapeText(dims)));
    return slice;
}

std::string sliceKey(std::string_view name, const Slice& slice)
{
    std::string key = orderedUnsigned(0);
    for (const char byte : name) {
        key += byte;
        if (byte == '\0' || byte == '\xff')
            key += static_cast<char>(~byte);
    }
    key += cat('\0', '\1', orderedUnsigned(slice.start.size()));
    for (std::size_t axis = 0; axis < slice.start.size(); ++axis)
        key += orderedSigned(slice.start[axis]) + orderedSigned(slice.size[axis]);
    return key;
}

std::int64_t overlapSize(const Slice& a, const Slice& b)
{
    return elementCount(overlapOf(a, b).size).value_or(0);
}

void forEachSharedRun(const Slice& from, const Slice& to,
                      const std::function<void(std::int64_t, std::int64_t, std::int64_t)>& copy)
{
    const Slice shared = overlapOf(from, to);
    const std::int64_t run = shared.size.empty() ? 1 : shared.size.back();
    Dims position = shared.start;
    for (std::int64_t left = overlapSize(from, to); left > 0; left -= run) {
        copy(offsetInSlice(from, position), offsetInSlice(to, position), run);
        for (auto axis = std::ssize(position) - 2; axis >= 0; --axis) {
            if (++position[axis] < shared.start[axis] + shared.size[axis])
                break;
            position[axis] = shared.start[axis];
        }
    }
}

void copySharedElements(const tf::TensorProto& piece, const Slice& from, tf::TensorProto& tensor, const Slice& to)
{
    const int width = elementSize(tensor.dtype());
    forEachSharedRun(from, to, [&](std::int64_t source, std::int64_t target, std::int64_t count) {
        if (tensor.dtype() == tf::DT_STRING)
            std::copy_n(piece.string_val().begin() + source, count, tensor.mutable_string_val()->begin() + target);
        else
            piece.tensor_content().copy(&(*tensor.mutable_tensor_content())[target * width], count * width,
                                        source * width);
    });
}
} // namespace graft
