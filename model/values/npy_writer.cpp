#include "model/values/npy_writer.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/platform/files.h"
#include "model/values/npy.h"
#include "model/values/small_floats.h"

#include <QIODevice>

#include <bit>

namespace graft {
namespace {
constexpr std::size_t npyPieceBytes = 1 << 20;

void appendLowBytes(std::string& bytes, std::uint64_t bits, int count)
{
    bytes.append(reinterpret_cast<const char*>(&bits), count);
}

std::int64_t npyItemSize(const Elements& elements)
{
    if (elements.kind() != ElementKind::String)
        return elementSize(npyTypeFor(elements.dtype()));
    std::int64_t longest = 1;
    for (std::int64_t index = 0; index < elements.storedSize(); ++index)
        longest = std::max<std::int64_t>(longest, std::ssize(elements.string(index)));
    return longest;
}

char npyKindLetter(ElementKind kind)
{
    switch (kind) {
    case ElementKind::Bool: return 'b';
    case ElementKind::Signed: return 'i';
    case ElementKind::Unsigned: return 'u';
    case ElementKind::Complex: return 'c';
    case ElementKind::String: return 'S';
    default: return 'f';
    }
}

std::string npyHeaderFor(const Elements& elements, std::int64_t itemSize)
{
    constexpr std::size_t alignment = 64;
    const bool hasByteOrder = itemSize > 1 && elements.kind() != ElementKind::String;
    std::string text = cat("{'descr': '", hasByteOrder ? '<' : '|', npyKindLetter(elements.kind()), itemSize,
                           "', 'fortran_order': False, 'shape': (", join(elements.dims(), ", "),
                           elements.dims().size() == 1 ? "," : "", "), }");
    const int version = text.size() + alignment > UINT16_MAX ? 2 : 1;
    const int lengthBytes = 2 * version;
    std::string header = cat("\x93NUMPY", static_cast<char>(version), '\0');
    text.append(alignment - 1 - (header.size() + lengthBytes + text.size()) % alignment, ' ') += '\n';
    appendLowBytes(header, text.size(), lengthBytes);
    return header + text;
}

void appendNpyItem(std::string& bytes, const Elements& elements, std::int64_t index, int size)
{
    switch (elements.kind()) {
    case ElementKind::String:
        bytes.append(elements.string(index)).append(size - elements.string(index).size(), '\0');
        break;
    case ElementKind::Complex:
        appendLowBytes(bytes, elements.bits(index, 0), size / 2);
        appendLowBytes(bytes, elements.bits(index, 1), size / 2);
        break;
    case ElementKind::Real:
        appendLowBytes(bytes,
                       size == elementSize(elements.dtype())
                           ? elements.bits(index)
                           : std::bit_cast<std::uint32_t>(static_cast<float>(elements.real(index))),
                       size);
        break;
    default: appendLowBytes(bytes, elements.integer(index), size);
    }
}
} // namespace

DType npyTypeFor(DType type)
{
    switch (type) {
    case tf::DT_INT4:
    case tf::DT_QINT8: return tf::DT_INT8;
    case tf::DT_UINT4:
    case tf::DT_QUINT8: return tf::DT_UINT8;
    case tf::DT_QINT16: return tf::DT_INT16;
    case tf::DT_QUINT16: return tf::DT_UINT16;
    case tf::DT_QINT32: return tf::DT_INT32;
    default: return isSmallFloat(type) && type != tf::DT_HALF ? tf::DT_FLOAT : type;
    }
}

void writeNpy(const std::string& path, const Elements& elements, const Progress& progress)
{
    const std::int64_t itemSize = npyItemSize(elements);
    if (elements.size() > maxNpyBytes / itemSize)
        throw Refusal(cat("padded to the longest, its strings would take more than ", counted(maxNpyBytes, "byte")));
    writeFile(path, [&](QIODevice& device) {
        std::string piece = npyHeaderFor(elements, itemSize);
        std::int64_t index = 0;
        do {
            progress.report(static_cast<double>(index) / static_cast<double>(elements.size() + 1));
            while (index < elements.size() && piece.size() < npyPieceBytes)
                appendNpyItem(piece, elements, index++, static_cast<int>(itemSize));
            if (device.write(piece.data(), std::ssize(piece)) != std::ssize(piece))
                throw WriteError(path, device.errorString().toStdString());
            piece.clear();
        } while (index < elements.size());
    });
}
} // namespace graft
