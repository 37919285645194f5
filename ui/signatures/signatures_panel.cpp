#include "ui/signatures/signatures_panel.h"

#include "model/base/text.h"
#include "model/graph/summary.h"
#include "ui/dialogs/signature_dialogs.h"
#include "ui/document/descriptions.h"
#include "ui/painting/lettering.h"
#include "ui/widgets/keys.h"
#include "ui/widgets/look.h"

#include <QGridLayout>
#include <QHeaderView>
#include <QKeyEvent>
#include <QLabel>
#include <QPushButton>
#include <QTreeWidget>

namespace graft {
SignaturesPanel::SignaturesPanel(Workspace& workspace, QWidget* parent)
    : QWidget(parent)
    , m_workspace(workspace)
    , m_tree(new QTreeWidget)
    , m_hint(hintLabel())
    , m_addOutput(new QPushButton("Add Output…"))
    , m_remove(new QPushButton("Remove"))
    , m_job(workspace.jobs, Job::Urgency::Patient)
{
    m_tree->setAccessibleName("Signatures");
    m_tree->setColumnCount(2);
    m_tree->setHeaderHidden(true);
    m_tree->setIndentation(12);
    m_tree->setTextElideMode(Qt::ElideMiddle);
    m_tree->setEditTriggers(QAbstractItemView::NoEditTriggers);
    m_tree->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_tree->header()->setSectionResizeMode(QHeaderView::Stretch);
    m_tree->installEventFilter(this);

    auto* addSignature = new QPushButton("Add Signature…");
    m_addOutput->setToolTip("Add what is selected in the graph as an output");
    auto* layout = new QGridLayout(this);
    m_tree->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    layout->setRowStretch(0, 1);
    layout->addWidget(m_tree, 0, 0, 1, 2);
    layout->addWidget(m_hint, 1, 0, 1, 2);
    layout->addWidget(m_addOutput, 2, 0);
    layout->addWidget(addSignature, 2, 1);
    layout->addWidget(m_remove, 3, 0, 1, 2);

    connect(&workspace.document, &Document::changed, this, &SignaturesPanel::readSignatures);
    connect(m_tree, &QTreeWidget::itemSelectionChanged, this, &SignaturesPanel::enableButtons);
    connect(m_tree, &QTreeWidget::itemClicked, this, &SignaturesPanel::goToOp);
    connect(m_tree, &QTreeWidget::itemChanged, this, &SignaturesPanel::renameKey);
    connect(m_tree, &QTreeWidget::itemDoubleClicked, this, [this](QTreeWidgetItem* item) {
        if (rowOf(item).end)
            m_tree->editItem(item);
    });
    connect(m_remove, &QPushButton::clicked, this, &SignaturesPanel::removeSelected);
    connect(m_addOutput, &QPushButton::clicked, this, [this] {
        const ListedSignature* chosen = rowOf(selectedItem()).signature;
        askOutput(m_workspace, window(), chosen && chosen != m_signatures.data() ? chosen->key : "");
    });
    connect(addSignature, &QPushButton::clicked, this, [this] {
        askSignature(m_workspace, window(),
                     servingSignatureKey(m_workspace.focus.model()).empty() ? "serving_default" : "");
    });
    enableButtons();
    if (workspace.document.isOpen())
        readSignatures();
}

bool SignaturesPanel::eventFilter(QObject* /*watched*/, QEvent* event)
{
    if (event->type() != QEvent::KeyPress && event->type() != QEvent::ShortcutOverride)
        return false;
    const int key = static_cast<QKeyEvent*>(event)->key();
    if (!m_tree->hasFocus() || (key != Qt::Key_F2 && key != Qt::Key_Delete && !pressesEnter(*event)))
        return false;
    // The window has its own use for these keys, on the selected op.
    if (event->type() == QEvent::ShortcutOverride)
        event->accept();
    else if (key == Qt::Key_Delete)
        m_remove->click();
    else if (key != Qt::Key_F2)
        goToOp(selectedItem());
    else if (rowOf(selectedItem()).end)
        m_tree->editItem(selectedItem());
    return true;
}

void SignaturesPanel::readSignatures()
{
    m_job.run(
        {}, [model = m_workspace.document.snapshot()](const Progress&) { return listSignatures(*model); },
        [this](std::vector<ListedSignature> signatures) { showSignatures(std::move(signatures)); });
}

void SignaturesPanel::showSignatures(std::vector<ListedSignature> signatures)
{
    if (signatures == m_signatures)
        return;
    m_rows.clear();
    m_tree->clear();
    m_signatures = std::move(signatures);
    QFont bold = font();
    bold.setBold(true);
    std::set<std::string> shown;
    for (const ListedSignature& signature : m_signatures) {
        const QString twins = signature.twins.empty() ? "" : labelText("twin of " + join(signature.twins, ", "));
        auto* item = new QTreeWidgetItem({signature.key.empty() ? "No signature" : labelText(signature.key), twins});
        item->setFont(0, bold);
        item->setSizeHint(0, {0, fontMetrics().height() + 10});
        item->setToolTip(0, plainTip(item->text(0)));
        item->setForeground(1, palette().placeholderText());
        if (!twins.isEmpty())
            item->setToolTip(1, "Twins compute the same, and an edit of one reaches the other");
        m_rows[item] = {&signature};
        addEnds(item, signature, true);
        addEnds(item, signature, false);
        m_tree->addTopLevelItem(item);
        item->setFirstColumnSpanned(twins.isEmpty());
        item->setExpanded(
            std::ranges::none_of(signature.twins, [&](const auto& twin) { return shown.contains(twin); }));
        shown.insert(signature.key);
    }
    enableButtons();
}

void SignaturesPanel::addEnds(QTreeWidgetItem* parent, const ListedSignature& signature, bool areInputs)
{
    auto* heading = new QTreeWidgetItem(parent, {areInputs ? "Inputs" : "Outputs"});
    heading->setFlags(Qt::ItemIsEnabled);
    heading->setForeground(0, palette().placeholderText());
    for (const ListedEnd& end : areInputs ? signature.inputs : signature.outputs) {
        auto* item = new QTreeWidgetItem(parent, {toQt(end.key), toQt(end.type)});
        item->setFlags(item->flags() | Qt::ItemIsEditable);
        item->setSizeHint(1, {0, fontMetrics().lineSpacing() + 8});
        for (const int column : {0, 1})
            item->setToolTip(column, plainTip(toQt(cat(end.key, '\n', end.type, '\n', end.tensor))));
        m_rows[item] = {&signature, &end, areInputs};
    }
}

void SignaturesPanel::enableButtons()
{
    const Row row = rowOf(selectedItem());
    m_addOutput->setEnabled(!m_signatures.empty());
    const bool isSignature = !row.end && row.signature && !row.signature->key.empty();
    m_remove->setText(row.end ? "Remove Output" : isSignature ? "Remove Signature" : "Remove");
    m_remove->setEnabled(isSignature || (row.end && !row.isInput && row.signature->outputs.size() > 1));
    m_hint->setText(
        m_signatures.empty() ? "This model has no signature. Model > Serve a Python Method makes one."
        : m_signatures[0].key.empty()
            ? "Callers use these names. Double-click one to rename it. A SavedModel needs a signature to be served."
            : "Double-click a key to rename it.");
}

QTreeWidgetItem* SignaturesPanel::selectedItem() const
{
    return m_tree->selectedItems().value(0);
}

SignaturesPanel::Row SignaturesPanel::rowOf(const QTreeWidgetItem* item) const
{
    const auto found = m_rows.find(item);
    return found == m_rows.end() ? Row() : found->second;
}

void SignaturesPanel::goToOp(const QTreeWidgetItem* item)
{
    if (const Row row = rowOf(item); row.end) {
        Focus& focus = m_workspace.focus;
        if (row.signature->key.empty() || std::ranges::count(signatureKeys(focus.model()), row.signature->key) > 0)
            focus.goTo({}, cardOfEnd(*focus.flat(), row.signature->key, *row.end, row.isInput));
    }
}

void SignaturesPanel::renameKey(QTreeWidgetItem* item)
{
    const Row row = rowOf(item);
    if (!row.end || item->text(0) == toQt(row.end->key))
        return;
    const std::string key = item->text(0).trimmed().toStdString();
    // The row shows the model, so it changes only if the step is accepted.
    item->setText(0, toQt(row.end->key));
    Words step{row.signature->key.empty() ? "rename" : "rename-key"};
    if (row.signature != m_signatures.data())
        step.insert(step.end(), {"--signature", row.signature->key});
    if (key.starts_with("--") || row.end->key.starts_with("--"))
        step.emplace_back("--");
    step.insert(step.end(), {row.end->key, key});
    m_workspace.document.apply(Gesture::of(std::move(step)));
}

void SignaturesPanel::removeSelected()
{
    const Row row = rowOf(selectedItem());
    Words step{row.end ? "remove-output" : "remove-signature"};
    if (row.end && row.signature != m_signatures.data())
        step.insert(step.end(), {"--signature", row.signature->key});
    const std::string& key = row.end ? row.end->key : row.signature->key;
    if (key.starts_with("--"))
        step.emplace_back("--");
    step.push_back(key);
    m_workspace.document.apply(Gesture::of(std::move(step)));
}
} // namespace graft
