#include "model/run/feed_values.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/platform/files.h"
#include "model/run/held_value.h"
#include "model/run/pictures.h"
#include "model/values/elements.h"
#include "model/values/npy.h"
#include "model/values/small_floats.h"
#include "model/values/tensor_text.h"

#include <QFile>
#include <QRegularExpression>

#include <bit>
#include <random>

namespace graft {
namespace {

tf::TensorProto emptyTensor(DType type, const Dims& dims)
{
    if (elementKind(type) == ElementKind::Opaque)
        throw Refusal(cat("no value of the dtype ", dtypeName(type), " can be made"));
    const std::optional<std::int64_t> count = elementCount(dims);
    if (!count || *count > mostFedElements)
        throw Refusal(cat("the shape ", shapeText(dims), " has more than ", withCommas(mostFedElements), " elements"));
    tf::TensorProto tensor;
    tensor.set_dtype(type);
    *tensor.mutable_tensor_shape() = shapeToProto(dims);
    return tensor;
}

void appendBits(tf::TensorProto& tensor, std::uint64_t bits, int size)
{
    tensor.mutable_tensor_content()->append(reinterpret_cast<const char*>(&bits), size);
}

void appendInteger(tf::TensorProto& tensor, std::int64_t number)
{
    const int size = elementSize(tensor.dtype());
    const int bits = tensor.dtype() == tf::DT_BOOL ? 1 : 8 * size;
    const bool isSigned = elementKind(tensor.dtype()) == ElementKind::Signed;
    const std::int64_t high = number >> std::min(63, isSigned ? bits - 1 : bits);
    if (high != 0 && (high != -1 || !isSigned))
        throw Refusal(cat(number, " is not a value that ", dtypeName(tensor.dtype()), " can hold"));
    appendBits(tensor, number, size);
}

/// For a real or a complex dtype.
void appendReal(tf::TensorProto& tensor, std::complex<double> number)
{
    const DType type = tensor.dtype();
    const int parts = elementKind(type) == ElementKind::Complex ? 2 : 1;
    const int size = elementSize(type) / parts;
    for (int part = 0; part < parts; ++part) {
        const double real = part == 0 ? number.real() : number.imag();
        if (size == sizeof(double))
            appendBits(tensor, std::bit_cast<std::uint64_t>(real), size);
        else if (size == sizeof(float))
            appendBits(tensor, std::bit_cast<std::uint32_t>(static_cast<float>(real)), size);
        else if (const std::optional<std::uint32_t> bits = encodeSmallFloat(type, real))
            appendBits(tensor, *bits, size);
        else
            throw Refusal(cat(real, " is not a value that ", dtypeName(type), " can hold"));
    }
}

bool isInexact(ElementKind kind)
{
    return kind == ElementKind::Real || kind == ElementKind::Complex;
}

tf::TensorProto convertedValue(const tf::TensorProto& value, DType type)
{
    const Elements from(value);
    const ElementKind kind = elementKind(type);
    // The kinds are in the order in which each can hold the one before.
    if (from.kind() == ElementKind::String || kind == ElementKind::String ||
        (isInexact(from.kind()) && from.kind() > kind))
        throw Refusal(cat("it needs ", dtypeName(type), ", and the value is ", dtypeName(value.dtype())));
    tf::TensorProto tensor = emptyTensor(type, from.dims());
    for (std::int64_t index = 0; index < from.size(); ++index) {
        if (isInexact(kind))
            appendReal(tensor, from.complex(index));
        else
            appendInteger(tensor, from.integer(index));
    }
    return tensor;
}

/// One string, as often as the shape asks.
tf::TensorProto stringFor(const Input& input, const std::string& text)
{
    Dims dims = input.shape.value_or(input.likelyShape);
    std::ranges::replace(dims, unknownDim, 1);
    tf::TensorProto tensor = emptyTensor(tf::DT_STRING, dims);
    for (std::int64_t left = *elementCount(dims); left > 0; --left)
        tensor.add_string_val(text);
    return tensor;
}

std::mt19937_64 generatorFor(const Input& input, const Draw& draw)
{
    const auto trial = draw.trial - allTrials.data();
    const std::string key =
        cat(draw.seed, ' ', input.name, trial + draw.variation > 0 ? cat(' ', trial, ' ', draw.variation) : "");
    std::seed_seq seeds(key.begin(), key.end());
    return std::mt19937_64(seeds);
}

tf::TensorProto randomFiles(const Input& input, const Draw& draw,
                            const std::function<std::string(std::mt19937_64&)>& make)
{
    std::mt19937_64 random = generatorFor(input, draw);
    const Dims dims = randomShapeOf(input, draw.trial->examples);
    tf::TensorProto tensor = emptyTensor(tf::DT_STRING, dims);
    for (std::int64_t left = *elementCount(dims); left > 0; --left)
        tensor.add_string_val(make(random));
    return tensor;
}
} // namespace

tf::TensorProto valueFromFile(const Input& input, const std::string& path)
{
    const std::string bytes = readFile(path);
    if (bytes.starts_with("\x93NUMPY")) {
        try {
            return parseNpy(bytes);
        } catch (const Error& error) {
            throw FileError(cat("cannot read ", path, ": ", error.what()));
        }
    }
    if (input.dtype == tf::DT_STRING)
        return stringFor(input, bytes);
    const std::optional<Pixels> pixels = decodePicture(bytes, input.shape);
    if (!pixels)
        throw FileError(cat("cannot read ", path, ": it is neither an .npy file nor a picture"));
    tf::TensorProto tensor = emptyTensor(tf::DT_UINT8, pixels->dims);
    tensor.set_tensor_content(pixels->values.data(), pixels->values.size());
    return tensor;
}

tf::TensorProto valueFittedTo(const Input& input, tf::TensorProto value)
{
    if (elementCount(shapeFromProto(value.tensor_shape())).value_or(INT64_MAX) > mostFedElements)
        throw Refusal(cat("the value has more than ", withCommas(mostFedElements), " elements"));
    if (const Shape shape = shapeFromProto(value.tensor_shape()); !compatible(shape, input.shape))
        throw Refusal(cat("it needs the shape ", shapeText(input.shape), ", and the value has ", shapeText(shape)));
    if (accepts(input.dtype, value.dtype()))
        return value;
    return convertedValue(value, input.dtype);
}

tf::TensorProto valueFromText(const Input& input, const std::string& text)
{
    if (text.starts_with('@'))
        return valueFittedTo(input, valueFromFile(input, text.substr(1)));
    if (input.dtype == tf::DT_STRING && !text.starts_with('[') && !text.starts_with('"'))
        return stringFor(input, text);
    if (text.find('.') != std::string::npos && !parseNumber<double>(text) && QFile::exists(toQt(text)))
        throw UsageError(cat("write @ before the name of a file, as in @", text));
    if (QRegularExpression("[.][A-Za-z]{3,4}$").match(toQt(text)).hasMatch())
        throw UsageError(cat("there is no file named ", text));
    const tf::TensorProto value =
        parseTensor(text, input.dtype == tf::DT_INVALID ? std::nullopt : std::optional(input.dtype));
    const bool isOneString = input.dtype == tf::DT_STRING && value.tensor_shape().dim().empty();
    return isOneString ? stringFor(input, value.string_val(0)) : valueFittedTo(input, value);
}

Dims randomShapeOf(const Input& input, int examples)
{
    constexpr std::int64_t openSize = 32;
    Dims dims = input.shape.value_or(input.likelyShape);
    for (std::size_t axis = 0; axis < dims.size(); ++axis)
        if (dims[axis] == unknownDim)
            dims[axis] = axis == 0 ? examples : openSize;
    return dims;
}

tf::TensorProto randomValue(const Input& input, const Draw& draw)
{
    const Trial& trial = *draw.trial;
    std::mt19937_64 random = generatorFor(input, draw);
    const Dims dims = randomShapeOf(input, trial.examples);
    tf::TensorProto tensor = emptyTensor(input.dtype, dims);
    const ElementKind kind = elementKind(input.dtype);
    // No more bits than the dtype has, or rounding could give 1.
    const int bits = !isSmallFloat(input.dtype) ? 24 : elementSize(input.dtype) == 2 ? 8 : 2;
    const auto real = [&] {
        return trial.least +
               (trial.most - trial.least) * std::ldexp(static_cast<double>(random() >> (64 - bits)), -bits);
    };
    const auto below = [&](int limit) { return static_cast<int>(((random() >> 32) * limit) >> 32); };
    for (std::int64_t left = *elementCount(dims); left > 0; --left) {
        if (kind == ElementKind::String) {
            std::string& word = *tensor.add_string_val();
            std::generate_n(std::back_inserter(word), 4, [&] { return static_cast<char>('a' + random() % 26); });
        } else if (isInexact(kind)) {
            const double first = real();
            appendReal(tensor, {first, kind == ElementKind::Complex ? real() : 0});
        } else if (kind == ElementKind::Bool) {
            appendInteger(tensor, !dims.empty() || trial.flags == Trial::Flags::Mixed ? below(2)
                                  : trial.flags == Trial::Flags::True                 ? 1
                                                                                      : 0);
        } else {
            appendInteger(tensor,
                          below(input.dtype == tf::DT_UINT8 ? std::max(trial.integers, static_cast<int>(trial.most))
                                                            : trial.integers));
        }
    }
    return tensor;
}

tf::TensorProto randomPictureFiles(const Input& input, const Draw& draw)
{
    return randomFiles(input, draw, [](std::mt19937_64& random) {
        constexpr std::int64_t side = 32;
        Pixels pixels{{side, side, 3}, std::vector<std::uint8_t>(side * side * 3)};
        const std::uint64_t brightest = 64 + random() % 192;
        std::ranges::generate(pixels.values, [&] { return random() % brightest; });
        return encodePng(pixels);
    });
}

tf::TensorProto randomSoundFiles(const Input& input, const Draw& draw)
{
    return randomFiles(input, draw, [](std::mt19937_64& random) {
        // One second of one channel, in 16 bits.
        constexpr std::uint32_t rate = 16000;
        std::string file;
        const auto append = [&](std::uint32_t number, int size) {
            file.append(reinterpret_cast<const char*>(&number), size);
        };
        file += "RIFF";
        append(36 + 2 * rate, 4);
        file += "WAVEfmt ";
        for (const auto& [number, size] :
             {std::pair(16U, 4), {1, 2}, {1, 2}, {rate, 4}, {2 * rate, 4}, {2, 2}, {16, 2}})
            append(number, size);
        file += "data";
        append(2 * rate, 4);
        const std::uint32_t loudest = 64U << (random() % 9);
        for (std::uint32_t sample = 0; sample < rate; ++sample)
            append(random() % (2 * loudest) - loudest, 2);
        return file;
    });
}
} // namespace graft
