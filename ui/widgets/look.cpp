#include "ui/widgets/look.h"

#include "ui/painting/theme.h"
#include "ui/widgets/icons.h"

#include <QAction>
#include <QApplication>
#include <QLabel>
#include <QLineEdit>
#include <QScrollArea>
#include <QToolButton>

namespace graft {
QFont fontFor(TypeSize size)
{
    constexpr std::array scales{1.0, 1.5, 2.25};
    QFont font = QApplication::font();
    font.setPointSizeF(font.pointSizeF() * scales[static_cast<int>(size)]);
    font.setBold(size != TypeSize::Figure);
    return font;
}

int rowHeightFor(const QFontMetrics& metrics)
{
    return metrics.height() + spacing::medium;
}

QLabel* plainLabel(const QString& text)
{
    auto* label = new QLabel;
    label->setTextFormat(Qt::PlainText);
    label->setText(text);
    label->setWordWrap(true);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    // Or one long name would set the least width of the whole window.
    label->setMinimumWidth(40);
    return label;
}

QLabel* hintLabel(const QString& text)
{
    QLabel* label = plainLabel(text);
    label->setForegroundRole(QPalette::PlaceholderText);
    return label;
}

QLabel* headingLabel(const QString& text, TypeSize size)
{
    auto* label = new QLabel(text);
    label->setFont(fontFor(size));
    label->setContentsMargins(0, size == TypeSize::Heading ? spacing::medium : 0, 0, 0);
    return label;
}

void colourAsError(QLabel& label, bool isError)
{
    QPalette colours;
    if (isError)
        colours.setColor(QPalette::WindowText, Theme::from(colours).error);
    label.setPalette(colours);
}

QToolButton* buttonFor(QAction* action, const QString& text)
{
    auto* button = new QToolButton;
    if (!text.isEmpty())
        action->setIconText(text);
    button->setDefaultAction(action);
    button->setToolButtonStyle(action->icon().isNull() ? Qt::ToolButtonTextOnly : Qt::ToolButtonTextBesideIcon);
    button->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
    return button;
}

QAction* addFieldButton(QLineEdit& field, const QString& icon, const QString& tip)
{
    QAction* action = field.addAction(lineIcon(icon), QLineEdit::TrailingPosition);
    action->setText(tip);
    return action;
}

QWidget* scrollable(QWidget* content)
{
    auto* area = new QScrollArea;
    area->setWidget(content);
    area->setWidgetResizable(true);
    area->setFrameShape(QFrame::NoFrame);
    area->setFocusPolicy(Qt::NoFocus);
    return area;
}
} // namespace graft
