#include "ui/window/sample_card.h"

#include "layout/engine/lay_out.h"
#include "layout/view/first_view.h"
#include "model/formats/load.h"
#include "model/state/captions.h"
#include "model/state/signature_view.h"
#include "ui/canvas/viewport.h"
#include "ui/painting/scene_painter.h"
#include "ui/widgets/look.h"

#include <QPainter>

namespace graft {
SampleCard::SampleCard(JobBoard& jobs, const QString& title, QString description, const std::string& path)
    : m_description(std::move(description))
    , m_job(jobs, Job::Urgency::Patient)
{
    setText(title);
    setAccessibleDescription(m_description);
    setAttribute(Qt::WA_Hover);
    setCursor(Qt::PointingHandCursor);
    setFixedSize(11 * fontMetrics().height(), 13 * fontMetrics().height());
    const auto work = [path, metrics = m_lettering.metrics()](const Progress& progress) {
        const ViewPtr view = signatureViewOf(loadModel(path, {}, progress));
        const auto hierarchy = std::make_shared<const Hierarchy>(view->model.top, ViewOptions{.names = false},
                                                                 captionsForDrawing(view->model, {}), progress);
        Placer placer;
        return std::make_shared<const Scene>(
            layOut(hierarchy, firstViewOf(*hierarchy).expansion, metrics, placer, progress));
    };
    m_job.run({}, work, [this](ScenePtr scene) {
        m_scene = std::move(scene);
        update();
    });
}

void SampleCard::paintEvent(QPaintEvent* /*event*/)
{
    const Theme theme = Theme::from(palette());
    const int line = fontMetrics().height();
    const QRect inner = rect().adjusted(spacing::medium, spacing::medium, -spacing::medium, -spacing::medium);
    const QRect words = inner.adjusted(spacing::small, inner.height() - 3 * line, 0, 0);
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(underMouse() || hasFocus() ? theme.selection : mix(theme.background, theme.text, 0.16));
    painter.setBrush(theme.background);
    painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), cornerRadius, cornerRadius);
    painter.setPen(palette().placeholderText().color());
    painter.drawText(words.adjusted(0, line, 0, 0), Qt::TextWordWrap, m_description);
    painter.setPen(theme.text);
    painter.setFont(fontFor(TypeSize::Heading));
    painter.drawText(words, 0, text());
    if (!m_scene)
        return;

    // Drawn as for a document, which keeps every detail at any scale.
    Viewport viewport{.size = QSizeF(width(), words.top())};
    viewport.fit(m_scene->mainBounds);
    painter.setClipRect(inner.adjusted(0, 0, 0, -words.height()));
    painter.setTransform(viewport.transform());
    paintScene({painter, *m_scene, Marks(*m_scene), theme, m_lettering, viewport.area(), 1, false});
}
} // namespace graft
