#include "ui/values/value_grid.h"

#include "ui/painting/lettering.h"

#include <QPainter>
#include <QScrollBar>

namespace graft {
ValueGrid::ValueGrid(QWidget* parent) : QAbstractScrollArea(parent)
{
    setAccessibleName("Values");
    setFocusPolicy(Qt::StrongFocus);
    viewport()->setBackgroundRole(QPalette::Base);
}

void ValueGrid::setPlane(TensorPlane plane)
{
    m_plane = std::move(plane);
    fitScrollBars();
    viewport()->update();
}

QSize ValueGrid::cellSize() const
{
    const bool isWide = m_plane.elements && m_plane.elements->kind() >= ElementKind::Complex;
    const DType type = m_plane.elements ? m_plane.elements->dtype() : tf::DT_FLOAT;
    const bool isPrecise =
        type == tf::DT_DOUBLE || type == tf::DT_INT64 || type == tf::DT_UINT64 || type == tf::DT_COMPLEX128;
    // A number that is cut short reads as another, so the longest must fit.
    const int longest = fontMetrics().horizontalAdvance(isPrecise ? "-1.2345678901234567e+308" : "-0.000123456789");
    return {longest * (isWide ? 3 : 1) + 10, fontMetrics().height() + 6};
}

void ValueGrid::fitScrollBars()
{
    const auto fit = [](QScrollBar* bar, std::int64_t count, int shown) {
        bar->setRange(0, std::clamp<std::int64_t>(count - shown, 0, INT_MAX));
        bar->setPageStep(shown);
    };
    fit(verticalScrollBar(), m_plane.rows, std::max(1, viewport()->height() / cellSize().height() - 1));
    fit(horizontalScrollBar(), m_plane.columns, std::max(1, viewport()->width() / cellSize().width() - 1));
}

void ValueGrid::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(viewport());
    const QSize cell = cellSize();
    const int left = fontMetrics().horizontalAdvance(QString::number(m_plane.rows)) + 16;
    const auto write = [&](const QRect& place, const QString& text, QPalette::ColorRole role) {
        painter.setPen(palette().color(role));
        painter.drawText(place.adjusted(0, 0, -6, 0), Qt::AlignRight | Qt::AlignVCenter,
                         fontMetrics().elidedText(text, Qt::ElideMiddle, place.width() - 8));
    };
    painter.fillRect(0, 0, width(), cell.height(), palette().window());
    painter.fillRect(0, 0, left, height(), palette().window());
    const std::int64_t firstRow = verticalScrollBar()->value();
    for (std::int64_t row = firstRow, y = cell.height(); row < m_plane.rows && y < height();
         ++row, y += cell.height()) {
        if (row % 2 == 1)
            painter.fillRect(left, y, width(), cell.height(), palette().alternateBase());
        write(QRect(0, y, left, cell.height()), QString::number(row), QPalette::PlaceholderText);
        for (std::int64_t column = horizontalScrollBar()->value(), x = left; column < m_plane.columns && x < width();
             ++column, x += cell.width()) {
            if (row == firstRow)
                write({QPoint(x, 0), cell}, QString::number(column), QPalette::PlaceholderText);
            write({QPoint(x, y), cell}, labelText(m_plane.elements->text(m_plane.indexAt(row, column))),
                  QPalette::Text);
        }
    }
}

void ValueGrid::resizeEvent(QResizeEvent* /*event*/)
{
    fitScrollBars();
}
} // namespace graft
