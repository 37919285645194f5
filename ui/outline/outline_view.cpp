#include "ui/outline/outline_view.h"

#include "ui/widgets/look.h"
#include "ui/widgets/short_names.h"

#include <QPainter>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QStyledItemDelegate>

namespace graft {
namespace {
/// Puts a row's detail at its right, where the name leaves room for it or has to.
class OutlineDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    /// Around a row's icon and its name.
    static constexpr int margins = 14;

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        const QString detail = index.data(OutlineModel::detailRole).toString();
        const int needed = option.fontMetrics.horizontalAdvance(detail) + 12;
        const int spare = option.rect.width() - option.decorationSize.width() - margins -
                          option.fontMetrics.horizontalAdvance(index.data().toString());
        const bool takesRoom =
            index.data(OutlineModel::needsDetailRole).toBool() && 5 * needed <= 3 * option.rect.width();
        if (detail == index.data().toString() || (needed > spare && !takesRoom)) {
            QStyledItemDelegate::paint(painter, option, index);
            return;
        }
        QStyleOptionViewItem part = option;
        part.rect.setLeft(option.rect.right() + 1 - needed + 4);
        option.widget->style()->drawPrimitive(QStyle::PE_PanelItemViewItem, &part, painter, option.widget);
        part.rect = option.rect.adjusted(0, 0, 4 - needed, 0);
        QStyledItemDelegate::paint(painter, part, index);
        const bool isSelected = option.state.testFlag(QStyle::State_Selected);
        painter->setPen(option.palette.color(isSelected ? QPalette::HighlightedText : QPalette::PlaceholderText));
        painter->drawText(option.rect.adjusted(0, 0, -5, 0), Qt::AlignRight | Qt::AlignVCenter, detail);
    }

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& /*index*/) const override
    {
        return {0, rowHeightFor(option.fontMetrics)};
    }

protected:
    void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override
    {
        QStyledItemDelegate::initStyleOption(option, index);
        option->text =
            shortName(index, option->fontMetrics, option->rect.width() - option->decorationSize.width() - margins);
    }
};
} // namespace

OutlineView::OutlineView(Workspace& workspace, QWidget* parent)
    : QTreeView(parent)
    , m_workspace(workspace)
    , m_job(workspace.jobs, Job::Urgency::Patient)
{
    setObjectName("outline");
    setAccessibleName("Outline");
    QTreeView::setModel(&m_model);
    setItemDelegate(new OutlineDelegate(this));
    setHeaderHidden(true);
    setUniformRowHeights(true);
    setIndentation(13);
    setTextElideMode(Qt::ElideMiddle);
    setSelectionMode(ExtendedSelection);
    setContextMenuPolicy(Qt::CustomContextMenu);
    connect(&workspace.focus, &Focus::graphChanged, this, &OutlineView::rebuild);
    connect(&workspace.focus, &Focus::selectionChanged, this, &OutlineView::followSelection);
    connect(&workspace.picture, &Picture::sceneChanged, this, [this] {
        if (m_foldsParameters != m_workspace.picture.options().foldParameters)
            rebuild();
    });
    connect(this, &QTreeView::clicked, this, &OutlineView::go);
    connect(this, &QTreeView::activated, this, &OutlineView::go);
    connect(this, &QTreeView::expanded, this,
            [this](const QModelIndex& index) { m_openKeys.insert(m_model.tree().key(index.internalId())); });
    connect(this, &QTreeView::collapsed, this,
            [this](const QModelIndex& index) { m_openKeys.erase(m_model.tree().key(index.internalId())); });
    if (workspace.document.isOpen())
        rebuild();
}

void OutlineView::rebuild()
{
    m_foldsParameters = m_workspace.picture.options().foldParameters;
    const auto work = [model = m_workspace.focus.shown(), function = m_workspace.focus.function(),
                       folds = m_foldsParameters](const Progress& progress) {
        return OutlineTree(*model, function, folds, progress);
    };
    m_job.run({}, work, [this](OutlineTree tree) { showTree(std::move(tree)); });
}

void OutlineView::showTree(OutlineTree tree)
{
    const int scrolled = verticalScrollBar()->value();
    {
        const QScopedValueRollback syncing(m_isSyncing, true);
        m_model.setTree(std::move(tree));
        for (std::vector<int> waiting{0}; !waiting.empty();) {
            const std::vector<int>& children = m_model.tree().node(waiting.back()).children;
            waiting.pop_back();
            for (const int child : children)
                if (!m_model.tree().node(child).children.empty() &&
                    ((children.size() == 1 && !m_model.tree().opAt(child)) ||
                     m_openKeys.contains(m_model.tree().key(child))))
                    expand(m_model.indexOf(waiting.emplace_back(child)));
        }
    }
    doItemsLayout();
    verticalScrollBar()->setValue(scrolled);
    followSelection();
}

void OutlineView::followSelection()
{
    // The view recurses once for each level that it shows.
    constexpr int deepestShown = 200;
    if (m_isSyncing || m_model.tree().function() != m_workspace.focus.function())
        return;
    const QScopedValueRollback syncing(m_isSyncing, true);
    const int node = m_model.tree().nodeOf(m_workspace.focus.selection());
    int depth = 0;
    for (int outer = node; outer != 0; outer = m_model.tree().node(outer).parent)
        ++depth;
    if (node == 0 || depth > deepestShown) {
        clearSelection();
        return;
    }
    selectionModel()->setCurrentIndex(m_model.indexOf(node), QItemSelectionModel::ClearAndSelect);
    scrollTo(currentIndex());
}

void OutlineView::selectionChanged(const QItemSelection& selected, const QItemSelection& deselected)
{
    QTreeView::selectionChanged(selected, deselected);
    if (m_isSyncing || m_model.tree().function() != m_workspace.focus.function())
        return;
    const QScopedValueRollback syncing(m_isSyncing, true);
    const QModelIndexList rows = selectedIndexes();
    if (rows.size() == 1 && !m_model.tree().selectionOf(rows[0].internalId()).isEmpty()) {
        m_workspace.focus.goTo(m_model.tree().selectionOf(rows[0].internalId()));
        return;
    }
    OpSet ops;
    for (const QModelIndex& row : rows)
        for (const OpId op : m_model.tree().selectionOf(row.internalId()).ops)
            ops.insert(op);
    m_workspace.focus.select({ops.ids()});
}

void OutlineView::go(const QModelIndex& index)
{
    const OutlineTree::Node& node = m_model.tree().node(index.internalId());
    if (node.kind == OutlineTree::Kind::Function)
        m_workspace.focus.enter(node.label);
    else if (node.kind == OutlineTree::Kind::End)
        m_workspace.focus.goTo("", node.op);
}
} // namespace graft
