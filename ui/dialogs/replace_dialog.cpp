#include "ui/dialogs/replace_dialog.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "ui/widgets/name_edit.h"

#include <QComboBox>
#include <QFormLayout>
#include <QLabel>
#include <QPushButton>
#include <QRadioButton>

namespace graft {
namespace {
std::vector<Tensor> tensorsToReplace(const Workspace& workspace)
{
    constexpr std::size_t mostPairs = 8;
    const WalkQuery& query = workspace.walk.query();
    std::vector<Tensor> tensors = workspace.focus.selection().tensors(workspace.focus.graph());
    const bool isTarget =
        std::ranges::find(query.to, workspace.focus.selection().singleOp(), &OpOrTensor::op) != query.to.end();
    if (tensors.empty() || isTarget)
        tensors = query.stops;
    if (tensors.empty())
        std::ranges::transform(query.from, std::back_inserter(tensors), &OpOrTensor::tensor);
    tensors.resize(std::min(mostPairs, tensors.size()));
    return tensors;
}
} // namespace

ReplaceDialog::ReplaceDialog(Workspace& workspace, QWidget* parent)
    : PreviewDialog(workspace, parent, "Replace", "editing.md#replace-a-tensor")
    , m_grid(new QGridLayout)
    , m_asCopy(new QRadioButton("As a &copy, which leaves the original ops as they are"))
    , m_targets(new NameEdit(workspace.focus, "Targets"))
    , m_scope(new QLineEdit)
{
    setMinimumWidth(680);
    const Graph& graph = workspace.focus.graph();
    m_grid->addWidget(new QLabel("Old tensor"), 0, 0);
    m_grid->addWidget(new QLabel("New"), 0, 1);
    auto* more = new QPushButton("&Add Pair");
    more->setAutoDefault(false);
    auto* inPlace = new QRadioButton("&In place: what read the old tensors reads the new");
    inPlace->setChecked(true);
    m_targets->setPlaceholderText("The tensors to compute anew, separated by spaces");
    m_targets->allowPicking(true);
    m_targets->setText(
        toQt(join(workspace.walk.query().to, " ", [&](const OpOrTensor& seed) { return nameOf(graph, seed); })));
    m_scope->setAccessibleName("Scope");
    m_scope->setPlaceholderText("Optional: a scope for the copies");
    auto* copyOptions = new QWidget;
    auto* form = new QFormLayout(copyOptions);
    form->setContentsMargins(24, 0, 0, 0);
    form->addRow("Up to", m_targets);
    form->addRow("Scope", m_scope);
    copyOptions->setEnabled(false);
    fields().addLayout(m_grid);
    fields().addWidget(more, 0, Qt::AlignLeft);
    fields().addWidget(inPlace);
    fields().addWidget(m_asCopy);
    fields().addWidget(copyOptions);
    fields().addStretch();
    for (const Tensor tensor : tensorsToReplace(workspace))
        addPair(tensorName(graph, tensor));
    if (m_pairs.empty())
        addPair({});
    (m_pairs[0].old->text().isEmpty() ? m_pairs[0].old : m_pairs[0].tensor)->setFocus();

    connect(more, &QPushButton::clicked, this, [this] {
        addPair({});
        m_pairs.back().old->setFocus();
    });
    connect(m_asCopy, &QRadioButton::toggled, copyOptions, &QWidget::setEnabled);
    connect(m_asCopy, &QRadioButton::toggled, this, &ReplaceDialog::trySoon);
    connect(m_targets, &QLineEdit::textChanged, this, &ReplaceDialog::trySoon);
    connect(m_scope, &QLineEdit::textChanged, this, &ReplaceDialog::trySoon);
}

void ReplaceDialog::addPair(const std::string& old)
{
    const Pair pair{new NameEdit(workspace().focus, "Old tensor"), new QComboBox,
                    new NameEdit(workspace().focus, "New tensor"), new QLineEdit};
    pair.old->allowPicking(true);
    pair.old->setText(toQt(old));
    pair.source->setAccessibleName("Kind of the new tensor");
    pair.source->addItems({"Existing tensor", "New Placeholder", "New constant"});
    pair.tensor->setPlaceholderText("Its name");
    pair.tensor->allowPicking(true);
    pair.text->setAccessibleName("New name or value");
    const int row = m_grid->rowCount();
    m_grid->addWidget(pair.old, row, 0);
    m_grid->addWidget(pair.source, row, 1);
    m_grid->addWidget(pair.tensor, row, 2);
    m_grid->addWidget(pair.text, row, 2);
    pair.text->hide();
    if (!m_pairs.empty())
        setTabOrder(m_pairs.back().text, pair.old);
    setTabOrder(pair.old, pair.source);
    setTabOrder(pair.source, pair.tensor);
    setTabOrder(pair.tensor, pair.text);
    for (QLineEdit* edit : std::initializer_list<QLineEdit*>{pair.old, pair.tensor, pair.text})
        connect(edit, &QLineEdit::textChanged, this, &ReplaceDialog::trySoon);
    connect(pair.source, &QComboBox::currentIndexChanged, this, [this, pair](int index) {
        const auto source = static_cast<Source>(index);
        pair.tensor->setVisible(source == Source::Tensor);
        pair.text->setVisible(source != Source::Tensor);
        pair.text->setPlaceholderText(source == Source::Placeholder ? "Optional: its name"
                                                                    : "0.5, [[1,2],[3,4]] or @file.npy");
        trySoon();
    });
    m_pairs.push_back(pair);
}

std::string ReplaceDialog::makeNew(const Pair& pair, std::vector<Words>& steps) const
{
    const Graph& graph = workspace().focus.graph();
    const Tensor old = resolveTensor(graph, pair.old->value());
    const DType type = baseType(graph.dtype(old));
    const std::string text = pair.text->text().trimmed().toStdString();
    const std::string stem = cat(graph.op(old.op).name, old.port > 0 ? cat('_', old.port) : "");
    if (static_cast<Source>(pair.source->currentIndex()) == Source::Constant) {
        if (text.empty())
            throw UsageError("Give the constant a value");
        steps.push_back({"const", unusedName(graph, stem + "_value"), text});
        if (type != tf::DT_INVALID)
            steps.back().insert(steps.back().end(), {"--dtype", dtypeName(type)});
    } else if (type == tf::DT_INVALID) {
        throw Refusal(
            cat("the dtype of ", pair.old->value(), " is not known (add a Placeholder first, and choose that)"));
    } else {
        steps.push_back({"add", text.empty() ? unusedName(graph, stem + "_input") : text, "Placeholder", "--attr",
                         "dtype=" + dtypeName(type), "--attr",
                         "shape=" + shapeText(workspace().analysis.shapes()->of(old))});
    }
    return steps.back()[1];
}

std::vector<Words> ReplaceDialog::steps() const
{
    std::vector<Words> steps;
    Words last{m_asCopy->isChecked() ? "replace" : "reroute"};
    for (const Pair& pair : m_pairs) {
        if (pair.old->value().empty())
            continue;
        const bool exists = static_cast<Source>(pair.source->currentIndex()) == Source::Tensor;
        if (exists && pair.tensor->value().empty())
            throw UsageError("Choose what replaces " + pair.old->value());
        last.push_back(cat(pair.old->value(), '=', exists ? pair.tensor->value() : makeNew(pair, steps)));
    }
    if (last.size() == 1)
        throw UsageError("Choose a tensor to replace");
    if (m_asCopy->isChecked()) {
        if (m_targets->value().empty())
            throw UsageError("Choose the targets up to which ops are copied");
        for (const std::string& target : splitWords(m_targets->value()))
            last.insert(last.end(), {"--target", target});
        if (!m_scope->text().isEmpty())
            last.insert(last.end(), {"--scope", m_scope->text().toStdString()});
    }
    steps.push_back(std::move(last));
    return steps;
}

std::optional<WalkQuery> ReplaceDialog::alsoAffected() const
{
    if (!m_asCopy->isChecked())
        return std::nullopt;
    const Graph& graph = workspace().focus.graph();
    WalkQuery between{.control = true};
    for (const Pair& pair : m_pairs)
        if (!pair.old->value().empty())
            between.from.push_back(
                {resolveTensor(graph, pair.old->value()).op, resolveTensor(graph, pair.old->value()).port});
    for (const std::string& target : splitWords(m_targets->value()))
        between.to.push_back(resolveName(graph, target));
    return between;
}
} // namespace graft
