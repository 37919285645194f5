#include "ui/widgets/elided_label.h"

#include "ui/document/descriptions.h"
#include "ui/painting/theme.h"

#include <QPainter>

namespace graft {
ElidedLabel::ElidedLabel(const QString& name, const QString& remark, QWidget* parent) : QWidget(parent)
{
    setFixedHeight(fontMetrics().height());
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    setText(name, remark);
}

void ElidedLabel::setText(const QString& name, const QString& remark)
{
    m_name = name;
    m_remark = remark;
    setAccessibleName((name + ' ' + remark).trimmed());
    setToolTip(plainTip(accessibleName()));
    update();
}

void ElidedLabel::paintEvent(QPaintEvent* /*event*/)
{
    constexpr int gap = 8;
    const QFontMetrics metrics = fontMetrics();
    const int remarkRoom = m_remark.isEmpty() ? 0 : metrics.horizontalAdvance(m_remark) + gap;
    const QString name = metrics.elidedText(m_name, Qt::ElideMiddle, std::max(width() / 2, width() - remarkRoom));
    QPainter painter(this);
    painter.drawText(rect(), Qt::AlignLeft, name);
    painter.setPen(Theme::from(palette()).faintText);
    painter.drawText(rect(), Qt::AlignRight,
                     metrics.elidedText(m_remark, Qt::ElideLeft, width() - metrics.horizontalAdvance(name) - gap + 1));
}
} // namespace graft
