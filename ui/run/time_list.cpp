#include "ui/run/time_list.h"

#include "layout/view/face.h"
#include "model/base/text.h"
#include "ui/canvas/run_colouring.h"
#include "ui/painting/lettering.h"
#include "ui/widgets/look.h"
#include "ui/widgets/rows_view.h"

#include <QLabel>
#include <QVBoxLayout>

namespace graft {
TimeList::TimeList(Workspace& workspace, const Overlay& overlay)
    : m_workspace(workspace)
    , m_overlay(overlay)
    , m_total(hintLabel())
    , m_rows(new RowsView("Slowest layers", {0, 9, 5}))
{
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(headingLabel("Slowest layers"));
    layout->addWidget(m_rows);
    layout->addWidget(m_total);
    hide();
    connect(&overlay, &Overlay::changed, this, &TimeList::refresh);
    connect(m_rows, &RowsView::chosen, this,
            [this](int row) { m_workspace.focus.goTo(selectionOf(*m_scene, m_slowest[row])); });
}

void TimeList::refresh()
{
    constexpr std::size_t mostListed = 8;
    const std::shared_ptr<const RunNumbers>& numbers = m_workspace.run.numbers();
    const ScenePtr scene = numbers && m_overlay.colouring() == Colouring::Time ? m_workspace.picture.scene() : nullptr;
    if (scene == m_scene && numbers == m_numbers)
        return;
    m_scene = scene;
    m_numbers = numbers;
    setVisible(scene != nullptr);
    if (!scene)
        return;

    const std::vector<double> times = boxMicroseconds(*scene, numbers->in(m_workspace.focus.function()));
    double total = 0;
    m_slowest.clear();
    for (BoxId box = 0; box < std::ssize(times); ++box) {
        if (times[box] > 0) {
            total += times[box];
            m_slowest.push_back(box);
        }
    }
    std::ranges::stable_sort(m_slowest, std::greater(), [&](BoxId box) { return times[box]; });
    m_slowest.resize(std::min(m_slowest.size(), mostListed));

    std::vector<RowCells> rows;
    rows.reserve(m_slowest.size());
    for (const BoxId box : m_slowest)
        rows.push_back(
            {{labelText(listedName(*scene->hierarchy, scene->boxes[box].item)),
              toQt(briefNumber(times[box] / 1000, 3) + " ms"), QString("%1%").arg(qRound(100 * times[box] / total))}});
    m_rows->setRows(std::ssize(rows), [rows](int row) { return rows[row]; });
    m_rows->setFixedHeight(std::ssize(rows) * rowHeightFor(fontMetrics()) + 2 * m_rows->frameWidth());
    m_total->setText(toQt(cat("All ops together took ", briefNumber(total / 1000, 3), " ms, unoptimised.")));
}
} // namespace graft
