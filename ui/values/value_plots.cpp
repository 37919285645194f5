#include "ui/values/value_plots.h"

#include "ui/painting/theme.h"

#include <QPainter>

namespace graft {
Histogram::Histogram(QWidget* parent) : QWidget(parent)
{
    setAccessibleName("Histogram");
    setMinimumSize(260, 120);
}

void Histogram::setStatistics(Statistics statistics)
{
    m_statistics = std::move(statistics);
    update();
}

void Histogram::paintEvent(QPaintEvent* /*event*/)
{
    const std::vector<std::int64_t>& bins = m_statistics.histogram;
    if (bins.empty())
        return;
    QPainter painter(this);
    const Theme theme = Theme::from(palette());
    const QRectF plot = QRectF(rect()).adjusted(0, 2, 0, -fontMetrics().height() - 3);
    const double step = plot.width() / bins.size();
    const double tallest = std::ranges::max(bins);
    for (std::size_t bin = 0; bin < bins.size(); ++bin) {
        const double height = bins[bin] == 0 ? 0 : std::max(1.0, plot.height() * bins[bin] / tallest);
        painter.fillRect(QRectF(bin * step, plot.bottom() - height, std::max(1.0, step - 1), height), theme.selection);
    }
    painter.setPen(theme.faintText);
    painter.drawLine(plot.bottomLeft(), plot.bottomRight());
    painter.drawText(rect(), Qt::AlignBottom | Qt::AlignLeft, shortNumber(m_statistics.min));
    painter.drawText(rect(), Qt::AlignBottom | Qt::AlignRight, shortNumber(m_statistics.max));
}

HeatMap::HeatMap(QWidget* parent) : QWidget(parent)
{
    setAccessibleName("Heat map");
    setMinimumSize(200, 140);
}

void HeatMap::setPlane(const TensorPlane& plane)
{
    constexpr std::int64_t mostSamples = 400;
    const bool isNumeric = plane.rows > 0 && plane.elements->kind() != ElementKind::String;
    m_image = isNumeric ? QImage(std::min(mostSamples, plane.columns), std::min(mostSamples, plane.rows),
                                 QImage::Format_RGB32)
                        : QImage();
    std::vector<double> samples;
    double largest = 0;
    for (int y = 0; y < m_image.height(); ++y) {
        for (int x = 0; x < m_image.width(); ++x) {
            samples.push_back(plane.elements->number(
                plane.indexAt(y * plane.rows / m_image.height(), x * plane.columns / m_image.width())));
            largest = std::isfinite(samples.back()) ? std::max(largest, std::abs(samples.back())) : largest;
        }
    }
    for (int index = 0; index < std::ssize(samples); ++index) {
        const double value = samples[index];
        const QColor colour = !std::isfinite(value) ? QColor(0x00b050)
                                                    : mix(QColor(0xf7f7f7), QColor(value < 0 ? 0x1f5fae : 0xb8232b),
                                                          largest == 0 ? 0 : std::abs(value) / largest);
        m_image.setPixelColor(index % m_image.width(), index / m_image.width(), colour);
    }
    const bool isSampled = std::max(plane.rows, plane.columns) > mostSamples;
    m_caption = !isNumeric ? "Only numbers have a heat map."
                           : QString("Blue −%1, white 0, red %1; green is NaN or Inf.%2")
                                 .arg(shortNumber(largest), isSampled ? " Sampled." : "");
    update();
}

void HeatMap::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    const QRect plot = rect().adjusted(4, 4, -4, -fontMetrics().height() - 8);
    const QSize size = m_image.size().scaled(plot.size(), Qt::KeepAspectRatio).expandedTo({40, 40});
    painter.drawImage(QRect(plot.topLeft(), size), m_image);
    painter.drawText(rect().adjusted(4, 0, 0, -2), Qt::AlignBottom, m_caption);
}

QString shortNumber(double number)
{
    return std::isnan(number) ? "none" : QString::number(number, 'g', 4);
}
} // namespace graft
