#include "ui/inspector/property_delegate.h"

#include "model/base/text.h"
#include "ui/painting/lettering.h"
#include "ui/widgets/icons.h"
#include "ui/widgets/look.h"
#include "ui/widgets/name_edit.h"
#include "ui/widgets/short_names.h"

#include <QApplication>
#include <QComboBox>
#include <QPainter>
#include <QRegularExpressionValidator>

namespace graft {
PropertyDelegate::PropertyDelegate(Focus& focus, std::function<const PropertyRow*(const QModelIndex&)> rowAt,
                                   QObject* parent)
    : QStyledItemDelegate(parent)
    , m_focus(focus)
    , m_rowAt(std::move(rowAt))
{
}

QRect PropertyDelegate::pencilRect(const QRect& cell)
{
    return {cell.right() - 17, cell.top() + 3, 15, 15};
}

void PropertyDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const
{
    const PropertyRow* row = m_rowAt(index);
    if (!row) {
        painter->save();
        painter->setFont(fontFor(TypeSize::Heading));
        painter->setPen(option.palette.color(QPalette::Text));
        painter->drawText(option.rect.adjusted(spacing::medium, 0, 0, -spacing::small), Qt::AlignBottom,
                          index.data().toString());
        painter->restore();
        return;
    }
    QApplication::style()->drawPrimitive(QStyle::PE_PanelItemViewItem, &option, painter, option.widget);
    const bool isSelected = option.state.testFlag(QStyle::State_Selected);
    const bool isValue = index.column() == 1;
    const bool hasPencil =
        isValue && row->editor.step && (isSelected || option.state.testFlag(QStyle::State_MouseOver));
    QRect line(option.rect.left() + spacing::medium, option.rect.top() + spacing::small,
               option.rect.width() - (hasPencil ? 28 : 12), option.fontMetrics.height());
    const auto write = [&](const std::string& text, QPalette::ColorRole role) {
        painter->setPen(option.palette.color(role));
        painter->drawText(line, 0,
                          &text == &row->value
                              ? shortName(index, option.fontMetrics, line.width())
                              : option.fontMetrics.elidedText(labelText(text), Qt::ElideMiddle, line.width()));
        line.translate(0, line.height());
    };
    if (!isValue) {
        write(row->label, QPalette::PlaceholderText);
        return;
    }
    write(row->value, row->follow || row->showsValue ? QPalette::Link
                      : row->isDefault               ? QPalette::PlaceholderText
                                                     : QPalette::Text);
    write(row->note, QPalette::PlaceholderText);
    if (hasPencil)
        lineIcon("edit").paint(painter, pencilRect(option.rect), Qt::AlignCenter,
                               isSelected ? QIcon::Selected : QIcon::Normal);
}

QSize PropertyDelegate::sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const
{
    const PropertyRow* row = m_rowAt(index);
    return {0, option.fontMetrics.height() * (row && !row->note.empty() ? 2 : 1) +
                   (row ? spacing::medium : spacing::large)};
}

QWidget* PropertyDelegate::createEditor(QWidget* parent, const QStyleOptionViewItem& /*option*/,
                                        const QModelIndex& index) const
{
    const PropertyRow& row = *m_rowAt(index);
    if (!row.editor.choices.empty()) {
        auto* box = new QComboBox(parent);
        box->setAccessibleName(labelText(row.label));
        for (const std::string& choice : row.editor.choices)
            box->addItem(toQt(choice));
        auto* self = const_cast<PropertyDelegate*>(this);
        connect(box, &QComboBox::activated, self, [self, box] {
            Q_EMIT self->commitData(box);
            Q_EMIT self->closeEditor(box);
        });
        return box;
    }
    QLineEdit* field =
        row.editor.kind == Editor::Kind::Name ? new NameEdit(m_focus, {}, parent) : new QLineEdit(parent);
    field->setAccessibleName(labelText(row.label));
    if (row.editor.kind == Editor::Kind::Integer)
        field->setValidator(new QRegularExpressionValidator(QRegularExpression("-?\\d*"), field));
    return field;
}

void PropertyDelegate::setEditorData(QWidget* editor, const QModelIndex& index) const
{
    const QString text = toQt(m_rowAt(index)->editor.text);
    if (auto* box = qobject_cast<QComboBox*>(editor))
        box->setCurrentIndex(box->findText(text));
    else
        static_cast<QLineEdit*>(editor)->setText(text);
}

void PropertyDelegate::setModelData(QWidget* editor, QAbstractItemModel* /*model*/, const QModelIndex& index) const
{
    const auto* box = qobject_cast<QComboBox*>(editor);
    const std::string text = (box ? box->currentText() : static_cast<QLineEdit*>(editor)->text()).toStdString();
    const Editor& spec = m_rowAt(index)->editor;
    // A view may commit one editor twice: for Enter, and again as it loses the focus.
    if (text != spec.text && !(box && text.empty()) && !editor->property("committed").toBool())
        m_focus.applyStep(spec.step(text));
    editor->setProperty("committed", true);
}
} // namespace graft
