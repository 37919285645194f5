#include "ui/values/value_grid.h"

#include "model/base/text.h"
#include "ui/painting/lettering.h"
#include "ui/widgets/keys.h"

#include <QKeyEvent>
#include <QLineEdit>
#include <QPainter>
#include <QScrollBar>

namespace graft {
ValueGrid::ValueGrid(QWidget* parent) : QAbstractScrollArea(parent), m_editor(new QLineEdit(viewport()))
{
    setAccessibleName("Values");
    setFocusPolicy(Qt::StrongFocus);
    viewport()->setBackgroundRole(QPalette::Base);
    m_editor->setAccessibleName("New value");
    m_editor->setAlignment(Qt::AlignRight);
    m_editor->setMaxLength(INT_MAX);
    m_editor->installEventFilter(this);
    m_editor->hide();
}

void ValueGrid::setPlane(TensorPlane plane)
{
    // The next cell may be being typed while the edit of the last arrives.
    if (plane.rows != m_plane.rows || plane.columns != m_plane.columns) {
        endEditing(false);
        m_row = m_column = 0;
    }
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

int ValueGrid::headerWidth() const
{
    return fontMetrics().horizontalAdvance(QString::number(m_plane.rows)) + 16;
}

QRect ValueGrid::currentRect() const
{
    const QSize cell = cellSize();
    return {QPoint(headerWidth() + (m_column - horizontalScrollBar()->value()) * cell.width(),
                   (m_row - verticalScrollBar()->value() + 1) * cell.height()),
            cell};
}

QString ValueGrid::currentText() const
{
    return toQt(m_plane.elements->text(m_plane.indexAt(m_row, m_column)));
}

void ValueGrid::moveTo(std::int64_t row, std::int64_t column)
{
    const auto follow = [](QScrollBar* bar, std::int64_t wanted, std::int64_t count) {
        const std::int64_t place = std::clamp<std::int64_t>(wanted, 0, count - 1);
        bar->setValue(std::clamp<std::int64_t>(bar->value(), place - bar->pageStep() + 1, place));
        return place;
    };
    m_row = follow(verticalScrollBar(), row, m_plane.rows);
    m_column = follow(horizontalScrollBar(), column, m_plane.columns);
    viewport()->update();
}

bool ValueGrid::moveToPoint(QPoint point)
{
    const QSize cell = cellSize();
    const std::int64_t row = std::int64_t{verticalScrollBar()->value()} + point.y() / cell.height() - 1;
    const std::int64_t column =
        std::int64_t{horizontalScrollBar()->value()} + (point.x() - headerWidth()) / cell.width();
    if (point.y() < cell.height() || point.x() < headerWidth() || row >= m_plane.rows || column >= m_plane.columns)
        return false;
    // Without scrolling, or the second click of two would hit another cell.
    m_row = row;
    m_column = column;
    viewport()->update();
    return true;
}

void ValueGrid::startEditing()
{
    if (!isEditable)
        return;
    moveTo(m_row, m_column);
    m_editing = m_plane.indexAt(m_row, m_column);
    m_editor->setGeometry(currentRect());
    m_editor->setText(currentText());
    m_editor->selectAll();
    m_editor->show();
    m_editor->setFocus();
}

void ValueGrid::endEditing(bool commit)
{
    const std::optional<std::int64_t> index = std::exchange(m_editing, std::nullopt);
    if (!index)
        return;
    if (m_editor->hasFocus())
        setFocus();
    m_editor->hide();
    if (const QString text = m_editor->text().trimmed();
        commit && !text.isEmpty() && text != toQt(m_plane.elements->text(*index)))
        Q_EMIT edited(*index, text);
}

bool ValueGrid::eventFilter(QObject* watched, QEvent* event)
{
    if (watched != m_editor)
        return QAbstractScrollArea::eventFilter(watched, event);
    if (event->type() == QEvent::FocusOut) {
        const Qt::FocusReason reason = static_cast<QFocusEvent*>(event)->reason();
        if (reason != Qt::PopupFocusReason && reason != Qt::ActiveWindowFocusReason)
            endEditing(true);
        return false;
    }
    if (event->type() != QEvent::KeyPress)
        return false;
    // These would otherwise go on to the table, or close the dialog.
    const int key = static_cast<QKeyEvent*>(event)->key();
    if (pressesEnter(*event) || key == Qt::Key_Escape) {
        endEditing(key != Qt::Key_Escape);
        return true;
    }
    return false;
}

void ValueGrid::keyPressEvent(QKeyEvent* event)
{
    if (m_plane.rows == 0 || m_plane.columns == 0) {
        event->ignore();
        return;
    }
    const int page = verticalScrollBar()->pageStep();
    const std::map<int, QPoint> moves{{Qt::Key_Left, {-1, 0}},      {Qt::Key_Right, {1, 0}},
                                      {Qt::Key_Up, {0, -1}},        {Qt::Key_Down, {0, 1}},
                                      {Qt::Key_PageUp, {0, -page}}, {Qt::Key_PageDown, {0, page}}};
    const bool isText = !event->text().isEmpty() && event->text()[0].isPrint() &&
                        !event->modifiers().testAnyFlags(Qt::ControlModifier | Qt::AltModifier);
    if (const auto move = moves.find(event->key()); move != moves.end()) {
        endEditing(true);
        moveTo(m_row + move->second.y(), m_column + move->second.x());
    } else if (isText || pressesEnter(*event) || event->key() == Qt::Key_F2) {
        if (!m_editing)
            startEditing();
        if (isText)
            m_editor->insert(event->text());
    } else {
        event->ignore();
    }
}

void ValueGrid::mousePressEvent(QMouseEvent* event)
{
    endEditing(true);
    moveToPoint(event->position().toPoint());
}

void ValueGrid::mouseDoubleClickEvent(QMouseEvent* event)
{
    if (moveToPoint(event->position().toPoint()))
        startEditing();
}

void ValueGrid::scrollContentsBy(int /*dx*/, int /*dy*/)
{
    endEditing(true);
    viewport()->update();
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
    const int left = headerWidth();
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
            const bool isCurrent = row == m_row && column == m_column;
            if (isCurrent)
                painter.fillRect(QRect(QPoint(x, y), cell), palette().highlight());
            write({QPoint(x, y), cell}, labelText(m_plane.elements->text(m_plane.indexAt(row, column))),
                  isCurrent ? QPalette::HighlightedText : QPalette::Text);
        }
    }
}

void ValueGrid::resizeEvent(QResizeEvent* /*event*/)
{
    fitScrollBars();
}
} // namespace graft
