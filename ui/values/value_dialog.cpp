#include "ui/values/value_dialog.h"

#include "model/base/text.h"
#include "model/shapes/folded_value.h"
#include "model/state/variable_names.h"
#include "model/state/weights.h"
#include "ui/dialogs/prompts.h"
#include "ui/document/descriptions.h"
#include "ui/document/messages.h"
#include "ui/painting/lettering.h"
#include "ui/values/result_dialog.h"
#include "ui/values/tensor_view.h"
#include "ui/values/value_grid.h"
#include "ui/widgets/look.h"

#include <QKeyEvent>
#include <QLabel>
#include <QPushButton>
#include <QVBoxLayout>

#include <ranges>

namespace graft {
namespace {
constexpr const char* editingHint = "To change a cell, select it and type.";

bool mayBeStored(const Op& op)
{
    return holdsValue(op) || op.kind == OpKind::Argument || op.type == "ReadVariableOp";
}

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
    : Dialog(parent, {}, "editing.md#change-a-weight")
    , m_workspace(workspace)
    , m_function(std::move(function))
    , m_op(op)
    , m_name(opName(workspace.focus.model().graph(m_function), op))
    , m_heading(plainLabel("Reading…"))
    , m_message(hintLabel(editingHint))
    , m_view(new TensorView(workspace.jobs))
    , m_readJob(workspace.jobs)
{

    setWindowTitle(labelText(m_name));
    resize(760, 600);
    connect(addButton("&Export .npy…"), &QPushButton::clicked, this,
            [this] { m_view->exportValue(m_name, [this](const QString& text) { m_message->setText(text); }); });
    connect(addButton("&Replace from .npy…"), &QPushButton::clicked, this, &ValueDialog::replaceValue);
    body().addWidget(m_heading);
    body().addWidget(m_view, 1);
    body().addWidget(m_message);
    m_view->grid().setFocus();

    connect(&m_view->grid(), &ValueGrid::edited, this, &ValueDialog::setCell);
    connect(&workspace.document, &Document::aboutToOpen, this, &QDialog::reject);
    connect(&workspace.document, &Document::changed, this, &ValueDialog::followEdit);
    connect(&workspace.document, &Document::failed, this,
            [this](const Diagnostic& failure) { m_message->setText(windowText(failure)); });
    read();
}

void ValueDialog::keyPressEvent(QKeyEvent* event)
{
    if (event->matches(QKeySequence::Undo))
        m_workspace.document.history().undo();
    else if (event->matches(QKeySequence::Redo))
        m_workspace.document.history().redo();
    else
        Dialog::keyPressEvent(event);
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
    using NamedElements = std::pair<std::string, ElementsPtr>;
    const ModelPtr model = m_workspace.focus.snapshot();
    const OpPtr before = std::exchange(m_record, model->graph(m_function).record(m_op));
    // Finding the name takes longer than reading most values.
    const std::string known = m_view->elements() && before->name == m_record->name ? m_name : "";
    m_stored = model->values;
    const auto work = [model, function = m_function, op = m_op, known](const Progress& progress) {
        ElementsPtr elements = elementsOf(valueOf(*model, function, op, progress));
        return NamedElements(!known.empty() ? known : nameForSteps(*model, function, op), std::move(elements));
    };
    const auto show = [this](NamedElements value) {
        m_name = std::move(value.first);
        setWindowTitle(labelText(m_name));
        m_heading->setText(
            labelText(cat(m_name, "   ", dtypeName(value.second->dtype()), ' ', shapeText(value.second->dims()))));
        m_view->setElements(std::move(value.second));
    };
    m_readJob.run("Reading the value", work, show,
                  [this](const Diagnostic& failure) { m_heading->setText(windowText(failure)); });
}

void ValueDialog::replaceValue()
{
    askFileToRead(this, "Replace Value", {"NumPy array (*.npy)"},
                  [this](const std::string& path) { setValue({}, '@' + path); });
}

void ValueDialog::setCell(std::int64_t index, const QString& text)
{
    Dims place = m_view->elements()->dims();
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

bool mayHaveValue(const Workspace& workspace, OpId op)
{
    const Graph& graph = workspace.focus.graph();
    return mayBeStored(graph.op(op)) || mayFold(graph, *workspace.analysis.shapes(), op);
}

bool showValue(Workspace& workspace, OpId op, QWidget* parent)
{
    const Focus& focus = workspace.focus;
    if (!mayHaveValue(workspace, op))
        return false;
    if (!mayBeStored(focus.graph().op(op))) {
        showFoldedValue(workspace, {op, 0}, parent);
        return true;
    }
    const OpInModel own = focus.fileOp(op);
    const OpInModel place =
        isConst(focus.graph().op(op))
            ? own
            : storedValueNamed(focus.model(), own.function, opName(focus.model().graph(own.function), own.op));
    if (!holdsValue(focus.model().graph(place.function).op(place.op)))
        return false;
    (new ValueDialog(workspace, place.function, place.op, parent))->show();
    return true;
}
} // namespace graft
