#include "model/run/pictures.h"

#include "model/base/error.h"
#include "model/base/text.h"

#include <QBuffer>
#include <QImage>
#include <QImageReader>

namespace graft {
namespace {
/// Where a shape has each size. Negative for one that it lacks.
struct PictureAxes {
    int batch = -1;
    int rows = -1;
    int columns = -1;
    int channels = -1;
};

bool countsChannels(std::int64_t size)
{
    return size == 1 || size == 3 || size == 4;
}

std::optional<PictureAxes> pictureAxes(const Dims& dims)
{
    const int rank = std::ssize(dims);
    if (rank == 2)
        return PictureAxes{-1, 0, 1, -1};
    if (rank != 3 && rank != 4)
        return std::nullopt;
    const int first = rank - 3;
    if (countsChannels(dims.back()))
        return PictureAxes{first - 1, first, first + 1, first + 2};
    if (countsChannels(dims[first]))
        return PictureAxes{first - 1, first + 1, first + 2, first};
    if (dims.back() == unknownDim)
        return PictureAxes{first - 1, first, first + 1, first + 2};
    return rank == 3 ? std::optional(PictureAxes{0, 1, 2, -1}) : std::nullopt;
}
} // namespace

std::optional<Pixels> decodePicture(std::string_view bytes, const Shape& shape)
{
    constexpr std::int64_t mostValues = 1 << 28;
    QByteArray data = QByteArray::fromRawData(bytes.data(), bytes.size());
    QBuffer buffer(&data);
    QImageReader reader(&buffer);
    reader.setAutoTransform(true);
    if (!reader.canRead())
        return std::nullopt;
    QImage image = reader.read();
    if (image.isNull())
        throw Refusal("the picture cannot be read: " + reader.errorString().toLower().toStdString());

    Dims dims = shape.value_or(Dims(4, unknownDim));
    const std::optional<PictureAxes> axes = pictureAxes(dims);
    if (!axes)
        throw Refusal(
            cat("a picture needs a height, a width and 1, 3 or 4 channels, and its shape is ", shapeText(shape)));
    const auto sizeAt = [&](int axis, std::int64_t open) {
        return axis < 0 ? 1 : dims[axis] = dims[axis] == unknownDim ? open : dims[axis];
    };
    const std::int64_t batch = sizeAt(axes->batch, 1);
    const std::int64_t rows = sizeAt(axes->rows, image.height());
    const std::int64_t columns = sizeAt(axes->columns, image.width());
    const std::int64_t channels = sizeAt(axes->channels, 3);
    const std::int64_t count = elementCount(dims).value_or(0);
    if (count == 0 || count > mostValues)
        throw Refusal(cat("no picture can be made of the shape ", shapeText(dims)));

    image = image.scaled(columns, rows, Qt::IgnoreAspectRatio, Qt::SmoothTransformation)
                .convertToFormat(channels == 1   ? QImage::Format_Grayscale8
                                 : channels == 3 ? QImage::Format_RGB888
                                                 : QImage::Format_RGBA8888);
    Pixels pixels{dims, std::vector<std::uint8_t>(count)};
    const bool isPlanar = axes->channels < axes->rows;
    for (std::int64_t row = 0; row < rows; ++row)
        for (std::int64_t column = 0; column < columns; ++column)
            for (std::int64_t channel = 0; channel < channels; ++channel)
                pixels.values[isPlanar ? (channel * rows + row) * columns + column
                                       : (row * columns + column) * channels + channel] =
                    image.constScanLine(row)[column * channels + channel];
    for (std::int64_t index = count / batch; index < count; ++index)
        pixels.values[index] = pixels.values[index - count / batch];
    return pixels;
}

std::string encodePng(const Pixels& pixels)
{
    QBuffer buffer;
    QImage(pixels.values.data(), pixels.dims[1], pixels.dims[0], 3 * pixels.dims[1], QImage::Format_RGB888)
        .save(&buffer, "PNG");
    return buffer.data().toStdString();
}
} // namespace graft
