#include "ui/canvas/breadcrumbs.h"

#include "ui/canvas/overlay.h"
#include "ui/painting/lettering.h"
#include "ui/widgets/look.h"

#include <QEvent>

namespace graft {
Breadcrumbs::Breadcrumbs(Workspace& workspace, QWidget* parent) : QLabel(parent), m_workspace(workspace)
{
    setObjectName("breadcrumbs");
    setAccessibleName("Breadcrumbs");
    setTextFormat(Qt::RichText);
    setTextInteractionFlags(Qt::LinksAccessibleByMouse);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    setContentsMargins(spacing::medium, 0, spacing::medium, 0);
    // As tall as the tabs beside it.
    setFixedHeight(rowHeightFor(fontMetrics()) + spacing::medium);
    connect(&workspace.focus, &Focus::selectionChanged, this, &Breadcrumbs::gather);
    connect(&workspace.picture, &Picture::sceneChanged, this, &Breadcrumbs::gather);
    connect(&workspace.document, &Document::saved, this, &Breadcrumbs::gather);
    connect(this, &QLabel::linkActivated, this, [this](const QString& link) {
        const std::function<void()> go = m_crumbs[link.toInt()].go;
        go();
    });
}

void Breadcrumbs::gather()
{
    constexpr std::size_t mostCrumbs = 40;
    Focus& focus = m_workspace.focus;
    m_crumbs.clear();
    for (std::size_t length = 0; length <= focus.path().size(); ++length)
        m_crumbs.push_back({length == 0 ? fileLabel(m_workspace.document.path())
                                        : "ƒ " + labelText(plainFunctionName(focus.path()[length - 1])),
                            [&focus, path = Focus::Path(focus.path().begin(), focus.path().begin() + length)] {
                                focus.showPath(path);
                                focus.select({});
                            }});
    const ScenePtr scene = m_workspace.picture.scene();
    const std::vector<BoxId> boxes = scene ? boxesOf(*scene, focus.selection()) : std::vector<BoxId>();
    const std::size_t firstBox = m_crumbs.size();
    for (BoxId box = boxes.size() == 1 ? boxes[0] : noBox; box != noBox && m_crumbs.size() < mostCrumbs;
         box = scene->boxes[box].parent) {
        const std::string name = listedName(*scene->hierarchy, scene->boxes[box].item);
        m_crumbs.insert(m_crumbs.begin() + firstBox,
                        {labelText(name), [&focus, scene, box] { focus.goTo(selectionOf(*scene, box)); }});
    }
    showCrumbs();
}

void Breadcrumbs::showCrumbs()
{
    constexpr int widestCrumb = 260;
    const QString separator = "  ›  ";
    const auto shown = [this](std::size_t index) {
        return fontMetrics().elidedText(m_crumbs[index].text, Qt::ElideMiddle, widestCrumb);
    };
    const auto link = [&](std::size_t index) {
        return QString("<a href='%1' style='text-decoration:none; color:%2'>%3</a>")
            .arg(QString::number(index), palette().color(QPalette::Link).name(), shown(index).toHtmlEscaped());
    };
    if (m_crumbs.empty())
        return;
    // The file stays, and the crumbs after it give way.
    QStringList parts;
    int room = contentsRect().width() - fontMetrics().horizontalAdvance(shown(0) + separator + u'…');
    for (std::size_t index = m_crumbs.size() - 1; index > 0; --index) {
        room -= fontMetrics().horizontalAdvance(separator + shown(index));
        const bool fits = room >= 0 || parts.empty();
        parts.prepend(fits ? link(index) : "…");
        if (!fits)
            break;
    }
    parts.prepend(link(0));
    setText("<span style='white-space:pre'>" + parts.join(separator) + "</span>");
}

void Breadcrumbs::resizeEvent(QResizeEvent* /*event*/)
{
    showCrumbs();
}

void Breadcrumbs::changeEvent(QEvent* event)
{
    QLabel::changeEvent(event);
    if (event->type() == QEvent::PaletteChange)
        showCrumbs();
}
} // namespace graft
