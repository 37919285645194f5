#include "model/formats/tfjs_weights.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/eval/array.h"
#include "model/platform/files.h"
#include "model/values/small_floats.h"

#include <QtEndian>

#include <cmath>
#include <ranges>

// A group's files are joined, and its weights follow each other without padding, also across the ends of files. A
// string comes after its length, in four bytes.

namespace graft {
namespace {
/// How floats are stored in fewer bytes: as float16, or as `q * scale + min`.
struct Quantisation {
    explicit Quantisation(const QJsonObject& entry)
        : dtype(entry["dtype"].toString().toStdString())
        , scale(entry["scale"].toDouble())
        , least(entry["min"].toDouble())
    {
    }

    [[nodiscard]] bool isKnown() const { return dtype == "uint8" || dtype == "uint16" || dtype == "float16"; }

    [[nodiscard]] int width() const { return dtype == "uint8" ? 1 : 2; }

    [[nodiscard]] double decode(std::uint16_t code) const
    {
        return dtype == "float16" ? decodeSmallFloat(tf::DT_HALF, code) : code * scale + least;
    }

    /// Nothing unless it gives back exactly that float.
    [[nodiscard]] std::optional<std::uint16_t> encode(double number) const
    {
        const double code = dtype == "float16" ? encodeSmallFloat(tf::DT_HALF, number).value_or(0)
                            : scale == 0       ? 0
                                               : std::round((number - least) / scale);
        const bool fits = code >= 0 && code < 1 << (8 * width());
        return fits && static_cast<float>(decode(code)) == number ? std::optional<std::uint16_t>(code) : std::nullopt;
    }

    std::string dtype;
    double scale;
    double least;
};

std::int32_t nearestInt32(double number)
{
    return std::isnan(number) ? 0
                              : static_cast<std::int32_t>(std::clamp<double>(std::round(number), INT32_MIN, INT32_MAX));
}

class GroupReader {
public:
    GroupReader(const QJsonObject& group, const ShardReader& readShard, std::int64_t& room) : m_room(room)
    {
        std::vector<std::pair<std::string, std::size_t>> files;
        for (const auto& entry : group["paths"].toArray()) {
            const std::string path = entry.toString().toStdString();
            const std::string bytes = readShard(path);
            spend(std::ssize(bytes));
            files.emplace_back(path, bytes.size());
            m_bytes += bytes;
        }
        // The files are of one size, but for the last.
        const std::size_t largest = files.empty() ? 0 : std::ranges::max(std::views::values(files));
        if (!files.empty())
            m_suspect = std::ranges::min_element(files, {}, [&](const auto& file) {
                            return &file == &files.back() ? 1 : file.second < largest ? 0 : 2;
                        })->first;
    }

    tf::TensorProto read(const QJsonObject& entry)
    {
        m_name = entry["name"].toString().toStdString();
        const std::string dtype = entry["dtype"].toString().toStdString();
        Dims dims;
        for (const auto& size : entry["shape"].toArray())
            dims.push_back(size.toInteger(-1));
        const std::optional<std::int64_t> count = extentOf(dims) ? elementCount(dims) : std::nullopt;
        if (!count || *count > maxTensorElements)
            throw Error(cat("the weight ", m_name, " has an impossible shape"));
        if (dtype != "float32" && dtype != "int32" && dtype != "bool" && dtype != "complex64" && dtype != "string")
            throw Error(cat("the weight ", m_name, " has the dtype \"", dtype, "\", which TensorFlow.js lacks"));
        tf::TensorProto value;
        value.set_dtype(parseDType(dtype));
        *value.mutable_tensor_shape() = shapeToProto(dims);
        if (dtype == "string")
            for (std::int64_t index = 0; index < *count; ++index)
                value.add_string_val(std::string(take(qFromLittleEndian<quint32>(take(4).data()))));
        else if (entry.contains("quantization"))
            expand(Quantisation(entry["quantization"].toObject()), *count, value);
        else
            value.set_tensor_content(std::string(take(*count * elementSize(value.dtype()))));
        if (dtype == "bool")
            for (char& byte : *value.mutable_tensor_content())
                byte = byte == 0 ? 0 : 1;
        return value;
    }

private:
    void spend(std::int64_t bytes)
    {
        m_room -= bytes;
        if (m_room < 0)
            throw Error("its weights take more than the 2 GiB that a graph can hold");
    }

    std::string_view take(std::int64_t count)
    {
        if (count > std::ssize(m_bytes) - m_at)
            throw Error(m_suspect.empty() ? cat("no file holds the weight ", m_name)
                                          : cat("the weight file ", m_suspect,
                                                " is too short: the bytes end before those of ", m_name, " do"));
        return std::string_view(m_bytes).substr(std::exchange(m_at, m_at + count), count);
    }

