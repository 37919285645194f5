#include "ui/widgets/rows_view.h"

#include "ui/document/descriptions.h"
#include "ui/widgets/keys.h"
#include "ui/widgets/look.h"
#include "ui/widgets/short_names.h"

#include <QHeaderView>
#include <QPainter>
#include <QStyledItemDelegate>

namespace graft {
namespace {
/// The stock delegate lays each text out five times, which is too slow for showing a walk within one repaint.
class PlainCellDelegate : public QStyledItemDelegate {
public:
    PlainCellDelegate(int mainColumn, QObject* parent) : QStyledItemDelegate(parent), m_mainColumn(mainColumn) {}

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        constexpr int margin = spacing::medium - 2;
        constexpr int iconSide = 16;
        option.widget->style()->drawPrimitive(QStyle::PE_PanelItemViewItem, &option, painter, option.widget);
        if (option.state.testFlag(QStyle::State_HasFocus) && !option.state.testFlag(QStyle::State_Selected)) {
            painter->setPen(option.palette.color(QPalette::Link));
            painter->drawRect(option.rect.adjusted(0, 0, -1, -1));
        }
        QRect place = option.rect.adjusted(margin, 0, -margin, 0);
        if (const auto icon = index.data(Qt::DecorationRole).value<QIcon>(); !icon.isNull()) {
            icon.paint(painter, {place.left(), place.center().y() - iconSide / 2 + 1, iconSide, iconSide});
            place.setLeft(place.left() + iconSide + margin);
        }
        const bool isFaint = index.column() > 0 && index.column() != m_mainColumn;
        const QPalette::ColorRole ink = isFaint ? QPalette::PlaceholderText : QPalette::Text;
        painter->setPen(option.palette.color(ink));
        const QFontMetrics& metrics = option.fontMetrics;
        painter->drawText(place.left(), place.top() + (place.height() - metrics.height()) / 2 + metrics.ascent(),
                          option.textElideMode == Qt::ElideMiddle
                              ? shortName(index, metrics, place.width())
                              : metrics.elidedText(index.data().toString(), option.textElideMode, place.width()));
    }

private:
    int m_mainColumn;
};
} // namespace

class RowsView::Rows : public QAbstractTableModel {
public:
    Rows(int columns, QObject* parent) : QAbstractTableModel(parent), m_columns(columns) {}

    void set(int count, std::function<RowCells(int)> cells)
    {
        beginResetModel();
        m_count = count;
        m_cells = std::move(cells);
        endResetModel();
    }

    int rowCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : m_count; }

    int columnCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : m_columns; }

    QVariant data(const QModelIndex& index, int role) const override
    {
        if (!index.isValid())
            return {};
        if (role == Qt::DisplayRole)
            return m_cells(index.row()).texts.value(index.column());
        if (role == Qt::ToolTipRole)
            return plainTip(m_cells(index.row()).texts.join('\n').trimmed());

        const QIcon icon = role == Qt::DecorationRole && index.column() == 0 ? m_cells(index.row()).icon : QIcon();
        return icon.isNull() ? QVariant() : icon;
    }

private:
    int m_columns;
    int m_count = 0;
    std::function<RowCells(int)> m_cells;
};

RowsView::RowsView(const QString& accessibleName, const std::vector<int>& widths, QWidget* parent)
    : QTableView(parent)
    , m_rows(new Rows(std::ssize(widths), this))
    , m_widths(widths)
    , m_needs(widths.size())
{
    setAccessibleName(accessibleName);
    QTableView::setModel(m_rows);
    setItemDelegate(new PlainCellDelegate(std::ranges::find(widths, 0) - widths.begin(), this));
    setShowGrid(false);
    setWordWrap(false);
    setTabKeyNavigation(false);
    setTextElideMode(Qt::ElideMiddle);
    setSelectionBehavior(SelectRows);
    setSelectionMode(SingleSelection);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setMinimumHeight(2 * fontMetrics().height());
    verticalHeader()->hide();
    verticalHeader()->setMinimumSectionSize(0);
    verticalHeader()->setDefaultSectionSize(rowHeightFor(fontMetrics()));
    horizontalHeader()->hide();
    sizeColumns();
    connect(this, &QTableView::clicked, this, [this](const QModelIndex& index) { Q_EMIT chosen(index.row()); });
}

void RowsView::setRows(int count, std::function<RowCells(int)> cells)
{
    constexpr int mostMeasured = 24;
    constexpr int margins = 2 * spacing::medium;
    constexpr int iconRoom = 22;
    std::ranges::fill(m_needs, 0);
    for (int row = 0; row < count; row += row < mostMeasured / 2 ? 1 : 1 + count / mostMeasured) {
        const RowCells sample = cells(row);
        for (int column = 0; column < std::ssize(m_needs); ++column)
            m_needs[column] =
                std::max(m_needs[column], fontMetrics().horizontalAdvance(sample.texts.value(column)) + margins +
                                              (column == 0 && !sample.icon.isNull() ? iconRoom : 0));
    }
    m_rows->set(count, std::move(cells));
    sizeColumns();
}

void RowsView::sizeColumns()
{
    const auto usual = [this](std::size_t column) {
        return m_widths[column] * fontMetrics().averageCharWidth() + spacing::medium;
    };
    // Beyond what each needs of its usual width.
    int spare = viewport()->width();
    for (std::size_t column = 0; column < m_widths.size(); ++column)
        spare -= m_widths[column] == 0 ? m_needs[column] : std::min(m_needs[column], usual(column));
    for (int column = 0; column < std::ssize(m_widths); ++column) {
        horizontalHeader()->setSectionResizeMode(column,
                                                 m_widths[column] == 0 ? QHeaderView::Stretch : QHeaderView::Fixed);
        if (m_widths[column] == 0)
            continue;
        const int least = std::min(m_needs[column], usual(column));
        const int more = std::clamp(spare, 0, std::max(m_needs[column], usual(column)) - least);
        setColumnWidth(column, least + more);
        spare -= more;
    }
}

void RowsView::resizeEvent(QResizeEvent* event)
{
    QTableView::resizeEvent(event);
    sizeColumns();
}

bool RowsView::event(QEvent* event)
{
    if (removable && event->type() == QEvent::ShortcutOverride &&
        static_cast<QKeyEvent*>(event)->key() == Qt::Key_Delete)
        event->accept();
    return QTableView::event(event);
}

void RowsView::keyPressEvent(QKeyEvent* event)
{
    const int before = currentRow();
    if (before >= 0 && removable && event->key() == Qt::Key_Delete) {
        Q_EMIT removalRequested(before);
    } else if (before >= 0 && pressesEnter(*event)) {
        Q_EMIT chosen(before);

    } else {
        QTableView::keyPressEvent(event);
        if (currentRow() != before && currentRow() >= 0)
            Q_EMIT chosen(currentRow());
    }
}
} // namespace graft
