#include "ui/values/value_dialog.h"

#include "model/base/text.h"
#include "model/state/variable_names.h"
#include "model/state/weights.h"
#include "model/values/npy.h"
#include "model/values/npy_writer.h"
#include "ui/dialogs/prompts.h"
#include "ui/document/descriptions.h"
#include "ui/painting/lettering.h"
#include "ui/values/value_grid.h"
#include "ui/values/value_plots.h"
#include "ui/widgets/banner.h"

#include <QComboBox>
#include <QDialogButtonBox>
#include <QKeyEvent>
#include <QLabel>
#include <QPushButton>
#include <QSpinBox>
#include <QTabWidget>
#include <QVBoxLayout>

#include <numeric>
#include <ranges>

namespace graft {
namespace {
constexpr const char* editingHint = "To change a cell, select it and type.";

/// A variable goes by the name that Keras shows, unless steps would take that for another.
std::string nameForSteps(const Model& model, const std::string& function, OpId op)
{
    if (function.empty() && isVariable(model.top.op(op))) {
        const std::string shown = shownVariableNames(model).at(op);
        if (const OpInModel meant = storedValueNamed(model, {}, shown); meant.function.empty() && meant.op == op)
            return shown;
    }
    return opName(model.graph(function), op);
}
} // namespace

ValueDialog::ValueDialog(Workspace& workspace, std::string function, OpId op, QWidget* parent)
    : QDialog(parent)
    , m_workspace(workspace)
    , m_function(std::move(function))
    , m_op(op)
    , m_name(opName(workspace.focus.model().graph(m_function), op))
    , m_heading(plainLabel("Reading…"))
    , m_message(plainLabel(editingHint))
    , m_figures(plainLabel())
    , m_histogram(new Histogram)
    , m_axes(new QHBoxLayout)
    , m_rowAxis(new QComboBox)
    , m_columnAxis(new QComboBox)
    , m_grid(new ValueGrid)
    , m_heatMap(new HeatMap)
    , m_readJob(workspace.jobs)
    , m_writeJob(workspace.jobs)
{
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(labelText(m_name));
    resize(760, 600);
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
        connect(box, &QComboBox::activated, this, &ValueDialog::showPlane);
    }
    m_axes->addStretch();
    auto* views = new QTabWidget;
    views->addTab(m_grid, "&Table");
    views->addTab(m_heatMap, "&Heat Map");
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(buttons->addButton("&Export .npy…", QDialogButtonBox::ActionRole), &QPushButton::clicked, this,
            &ValueDialog::exportValue);
    connect(buttons->addButton("&Replace from .npy…", QDialogButtonBox::ActionRole), &QPushButton::clicked, this,
            &ValueDialog::replaceValue);
    auto* layout = new QVBoxLayout(this);
    layout->addWidget(m_heading);
    layout->addLayout(summary);
    layout->addLayout(m_axes);
    layout->addWidget(views, 1);
    layout->addWidget(m_message);
    layout->addWidget(buttons);
    m_grid->setFocus();

    connect(m_grid, &ValueGrid::edited, this, &ValueDialog::setCell);
    connect(&workspace.document, &Document::aboutToOpen, this, &QDialog::reject);
    connect(&workspace.document, &Document::changed, this, &ValueDialog::followEdit);
    connect(&workspace.document, &Document::failed, this,
            [this](const QString& message) { m_message->setText(asSentence(message)); });
    read();
}

void ValueDialog::keyPressEvent(QKeyEvent* event)
{
    if (event->matches(QKeySequence::Undo))
        m_workspace.document.history().undo();
    else if (event->matches(QKeySequence::Redo))
        m_workspace.document.history().redo();
    else
        QDialog::keyPressEvent(event);
}

void ValueDialog::followEdit()
{
    if (!isVisible())
        return;
    const Model& model = m_workspace.focus.model();
    // A function that has been inlined may stay in the library, but its constants no longer count.
    const bool isLeft = !m_function.empty() && (!model.library.find(m_function) || m_workspace.focus.wasMovedByEdit());
    const OpPtr record = isLeft ? nullptr : model.graph(m_function).record(m_op);
    m_message->setText(editingHint);
    if (!record || !holdsValue(*record))
        reject();
    else if (record != m_record || model.values != m_stored)
        read();
}

