#include "ui/values/tensor_view.h"

#include "model/base/text.h"
#include "model/graph/names.h"
#include "model/values/npy_writer.h"
#include "ui/dialogs/prompts.h"
#include "ui/document/descriptions.h"
#include "ui/document/messages.h"
#include "ui/values/value_grid.h"
#include "ui/values/value_plots.h"
#include "ui/widgets/look.h"

#include <QComboBox>
#include <QLabel>
#include <QScrollArea>
#include <QSpinBox>
#include <QTabWidget>
#include <QVBoxLayout>

#include <numeric>

namespace graft {
ElementsPtr elementsOf(ValuePtr value)
{
    const auto* elements = new Elements(*value);
    return {elements, [value = std::move(value)](const Elements* own) { delete own; }};
}

TensorView::TensorView(JobBoard& jobs, QWidget* parent)
    : QWidget(parent)
    , m_figures(plainLabel())
    , m_histogram(new Histogram)
    , m_axes(new QHBoxLayout)
    , m_rowAxis(new QComboBox)
    , m_columnAxis(new QComboBox)
    , m_views(new QTabWidget)
    , m_grid(new ValueGrid)
    , m_heatMap(new HeatMap)
    , m_measureJob(jobs)
    , m_drawJob(jobs)
    , m_writeJob(jobs)
{
    m_figures->setObjectName("figures");
    m_figures->setWordWrap(false);
    m_figures->setMinimumWidth(220);
    auto* summary = new QHBoxLayout;
    summary->addWidget(m_figures);
    summary->addWidget(m_histogram, 1);
    for (const auto& [name, box] : {std::pair("Rows", m_rowAxis), {"Columns", m_columnAxis}}) {
        box->setAccessibleName(name);
        box->setSizeAdjustPolicy(QComboBox::AdjustToContents);
        m_axes->addWidget(new QLabel(name));
        m_axes->addWidget(box);
        connect(box, &QComboBox::activated, this, &TensorView::showPlane);
    }
    m_axes->addStretch();
    auto* slice = new QWidget;
    slice->setLayout(m_axes);
    m_axes->setContentsMargins({});
    m_views->addTab(m_grid, "&Table");
    m_views->addTab(m_heatMap, "&Heat Map");
    connect(m_views, &QTabWidget::currentChanged, slice, [this, slice] {
        slice->setEnabled(m_views->currentWidget() == m_grid || m_views->currentWidget() == m_heatMap);
    });
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addLayout(summary);
    layout->addWidget(slice);
    layout->addWidget(m_views, 1);
}

void TensorView::setElements(ElementsPtr elements)
{
    const bool hasNewShape = !m_elements || m_elements->dims() != elements->dims();
    m_elements = std::move(elements);
    if (hasNewShape)
        listAxes();
    showPlane();
    m_measureJob.run(
        "Measuring the value",
        [value = m_elements](const Progress& progress) { return statisticsOf(*value, 64, progress); },
        [this](const Statistics& statistics) { showStatistics(statistics); });
}

void TensorView::showFeatureMaps(ChannelOrder order)
{
    if (!hasFeatureMaps(*m_elements, order))
        return;
    auto* sheet = new FeatureSheet;
    auto* scroller = new QScrollArea;
    scroller->setWidgetResizable(true);
    scroller->setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
    scroller->setWidget(sheet);
    m_views->setCurrentIndex(m_views->addTab(scroller, "&Feature Maps"));
    m_drawJob.run(
        "Drawing the feature maps",
        [value = m_elements, order](const Progress& progress) { return featureMapsOf(*value, order, progress); },
        [sheet](std::vector<FeatureMap> maps) { sheet->setMaps(std::move(maps)); });
}

void TensorView::listAxes()
{
    const Dims& dims = m_elements->dims();
    qDeleteAll(std::exchange(m_indexes, {}));
    m_rowAxis->clear();
    m_columnAxis->clear();
    m_columnAxis->addItem("none");
    for (int axis = 0; axis < std::ssize(dims); ++axis) {
        const QString name = QString("axis %1 (%2)").arg(axis).arg(dims[axis]);
        m_rowAxis->addItem(name);
        m_columnAxis->addItem(name);
        QSpinBox* index = m_indexes.emplace_back(new QSpinBox);
        index->setAccessibleName("Index on " + name);
        index->setPrefix(QString("axis %1 at ").arg(axis));
        index->setRange(0, std::clamp<std::int64_t>(dims[axis] - 1, 0, INT_MAX));
        m_axes->insertWidget(m_axes->count() - 1, index);
        connect(index, &QSpinBox::valueChanged, this, &TensorView::showPlane);
    }
    // The two longest axes show the most.
    std::vector<int> axes(dims.size());
    std::iota(axes.rbegin(), axes.rend(), 0);
    std::ranges::stable_sort(axes, std::greater(), [&](int axis) { return dims[axis]; });
    if (axes.size() > 1) {
        m_rowAxis->setCurrentIndex(std::min(axes[0], axes[1]));
        m_columnAxis->setCurrentIndex(1 + std::max(axes[0], axes[1]));
    }
}

void TensorView::showStatistics(const Statistics& statistics)
{
    const auto count = [](std::int64_t number) { return toQt(withCommas(number)); };
    m_figures->setText(QString("Elements: %1\nMin: %2\nMax: %3\nMean: %4\nDeviation: %5\nZeros: %6\nNaN: %7\nInf: %8")
                           .arg(count(statistics.count), shortNumber(statistics.min), shortNumber(statistics.max),
                                shortNumber(statistics.mean), shortNumber(statistics.deviation),
                                count(statistics.zeros), count(statistics.nans), count(statistics.infinities)));
    m_histogram->setStatistics(statistics);
}

void TensorView::showPlane()
{
    const int rowAxis = m_rowAxis->currentIndex();
    if (m_columnAxis->currentIndex() - 1 == rowAxis)
        m_columnAxis->setCurrentIndex(0);
    const int columnAxis = m_columnAxis->currentIndex() - 1;
    Dims position;
    for (QSpinBox* index : m_indexes) {
        index->setVisible(std::ssize(position) != rowAxis && std::ssize(position) != columnAxis);
        position.push_back(index->value());
    }
    const TensorPlane plane = TensorPlane::of(m_elements, rowAxis, columnAxis, position);
    m_grid->setPlane(plane);
    m_heatMap->setPlane(plane);
}

void TensorView::exportValue(const std::string& name, const std::function<void(const QString&)>& tell)
{
    if (!m_elements)
        return;
    const auto write = [this, tell](const std::string& path) {
        const auto work = [path, value = m_elements](const Progress& progress) {
            writeNpy(path, *value, progress);
            return "Exported to " + toQt(path);
        };
        m_writeJob.run("Exporting", work, tell, [tell](const Diagnostic& failure) { tell(windowText(failure)); });
    };
    askFileToWrite(this, "Export Value", toQt(splitPort(baseName(name)).first) + ".npy", {"NumPy array (*.npy)"},
                   write);
}
} // namespace graft
