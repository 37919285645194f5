#include "model/values/npy.h"

#include "model/base/error.h"
#include "model/base/text.h"

#include <QRegularExpression>
#include <QtEndian>

#include <algorithm>
#include <map>

namespace graft {
namespace {
struct NpyHeader {
    bool bigEndian = false;
    char kind = 0;
    std::int64_t itemSize = 0;
    bool columnMajor = false;
    Dims dims;
};

/// Takes the header off the front of `bytes`.
NpyHeader takeNpyHeader(std::string_view& bytes)
{
    if (bytes.size() < 12 || !bytes.starts_with("\x93NUMPY"))
        throw Error("it is not a .npy file");
    const std::size_t start = bytes[6] == 1 ? 10 : 12;
    const std::size_t size =
        bytes[6] == 1 ? qFromLittleEndian<quint16>(&bytes[8]) : qFromLittleEndian<quint32>(&bytes[8]);
    if (start + size > bytes.size())
        throw Error("it is cut short");
    const QString text = toQt(bytes.substr(start, size));
    bytes.remove_prefix(start + size);

    const auto type = QRegularExpression(R"('descr':\s*'([<>|=])([biufcSU])(\d{1,8})')").match(text);
    const auto shape = QRegularExpression(R"('shape':\s*\(([\d\s,]*?),?\s*\))").match(text);
    if (!type.hasMatch() || !shape.hasMatch())
        throw Error("it holds objects or records, and only numbers, bools and strings can be read");
    NpyHeader header{type.captured(1) == ">", type.captured(2)[0].toLatin1(), type.captured(3).toLongLong(),
                     text.contains(QRegularExpression(R"('fortran_order':\s*True)")),
                     *parseShape(cat('[', shape.captured(1).toStdString(), ']'))};
    if (header.kind == 'U')
        header.itemSize *= 4;
    return header;
}

DType npyType(const NpyHeader& header)
{
    static const std::map<std::string, DType> types{
        {"b1", tf::DT_BOOL},      {"i1", tf::DT_INT8},       {"i2", tf::DT_INT16},  {"i4", tf::DT_INT32},
        {"i8", tf::DT_INT64},     {"u1", tf::DT_UINT8},      {"u2", tf::DT_UINT16}, {"u4", tf::DT_UINT32},
        {"u8", tf::DT_UINT64},    {"f2", tf::DT_HALF},       {"f4", tf::DT_FLOAT},  {"f8", tf::DT_DOUBLE},
        {"c8", tf::DT_COMPLEX64}, {"c16", tf::DT_COMPLEX128}};
    if (header.kind == 'S' || header.kind == 'U')
        return tf::DT_STRING;
    const auto found = types.find(cat(header.kind, header.itemSize));
    if (found == types.end())
        throw Error(cat("TensorFlow has no dtype for NumPy's ", header.kind, header.itemSize));
    return found->second;
}

std::string toRowMajor(std::string_view data, const NpyHeader& header)
{
    std::string rows(data.size(), 0);
    for (std::int64_t from = 0; from * header.itemSize < std::ssize(data); ++from) {
        std::int64_t to = 0;
        for (std::int64_t rest = from; const std::int64_t dim : header.dims) {
            to = to * dim + rest % dim;
            rest /= dim;
        }
        data.copy(&rows[to * header.itemSize], header.itemSize, from * header.itemSize);
    }
    return rows;
}
} // namespace

tf::TensorProto parseNpy(std::string_view bytes)
{
    const NpyHeader header = takeNpyHeader(bytes);
    tf::TensorProto tensor;
    tensor.set_dtype(npyType(header));
    *tensor.mutable_tensor_shape() = shapeToProto(header.dims);
    if (header.itemSize == 0 || std::ssize(bytes) % header.itemSize != 0 ||
        elementCount(header.dims) != std::ssize(bytes) / header.itemSize)
        throw Error(
            cat("its ", counted(std::ssize(bytes), "byte"), " of data do not fit the shape ", shapeText(header.dims)));

    std::string data = header.columnMajor ? toRowMajor(bytes, header) : std::string(bytes);
    const std::int64_t wordSize = header.kind == 'c' ? header.itemSize / 2 : header.kind == 'U' ? 4 : header.itemSize;
    if (header.bigEndian && header.kind != 'S')
        for (auto word = data.begin(); word != data.end(); word += wordSize)
            std::reverse(word, word + wordSize);
    if (tensor.dtype() != tf::DT_STRING) {
        tensor.set_tensor_content(std::move(data));
        return tensor;
    }
    for (std::size_t at = 0; at < data.size(); at += header.itemSize) {
        std::string item = data.substr(at, header.itemSize);
        if (header.kind == 'U')
            item = QString::fromUcs4(reinterpret_cast<const char32_t*>(item.data()), header.itemSize / 4).toStdString();
        tensor.add_string_val(item.substr(0, item.find_last_not_of('\0') + 1));
    }
    return tensor;
}
} // namespace graft
