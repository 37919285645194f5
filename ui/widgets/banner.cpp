#include "ui/widgets/banner.h"

#include "ui/painting/theme.h"

#include <QHBoxLayout>
#include <QLabel>
#include <QPainter>
#include <QPushButton>

namespace graft {
Banner::Banner(QWidget* parent) : QFrame(parent), m_label(plainLabel()), m_buttons(new QHBoxLayout)
{
    setAccessibleName("Message");
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(12, 5, 6, 5);
    layout->addWidget(m_label, 1);
    layout->addLayout(m_buttons);
    hide();
}

void Banner::post(Tone tone, const QString& text, std::vector<Choice> choices)
{
    constexpr int longest = 900;
    m_tone = tone;
    m_label->setText(text.size() > longest ? text.left(longest / 2) + " … " + text.right(longest / 2) : text);
    while (QLayoutItem* item = m_buttons->takeAt(0)) {
        item->widget()->hide();
        item->widget()->deleteLater();
        delete item;
    }
    if (choices.empty())
        choices.push_back({"Close"});
    for (Choice& choice : choices) {
        auto* button = new QPushButton(choice.label);
        // Had a click focused it, hiding it would pass the focus to whatever comes next.
        button->setFocusPolicy(Qt::TabFocus);
        m_buttons->addWidget(button);
        connect(button, &QPushButton::clicked, this, [this, action = std::move(choice.action)] {
            hide();
            if (action)
                action();
        });
    }
    show();
    update();
}

QString Banner::text() const
{
    return isHidden() ? QString() : m_label->text();
}

void Banner::paintEvent(QPaintEvent* /*event*/)
{
    const Theme theme = Theme::from(palette());
    const QColor colour = m_tone == Tone::Error     ? theme.error
                          : m_tone == Tone::Warning ? theme.warning
                                                    : theme.selection;
    QPainter painter(this);
    painter.fillRect(rect(), mix(theme.background, colour, 0.14));
    painter.fillRect(0, 0, 4, height(), colour);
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
} // namespace graft
