#include "ui/inspector/inspector.h"

#include "ui/canvas/overlay.h"
#include "ui/document/descriptions.h"
#include "ui/inspector/property_delegate.h"
#include "ui/inspector/selection_properties.h"
#include "ui/painting/lettering.h"
#include "ui/widgets/keys.h"

#include <QMouseEvent>
#include <QScrollBar>

namespace graft {
Inspector::Inspector(Workspace& workspace, QWidget* parent)
    : QTreeView(parent)
    , m_workspace(workspace)
    , m_items(0, 2)
    , m_job(workspace.jobs, Job::Urgency::Patient)
{
    setObjectName("inspector");
    setAccessibleName("Inspector");
    QTreeView::setModel(&m_items);
    setItemDelegate(
        new PropertyDelegate(workspace.focus, [this](const QModelIndex& index) { return rowAt(index); }, this));
    setHeaderHidden(true);
    setFrameShape(NoFrame);
    setIndentation(0);
    setItemsExpandable(false);
    setEditTriggers(NoEditTriggers);
    setVerticalScrollMode(ScrollPerPixel);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    viewport()->setAttribute(Qt::WA_Hover);
    connect(&workspace.focus, &Focus::selectionChanged, this, &Inspector::refresh);
    connect(&workspace.analysis, &Analysis::shapesChanged, this, &Inspector::refresh);
    connect(&workspace.run, &RunState::changed, this, [this] {
        if (m_workspace.run.numbers())
            refresh();
    });
}

const PropertyRow* Inspector::rowAt(const QModelIndex& index) const
{
    return index.parent().isValid() ? &m_properties[index.parent().row()].rows[index.row()] : nullptr;
}

void Inspector::refresh()
{
    const Focus& focus = m_workspace.focus;
    Inspected inspected{focus.shown(),
                        focus.view()->opCount,
                        focus.function(),
                        focus.selection(),
                        m_workspace.analysis.shapes(),
                        m_workspace.analysis.costs(),
                        m_workspace.run.numbers()};
    m_job.run(
        {},
        [inspected = std::move(inspected), scene = m_workspace.picture.scene()](const Progress&) {
            Inspected captioned = inspected;
            if (const BoxId box = scene ? groupBoxOf(*scene, inspected.selection) : noBox; box != noBox)
                captioned.layerLines = scene->hierarchy->summaryOf(scene->boxes[box].item).lines;
            captioned.captions = captionsOf(*inspected.model, inspected.function);
            return propertiesOf(captioned);
        },
        [this](PropertyList properties) {
            const bool isSameSubject = m_shown == m_workspace.focus.selection();
            m_shown = m_workspace.focus.selection();
            m_isOutdated = isSameSubject && state() == EditingState;
            if (!m_isOutdated)
                showProperties(std::move(properties), isSameSubject);
        });
}

void Inspector::showProperties(PropertyList properties, bool isSameSubject)
{
    const int scrolled = isSameSubject ? verticalScrollBar()->value() : 0;
    const QPoint current = isSameSubject ? QPoint(currentIndex().parent().row(), currentIndex().row()) : QPoint(-1, -1);
    m_items.setRowCount(0);
    m_properties = std::move(properties);

    for (const PropertySection& section : m_properties) {
        auto* heading = new QStandardItem(labelText(section.title));
        heading->setFlags(Qt::ItemIsEnabled);
        for (const PropertyRow& row : section.rows) {
            const QList<QStandardItem*> cells{new QStandardItem(labelText(row.label)),
                                              new QStandardItem(labelText(row.value))};
            cells[0]->setEditable(false);
            cells[1]->setEditable(row.editor.step != nullptr);
            cells[0]->setToolTip(plainTip(cells[0]->text()));
            cells[1]->setToolTip(plainTip((cells[1]->text() + '\n' + labelText(row.note)).trimmed()));
            heading->appendRow(cells);
        }
        m_items.appendRow(heading);
        setFirstColumnSpanned(heading->row(), {}, true);
    }
    expandAll();
    if (current.x() >= 0)
        setCurrentIndex(m_items.index(current.y(), 1, m_items.index(current.x(), 0)));
    verticalScrollBar()->setValue(scrolled);
}

void Inspector::use(const QModelIndex& index, bool prefersEditing)
{
    const PropertyRow* row = rowAt(index);
    if (!row)
        return;
    if (row->editor.step && (prefersEditing || (!row->follow && !row->showsValue)))
        edit(index.siblingAtColumn(1));
    else if (row->showsValue && !prefersEditing)
        Q_EMIT valueRequested();
    else if (row->follow && !prefersEditing)
        row->follow(m_workspace.focus);
}

void Inspector::mouseReleaseEvent(QMouseEvent* event)
{
    QTreeView::mouseReleaseEvent(event);
    const QModelIndex index = indexAt(event->pos());
    if (event->button() == Qt::LeftButton && index.column() == 1 && index == currentIndex())
        use(index, event->pos().x() >= PropertyDelegate::pencilRect(visualRect(index)).left() - 3);
}

void Inspector::keyPressEvent(QKeyEvent* event)
{
    if (state() != EditingState && (pressesEnter(*event) || event->key() == Qt::Key_Space))
        use(currentIndex(), !pressesEnter(*event));
    else
        QTreeView::keyPressEvent(event);
}

void Inspector::resizeEvent(QResizeEvent* event)
{
    setColumnWidth(0, std::min(viewport()->width() * 36 / 100, 160));
    QTreeView::resizeEvent(event);
}

void Inspector::closeEditor(QWidget* editor, QAbstractItemDelegate::EndEditHint /*hint*/)
{
    QTreeView::closeEditor(editor, QAbstractItemDelegate::NoHint);
    if (m_isOutdated)
        refresh();
}
} // namespace graft