    void expand(const Quantisation& quantisation, std::int64_t count, tf::TensorProto& value)
    {
        if (!quantisation.isKnown() || (value.dtype() != tf::DT_FLOAT && value.dtype() != tf::DT_INT32))
            throw Error(cat("the weight ", m_name, " has a quantisation that TensorFlow.js lacks"));
        const std::string_view codes = take(count * quantisation.width());
        spend(count * (4 - quantisation.width()));
        Array numbers(value.dtype(), {count});
        for (std::int64_t index = 0; index < count; ++index) {
            const double number =
                quantisation.decode(quantisation.width() == 1 ? static_cast<std::uint8_t>(codes[index])
                                                              : qFromLittleEndian<quint16>(&codes[2 * index]));
            if (value.dtype() == tf::DT_FLOAT)
                numbers.set(index, number);
            else
                numbers.set<std::int64_t>(index, nearestInt32(number));
        }
        value.set_tensor_content(std::string(numbers.bytes()));
    }

    std::int64_t& m_room;
    std::string m_bytes;
    std::int64_t m_at = 0;
    /// The file that is to blame if the bytes run out.
    std::string m_suspect;
    std::string m_name;
};

bool holdsIntegers(ElementKind kind)
{
    return kind == ElementKind::Signed || kind == ElementKind::Unsigned;
}

template <typename Stored>
void appendStored(Stored number, std::string& bytes)
{
    std::array<char, sizeof(Stored)> raw{};
    qToLittleEndian(number, raw.data());
    bytes.append(raw.data(), raw.size());
}

/// Appends nothing unless every element has a code.
bool appendQuantised(const Elements& elements, const Quantisation& quantisation, std::string& bytes)
{
    std::string codes;
    for (std::int64_t index = 0; index < elements.size(); ++index) {
        const std::optional<std::uint16_t> code = quantisation.encode(elements.real(index));
        if (!code)
            return false;
        if (quantisation.width() == 1)
            codes += static_cast<char>(*code);
        else
            appendStored<quint16>(*code, codes);
    }
    bytes += codes;
    return true;
}

void appendElement(const Elements& elements, std::int64_t index, std::string& bytes)
{
    if (elements.kind() == ElementKind::String) {
        appendStored<quint32>(elements.string(index).size(), bytes);
        bytes += elements.string(index);
    } else if (elements.kind() == ElementKind::Bool) {
        bytes += static_cast<char>(elements.integer(index) != 0);
    } else if (holdsIntegers(elements.kind())) {
        appendStored<qint32>(nearestInt32(elements.real(index)), bytes);
    } else {
        appendStored(static_cast<float>(elements.real(index)), bytes);
        if (elements.kind() == ElementKind::Complex)
            appendStored(static_cast<float>(elements.complex(index).imag()), bytes);
    }
}
} // namespace

std::map<std::string, tf::TensorProto> readTfjsWeights(const QJsonArray& manifest, const ShardReader& readShard)
{
    std::map<std::string, tf::TensorProto> weights;
    std::int64_t room = maxFileBytes;
    for (const auto& group : manifest) {
        GroupReader reader(group.toObject(), readShard, room);
        for (const auto& entry : group.toObject()["weights"].toArray())
            weights[entry.toObject()["name"].toString().toStdString()] = reader.read(entry.toObject());
    }
    return weights;
}

tf::TensorProto withNodeDtype(tf::TensorProto weight, DType type)
{
    const ElementKind kind = elementKind(type);
    const ElementKind stored = elementKind(weight.dtype());
    if (type == weight.dtype() || !Array::canHold(type) || kind == ElementKind::String || stored == ElementKind::String)
        return weight;
    const Elements elements(weight);
    Array converted(type, elements.dims());
    for (std::int64_t index = 0; index < elements.size(); ++index) {
        if (kind == ElementKind::Complex)
            converted.set(index, elements.complex(index));
        else if (kind == ElementKind::Real)
            converted.set(index, elements.real(index));
        else
            converted.set<std::int64_t>(index, nearestInt32(elements.real(index)));
    }
    return converted.toProto();
}

QJsonObject writeTfjsWeight(const std::string& name, const tf::TensorProto& value, const QJsonObject& quantisation,
                            std::string& bytes)
{
    if (elementKind(value.dtype()) == ElementKind::Opaque)
        throw Error(
            cat("the constant ", name, " is of the dtype ", dtypeName(value.dtype()), ", which TensorFlow.js lacks"));
    const Elements elements(value);
    const ElementKind kind = elements.kind();
    if (std::ssize(bytes) + elements.size() * (kind == ElementKind::Bool ? 1 : 4) > maxFileBytes)
        throw Error("its weights would take more than 2 GiB");
    QJsonArray shape;
    for (const std::int64_t size : elements.dims())
        shape.append(static_cast<qint64>(size));
    const char* dtype = kind == ElementKind::String    ? "string"
                        : kind == ElementKind::Bool    ? "bool"
                        : kind == ElementKind::Complex ? "complex64"
                        : holdsIntegers(kind)          ? "int32"
                                                       : "float32";
    QJsonObject entry{{"name", toQt(name)}, {"shape", shape}, {"dtype", dtype}};
    if (const Quantisation packing(quantisation);
        packing.isKnown() && kind == ElementKind::Real && appendQuantised(elements, packing, bytes))
        entry["quantization"] = quantisation;
    else if (value.dtype() == tf::DT_FLOAT && !value.tensor_content().empty())
        bytes += value.tensor_content();
    else
        for (std::int64_t index = 0; index < elements.size(); ++index)
            appendElement(elements, index, bytes);
    return entry;
}
} // namespace graft
