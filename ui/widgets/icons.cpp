#include "ui/widgets/icons.h"

#include "ui/painting/theme.h"

#include <QGuiApplication>
#include <QIconEngine>
#include <QPainter>
#include <QPalette>
#include <QPixmapCache>
#include <QSvgRenderer>

namespace graft {
namespace {
/// Paints at whatever size is asked for, so that icons are sharp at any scale.
class DrawnIcon : public QIconEngine {
public:
    /// Without a name, it is a swatch.
    DrawnIcon(QString name, QColor colour) : m_name(std::move(name)), m_colour(colour) {}

    QIconEngine* clone() const override { return new DrawnIcon(m_name, m_colour); }

    void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State state) override
    {
        painter->drawPixmap(rect, pixmap(rect.size() * painter->device()->devicePixelRatioF(), mode, state));
    }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State /*state*/) override
    {
        const QPalette::ColorGroup group = mode == QIcon::Disabled ? QPalette::Disabled : QPalette::Active;
        const QPalette::ColorRole role = mode == QIcon::Selected ? QPalette::HighlightedText : QPalette::Text;
        const QColor colour = m_colour.isValid() ? m_colour : QGuiApplication::palette().color(group, role);
        const QString key = m_name + colour.name() + QString::number(size.width());
        QPixmap pixmap;
        if (QPixmapCache::find(key, &pixmap))
            return pixmap;
        pixmap = QPixmap(size);
        pixmap.fill(Qt::transparent);
        QPainter painter(&pixmap);
        QSvgRenderer(":/icons/" + (m_name.isEmpty() ? "swatch" : m_name) + ".svg").render(&painter);
        painter.setCompositionMode(QPainter::CompositionMode_SourceIn);
        painter.fillRect(pixmap.rect(), colour);
        painter.end();
        QPixmapCache::insert(key, pixmap);
        return pixmap;
    }

private:
    QString m_name;
    QColor m_colour;
};
} // namespace

QIcon lineIcon(const QString& name)
{
    return QIcon(new DrawnIcon(name, {}));
}

QIcon swatchIcon(const QColor& colour)
{
    return QIcon(new DrawnIcon({}, colour));
}

QIcon opIcon(const Op& op)
{
    return swatchIcon(Theme::of(op.info.category).lighter(125));
}
} // namespace graft