void ValueDialog::read()
{
    using NamedElements = std::pair<std::string, std::shared_ptr<const Elements>>;
    const ModelPtr model = m_workspace.focus.snapshot();
    const OpPtr before = std::exchange(m_record, model->graph(m_function).record(m_op));
    // Finding the name takes longer than reading most values.
    const std::string known = m_elements && before->name == m_record->name ? m_name : "";
    m_stored = model->values;
    const auto work = [model, function = m_function, op = m_op, known](const Progress& progress) {
        // The elements point into the value, and so keep it.
        const ValuePtr value = valueOf(*model, function, op, progress);
        std::shared_ptr<const Elements> elements(new Elements(*value), [value](const Elements* own) { delete own; });
        return NamedElements(!known.empty() ? known : nameForSteps(*model, function, op), std::move(elements));
    };
    const auto show = [this](NamedElements value) {
        m_name = std::move(value.first);
        showValue(std::move(value.second));
    };
    m_readJob.run("Reading the value", work, show,
                  [this](const QString& message) { m_heading->setText(asSentence(message)); });
}

void ValueDialog::showValue(std::shared_ptr<const Elements> elements)
{
    const bool hasNewShape = !m_elements || m_elements->dims() != elements->dims();
    m_elements = std::move(elements);
    setWindowTitle(labelText(m_name));
    m_heading->setText(
        labelText(cat(m_name, "   ", dtypeName(m_elements->dtype()), ' ', shapeText(m_elements->dims()))));
    if (hasNewShape)
        listAxes();
    showPlane();
    m_readJob.run(
        "Measuring the value",
        [value = m_elements](const Progress& progress) { return statisticsOf(*value, 64, progress); },
        [this](const Statistics& statistics) { showStatistics(statistics); });
}

void ValueDialog::listAxes()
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
        connect(index, &QSpinBox::valueChanged, this, &ValueDialog::showPlane);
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

void ValueDialog::showStatistics(const Statistics& statistics)
{
    const auto count = [](std::int64_t number) { return toQt(withCommas(number)); };
    m_figures->setText(QString("Elements: %1\nMin: %2\nMax: %3\nMean: %4\nDeviation: %5\nZeros: %6\nNaN: %7\nInf: %8")
                           .arg(count(statistics.count), shortNumber(statistics.min), shortNumber(statistics.max),
                                shortNumber(statistics.mean), shortNumber(statistics.deviation),
                                count(statistics.zeros), count(statistics.nans), count(statistics.infinities)));
    m_histogram->setStatistics(statistics);
}

void ValueDialog::showPlane()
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

void ValueDialog::exportValue()
{
    if (!m_elements)
        return;
    askFileToWrite(this, "Export Value", toQt(baseName(m_name)) + ".npy", {"NumPy array (*.npy)"},
                   [this](const std::string& path) {
                       const auto work = [path, value = m_elements](const Progress& progress) {
                           writeNpy(path, *value, progress);
                           return path;
                       };
                       m_writeJob.run(
                           "Exporting", work,
                           [this](const std::string& written) { m_message->setText("Exported to " + toQt(written)); },
                           [this](const QString& message) { m_message->setText(asSentence(message)); });
                   });
}

void ValueDialog::replaceValue()
{
    askFileToRead(this, "Replace Value", {"NumPy array (*.npy)"},
                  [this](const std::string& path) { setValue({}, '@' + path); });
}

void ValueDialog::setCell(std::int64_t index, const QString& text)
{
    Dims place = m_elements->dims();
    for (std::int64_t& size : std::views::reverse(place))
        index /= std::exchange(size, index % size);
    setValue(place.empty() ? Words() : Words{"--at", shapeText(place)}, text.toStdString());
}

void ValueDialog::setValue(const Words& options, const std::string& value)
{
    Words step{"set-value", m_name, value};
    step.insert(step.end(), options.begin(), options.end());
    m_workspace.document.apply(Gesture::of(std::move(step), {.function = m_function}));
}

bool mayHaveValue(const Op& op)
{
    return holdsValue(op) || op.kind == OpKind::Argument || op.type == "ReadVariableOp";
}

bool showValue(Workspace& workspace, OpId op, QWidget* parent)
{
    const Focus& focus = workspace.focus;
    if (!mayHaveValue(focus.graph().op(op)))
        return false;
    const OpInModel place = holdsValue(focus.graph().op(op))
                                ? OpInModel{focus.function(), op}
                                : storedValueNamed(focus.model(), focus.function(), opName(focus.graph(), op));
    if (!holdsValue(focus.model().graph(place.function).op(place.op)))
        return false;
    (new ValueDialog(workspace, place.function, place.op, parent))->show();
    return true;
}
} // namespace graft
