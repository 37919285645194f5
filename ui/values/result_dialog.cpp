#include "ui/values/result_dialog.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/graph/names.h"
#include "model/shapes/folded_value.h"
#include "ui/dialogs/dialog.h"
#include "ui/document/descriptions.h"
#include "ui/document/messages.h"
#include "ui/painting/lettering.h"
#include "ui/values/tensor_view.h"
#include "ui/values/value_grid.h"
#include "ui/widgets/look.h"

#include <QDialog>
#include <QLabel>
#include <QPushButton>
#include <QVBoxLayout>

namespace graft {
namespace {
/// What the nearest op before it that has a `data_format` says.
ChannelOrder channelOrderAt(const Graph& graph, OpId id)
{
    constexpr int mostSteps = 8;
    for (int step = 0; step < mostSteps && graph.contains(id); ++step) {
        const Op& op = graph.op(id);
        if (const std::string& format = op.attr("data_format").s(); !format.empty())
            return format.starts_with("NC") ? ChannelOrder::First : ChannelOrder::Last;
        id = op.inputs.empty() || op.is({"Transpose", "Reshape"}) ? noOp : op.inputs[0].op;
    }
    return ChannelOrder::Last;
}

/// Returns the label with the remark.
QLabel* showReadOnly(Workspace& workspace, const TensorInModel& place, const std::string& name, const QString& remark,
                     std::function<ValuePtr(const Progress&)> read, QWidget* parent)
{
    auto* dialog = new Dialog(parent, labelText(name), "running.md#look-at-a-run");
    dialog->resize(780, 640);
    QLabel* heading = plainLabel("Reading…");
    QLabel* message = hintLabel(remark);
    auto* view = new TensorView(workspace.jobs);
    view->grid().isEditable = false;
    dialog->body().addWidget(heading);
    dialog->body().addWidget(view, 1);
    dialog->body().addWidget(message);
    QObject::connect(dialog->addButton("&Export .npy…"), &QPushButton::clicked, dialog,
                     [=] { view->exportValue(name, [message](const QString& text) { message->setText(text); }); });
    QObject::connect(&workspace.document, &Document::aboutToOpen, dialog, &QDialog::reject);

    const Graph& shown = workspace.focus.shown()->graph(place.function);
    const ChannelOrder order = channelOrderAt(
        shown.contains(place.tensor.op) ? shown : workspace.focus.model().graph(place.function), place.tensor.op);
    auto* job = new Job(workspace.jobs);
    job->setParent(dialog);
    job->run(
        "Reading the value", [read = std::move(read)](const Progress& progress) { return elementsOf(read(progress)); },
        [=](ElementsPtr elements) {
            heading->setText(
                labelText(cat(name, "   ", dtypeName(elements->dtype()), ' ', shapeText(elements->dims()))));
            view->setElements(std::move(elements));
            view->showFeatureMaps(order);
        },
        [heading](const Diagnostic& failure) { heading->setText(windowText(failure)); });
    dialog->show();
    return message;
}
} // namespace

void showResult(Workspace& workspace, const TensorInModel& place, const std::string& name, const HeldValue& value,
                QWidget* parent)
{
    QLabel* remark = showReadOnly(workspace, place, name, "From the last run.", workspace.run.reader(value), parent);
    QObject::connect(&workspace.run, &RunState::changed, remark,
                     [remark, &run = workspace.run, shown = std::weak_ptr(workspace.run.numbers())] {
                         if (!run.numbers() || run.numbers() != shown.lock())
                             remark->setText("From an earlier run.");
                     });
}

void showFoldedValue(Workspace& workspace, Tensor tensor, QWidget* parent)
{
    const Focus& focus = workspace.focus;
    const auto fold = [model = focus.shown(), function = focus.function(), shapes = workspace.analysis.shapes(),
                       tensor](const Progress&) {
        const std::optional<Array> value = foldedValue(model->graph(function), *shapes, tensor);
        if (!value)
            throw Refusal("it is too large to compute here, or TensorFlow would fail on it");
        return std::make_shared<const tf::TensorProto>(value->toProto());
    };
    QLabel* remark = showReadOnly(workspace, {focus.function(), tensor}, tensorName(focus.graph(), tensor),
                                  "Computed from constants. It is the same for every input.", fold, parent);
    QObject::connect(&workspace.document, &Document::changed, remark,
                     [remark] { remark->setText("Computed before the last edit."); });
}
} // namespace graft
