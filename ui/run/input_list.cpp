#include "ui/run/input_list.h"

#include "model/base/text.h"
#include "model/graph/summary.h"
#include "model/run/feed_values.h"
#include "ui/dialogs/prompts.h"
#include "ui/document/descriptions.h"
#include "ui/painting/lettering.h"
#include "ui/widgets/elided_label.h"
#include "ui/widgets/look.h"

#include <QComboBox>
#include <QDropEvent>
#include <QLabel>
#include <QLineEdit>
#include <QMimeData>
#include <QVBoxLayout>

namespace graft {
namespace {
/// Takes a dropped file as `@path`.
class FeedField : public QLineEdit {
protected:
    void dragEnterEvent(QDragEnterEvent* event) override { dragMoveEvent(event); }

    void dragMoveEvent(QDragMoveEvent* event) override
    {
        if (std::ranges::any_of(event->mimeData()->urls(), &QUrl::isLocalFile))
            event->acceptProposedAction();
        else
            QLineEdit::dragMoveEvent(event);
    }

    void dropEvent(QDropEvent* event) override
    {
        const QList<QUrl> urls = event->mimeData()->urls();
        const auto file = std::ranges::find_if(urls, &QUrl::isLocalFile);
        if (file == urls.end()) {
            QLineEdit::dropEvent(event);
            return;
        }
        setText('@' + file->toLocalFile());
        event->acceptProposedAction();
    }
};

std::string inputType(const Input& input)
{
    return cat(dtypeName(input.dtype), ' ', shapeText(input.shape));
}
} // namespace

InputList::InputList(Workspace& workspace, QWidget* parent)
    : QWidget(parent)
    , m_workspace(workspace)
    , m_signatures(new QComboBox)
    , m_rows(new QVBoxLayout)
    , m_job(workspace.jobs, Job::Urgency::Patient)
{
    m_signatures->setAccessibleName("Signature to run");
    m_signatures->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(m_signatures);
    layout->addLayout(m_rows);
    connect(m_signatures, &QComboBox::activated, this, [this](int index) {
        m_workspace.run.signature = signatureKeys(m_workspace.focus.model()).at(index);
        refresh();
    });
    connect(&workspace.document, &Document::changed, this, &InputList::refresh);
}

void InputList::showEvent(QShowEvent* /*event*/)
{
    refresh();
}

void InputList::refresh()
{
    const ModelPtr model = m_workspace.focus.snapshot();
    const Words keys = signatureKeys(*model);
    std::string& chosen = m_workspace.run.signature;
    if (std::ranges::count(keys, chosen) == 0)
        chosen.clear();
    if (!isVisible())
        return;
    m_signatures->clear();
    for (const std::string& key : keys)
        m_signatures->addItem(labelText(key));
    m_signatures->setCurrentIndex(std::ranges::find(keys, chosen.empty() ? servingSignatureKey(*model) : chosen) -
                                  keys.begin());
    m_signatures->setVisible(keys.size() > 1);
    m_job.run(
        {}, [model, chosen](const Progress&) { return inputsOf(*model, chosen); },
        [this](const std::vector<Input>& inputs) { showInputs(inputs); });
}

void InputList::showInputs(const std::vector<Input>& inputs)
{
    constexpr std::size_t mostShown = 60;
    Words captions;
    for (const Input& input : inputs)
        captions.push_back(cat(input.name, ' ', inputType(input), ' ', int{input.hasDefault}));
    if (std::exchange(m_shown, captions) == captions)
        return;
    while (const QLayoutItem* item = m_rows->takeAt(0)) {
        delete item->widget();
        delete item;
    }
    for (const Input& input : std::span(inputs).first(std::min(mostShown, inputs.size())))
        m_rows->addWidget(rowFor(input));
    if (inputs.empty() || inputs.size() > mostShown)
        m_rows->addWidget(plainLabel(
            inputs.empty() ? "None."
                           : toQt(cat("The other ", counted(inputs.size() - mostShown, "input"), " are random."))));
}

QWidget* InputList::rowFor(const Input& input)
{
    auto* field = new FeedField;
    field->setAccessibleName("Value of " + labelText(input.name));
    field->setText(toQt(m_workspace.run.feeds[input.name]));
    field->setPlaceholderText(input.hasDefault ? "its default"
                              : input.dtype == tf::DT_BOOL && randomShapeOf(input).empty()
                                  ? "false"
                                  : toQt("random " + shapeText(randomShapeOf(input))));
    field->setToolTip(
        "Type a value such as [1,2,3], text, or random [1,8,3].\nOr drop an .npy file or a picture here.");
    QAction* browse =
        addFieldButton(*field, "open", "Choose an .npy file, a picture, or any file for a string (Ctrl+Return)");
    browse->setShortcut(QKeySequence("Ctrl+Return"));
    browse->setShortcutContext(Qt::WidgetShortcut);
    connect(browse, &QAction::triggered, field, [field] {
        askFileToRead(field, "Choose a Value", {},
                      [field](const std::string& path) { field->setText('@' + toQt(path)); });
    });
    connect(field, &QLineEdit::textChanged, this,
            [this, name = input.name](const QString& text) { m_workspace.run.feeds[name] = text.toStdString(); });
    connect(field, &QLineEdit::returnPressed, this, [this] {
        if (!m_workspace.run.isRunning())
            m_workspace.run.run();
    });

    auto* row = new QWidget;
    auto* layout = new QVBoxLayout(row);
    layout->setContentsMargins({});
    layout->setSpacing(2);
    layout->addWidget(new ElidedLabel(labelText(input.name), toQt(inputType(input))));
    layout->addWidget(field);
    return row;
}
} // namespace graft
