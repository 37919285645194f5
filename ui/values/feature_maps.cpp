#include "ui/values/feature_maps.h"

#include "model/base/text.h"
#include "model/run/figures.h"
#include "ui/painting/theme.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

namespace graft {
namespace {
constexpr int tileGap = 6;

/// One example of a picture-like tensor, sampled to a size that is quick to draw.
class ChannelReader {
public:
    ChannelReader(const Elements& elements, ChannelOrder order) : m_elements(elements)
    {
        const auto last = std::span(elements.dims()).last(3);
        const bool isFirst = order == ChannelOrder::First;
        channels = last[isFirst ? 0 : 2];
        rows = last[isFirst ? 1 : 0];
        columns = last[isFirst ? 2 : 1];
        m_channelStride = isFirst ? rows * columns : 1;
        m_pixelStride = isFirst ? 1 : channels;
    }

    [[nodiscard]] QSize size() const
    {
        const std::int64_t most = channels > 64 ? 96 : 256;
        return QSize(std::min(columns, most), std::min(rows, most));
    }

    [[nodiscard]] std::vector<double> samples(std::int64_t channel) const
    {
        const QSize sampled = size();
        std::vector<double> values;
        for (int y = 0; y < sampled.height(); ++y)
            for (int x = 0; x < sampled.width(); ++x)
                values.push_back(m_elements.number(
                    channel * m_channelStride +
                    (y * rows / sampled.height() * columns + x * columns / sampled.width()) * m_pixelStride));
        return values;
    }

    std::int64_t rows = 0;
    std::int64_t columns = 0;
    std::int64_t channels = 0;

private:
    const Elements& m_elements;
    std::int64_t m_channelStride = 0;
    std::int64_t m_pixelStride = 0;
};

struct FiniteRange {
    double least = NAN;
    double most = NAN;

    void include(const std::vector<double>& values)
    {
        for (const double value : values) {
            least = std::isfinite(value) ? std::fmin(least, value) : least;
            most = std::isfinite(value) ? std::fmax(most, value) : most;
        }
    }

    [[nodiscard]] double shareOf(double value) const
    {
        return most > least && std::isfinite(value) ? (value / 2 - least / 2) / (most / 2 - least / 2) : 0;
    }

    [[nodiscard]] QString text() const
    {
        return std::isnan(least) ? "nothing finite" : toQt(cat(briefNumber(least), " to ", briefNumber(most)));
    }
};

/// From dark to light, through blue and red.
QRgb glow(double share)
{
    static const std::array stops{QColor(0x0c0c1e), QColor(0x4b2a8c), QColor(0xc8456a), QColor(0xf9a03f),
                                  QColor(0xfdf6c3)};
    const double place = share * (stops.size() - 1);
    const std::size_t below = std::min<std::size_t>(place, stops.size() - 2);
    return mix(stops[below], stops[below + 1], place - below).rgb();
}

template <typename Colour>
QImage imageOf(QSize size, const Colour& colour)
{
    QImage image(size, QImage::Format_RGB32);
    for (int index = 0; index < size.width() * size.height(); ++index)
        image.setPixel(index % size.width(), index / size.width(), colour(index));
    return image;
}

FeatureMap colourMap(const ChannelReader& reader)
{
    const std::array planes{reader.samples(0), reader.samples(1), reader.samples(2)};
    FiniteRange range;
    for (const std::vector<double>& plane : planes)
        range.include(plane);
    const auto level = [&](int channel, int index) { return qRound(255 * range.shareOf(planes[channel][index])); };
    return {imageOf(reader.size(), [&](int index) { return qRgb(level(0, index), level(1, index), level(2, index)); }),
            "as RGB", range.text()};
}
} // namespace

bool hasFeatureMaps(const Elements& elements, ChannelOrder order)
{
    const std::size_t rank = elements.dims().size();
    if ((rank != 3 && rank != 4) || elements.size() == 0 || elements.kind() == ElementKind::String)
        return false;
    const ChannelReader reader(elements, order);
    return reader.rows > 1 && reader.columns > 1;
}

std::vector<FeatureMap> featureMapsOf(const Elements& elements, ChannelOrder order, const Progress& progress)
{
    constexpr std::int64_t mostChannels = 4096;
    constexpr QRgb nonFiniteColour = 0xff00b050;
    const ChannelReader reader(elements, order);
    std::vector<FeatureMap> maps;
    if (reader.channels == 3)
        maps.push_back(colourMap(reader));
    for (std::int64_t channel = 0; channel < std::min(reader.channels, mostChannels); ++channel) {
        progress.throwIfCancelled();
        const std::vector<double> samples = reader.samples(channel);
        FiniteRange range;
        range.include(samples);
        const auto colour = [&](int index) {
            return std::isfinite(samples[index]) ? glow(range.shareOf(samples[index])) : nonFiniteColour;
        };
        maps.push_back({imageOf(reader.size(), colour), QString::number(channel),
                        QString("Channel %1: %2").arg(channel).arg(range.text())});
    }
    return maps;
}

FeatureSheet::FeatureSheet(QWidget* parent) : QWidget(parent)
{
    setAccessibleName("Feature maps");
}

void FeatureSheet::setMaps(std::vector<FeatureMap> maps)
{
    m_maps = std::move(maps);
    fitHeight();
    update();
}

QRect FeatureSheet::tileRect(int index) const
{
    const int wanted = m_maps.size() <= 4 ? 170 : m_maps.size() <= 24 ? 130 : 84;
    const int across = std::max(1, (width() - tileGap) / (wanted + tileGap));
    const int side = std::max(16, (width() - tileGap) / across - tileGap);
    const QSize tile = m_maps[0].image.size().scaled(side, side, Qt::KeepAspectRatio).expandedTo({16, 16});
    return {QPoint(tileGap + index % across * (side + tileGap),
                   tileGap + index / across * (tile.height() + fontMetrics().height() + tileGap)),
            tile};
}

void FeatureSheet::fitHeight()
{
    setMinimumHeight(m_maps.empty() ? 0 : tileRect(m_maps.size() - 1).bottom() + fontMetrics().height() + tileGap);
}

void FeatureSheet::resizeEvent(QResizeEvent* /*event*/)
{
    fitHeight();
}

bool FeatureSheet::event(QEvent* event)
{
    if (event->type() != QEvent::ToolTip)
        return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    for (int index = 0; index < std::ssize(m_maps); ++index)
        if (tileRect(index).contains(help->pos()))
            QToolTip::showText(help->globalPos(), m_maps[index].tip, this, tileRect(index));
    return true;
}

void FeatureSheet::paintEvent(QPaintEvent* event)
{
    QPainter painter(this);
    painter.setPen(Theme::from(palette()).faintText);
    for (int index = 0; index < std::ssize(m_maps); ++index) {
        const QRect tile = tileRect(index);
        const QRect captioned = tile.adjusted(0, 0, 0, fontMetrics().height());
        if (!captioned.intersects(event->rect()))
            continue;
        painter.drawImage(tile, m_maps[index].image);
        painter.drawText(captioned, Qt::AlignBottom | Qt::AlignLeft, m_maps[index].caption);
    }
}
} // namespace graft
