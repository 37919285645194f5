#include "ui/outline/outline_panel.h"

#include "model/base/text.h"
#include "model/pattern/find.h"
#include "model/pattern/forms.h"
#include "model/pattern/layers.h"
#include "ui/canvas/overlay.h"
#include "ui/document/descriptions.h"
#include "ui/document/messages.h"
#include "ui/outline/outline_view.h"
#include "ui/painting/lettering.h"
#include "ui/painting/theme.h"
#include "ui/widgets/icons.h"
#include "ui/widgets/look.h"
#include "ui/widgets/rows_view.h"

#include <QAction>
#include <QApplication>
#include <QKeyEvent>
#include <QLabel>
#include <QLineEdit>
#include <QRegularExpression>
#include <QStackedWidget>
#include <QToolButton>
#include <QVBoxLayout>

#include <ranges>

namespace graft {
namespace {
const std::string topLevelName;

/// Whether it starts as `Type(` does, which no name can.
bool isPattern(const QString& text)
{
    static const QRegularExpression start("^[\\w|@ ]+[(]");
    return start.match(text).hasMatch();
}

/// The last op of each match. The hits point into the model.
std::vector<SearchHit> hitsOfPattern(const Model& model, const std::string& text, const Progress& progress)
{
    const Pattern pattern = readPattern(text);
    std::vector<SearchHit> hits;
    for (const auto& [function, matches] : findMatches(model, pattern, {}, progress))
        for (const Match& match : matches)
            hits.push_back({function.empty() ? &topLevelName : &model.library.find(function)->name(), match.result.op});
    if (const std::string doubt = hits.empty() ? doubtAbout(model, pattern) : ""; !doubt.empty())
        throw Refusal(doubt);
    return hits;
}

/// The name of a form or of a kind of layer, such as gelu or lstm, finds what computes it.
std::vector<SearchHit> hitsOfLayers(const Model& model, const std::string& word, const Progress& progress)
{
    if (std::ranges::count(namedForms(), word, &Form::name) > 0)
        return hitsOfPattern(model, word + "(x)", progress);
    const auto isNamed = [&](LayerKind kind) { return lowerCase(layerKindName(kind)) == word; };
    std::vector<SearchHit> hits;
    if (std::ranges::any_of(allLayerKinds, isNamed))
        for (const Layer& layer : findLayers(model))
            if (isNamed(layer.kind))
                hits.push_back({&topLevelName, layer.op});
    return hits;
}

/// For a scope of the graph on screen: its ops, with the weights that its box holds.
Selection selectionOfScope(const Workspace& workspace, const SearchHit& hit)
{
    const Graph& graph = workspace.focus.graph();
    const std::string name = graph.op(hit.op).name.substr(0, hit.scopeLength);
    if (workspace.picture.isUpToDate()) {
        const Hierarchy& hierarchy = *workspace.picture.scene()->hierarchy;
        if (const ItemId item = itemAround(hierarchy, hit.op, name); item != noItem)
            return selectionOfGroup(hierarchy, item);
    }
    Selection scope{.ops = graph.nodes(), .group = name};
    std::erase_if(scope.ops, [&](OpId id) { return !graph.op(id).name.starts_with(scope.group); });
    return scope;
}
} // namespace

OutlinePanel::OutlinePanel(Workspace& workspace, QWidget* parent)
    : QWidget(parent)
    , m_workspace(workspace)
    , m_field(new QLineEdit)
    , m_regex(new QAction(".*", this))
    , m_summary(plainLabel())
    , m_hits(new RowsView("Search hits", {0, 11}))
    , m_pages(new QStackedWidget)
    , m_indexJob(workspace.jobs, Job::Urgency::Patient)
    , m_searchJob(workspace.jobs)
{
    m_field->setObjectName("search");
    m_field->setAccessibleName("Search");
    m_field->setPlaceholderText("Search");
    m_field->setToolTip(
        "Finds layers, names, op types, attrs and devices, or a pattern such as gelu(x), in functions too");
    // The stock button searches the icon themes, which would be a tenth of the time to start.
    QAction* clear = addFieldButton(*m_field, "clear", "Clear the search (Esc)");
    clear->setVisible(false);
    connect(clear, &QAction::triggered, m_field, &QLineEdit::clear);
    connect(m_field, &QLineEdit::textChanged, clear,
            [clear](const QString& text) { clear->setVisible(!text.isEmpty()); });
    m_field->installEventFilter(this);
    m_regex->setCheckable(true);
    m_regex->setToolTip("Search by regular expression");
    auto* regexButton = new QToolButton;
    regexButton->setDefaultAction(m_regex);
    regexButton->setAccessibleName("Regular expression");
    auto* selectAll = new QToolButton;
    selectAll->setText("Select All");
    selectAll->setToolTip("Select every hit in this graph");

    auto* results = new QWidget;
    auto* resultsLayout = new QGridLayout(results);
    resultsLayout->setContentsMargins({});
    resultsLayout->addWidget(m_summary, 0, 0);
    resultsLayout->addWidget(selectAll, 0, 1);
    resultsLayout->addWidget(m_hits, 1, 0, 1, 2);
    auto* outline = new OutlineView(workspace);
    m_pages->addWidget(outline);
    m_pages->addWidget(results);
    auto* layout = new QGridLayout(this);
    layout->setHorizontalSpacing(spacing::small);
    layout->addWidget(m_field, 0, 0);
    layout->addWidget(regexButton, 0, 1);
    layout->addWidget(m_pages, 1, 0, 1, 2);

    m_hits->setContextMenuPolicy(Qt::CustomContextMenu);
    for (QAbstractItemView* view : std::initializer_list<QAbstractItemView*>{outline, m_hits})
        connect(view, &QWidget::customContextMenuRequested, this,
                [this, view](QPoint point) { Q_EMIT menuRequested(view->viewport()->mapToGlobal(point)); });
    connect(m_field, &QLineEdit::textChanged, this, &OutlinePanel::search);
    connect(m_regex, &QAction::toggled, this, &OutlinePanel::search);
    connect(selectAll, &QToolButton::clicked, this, &OutlinePanel::selectAllHits);
    connect(m_hits, &RowsView::chosen, this, [this](int row) {
        Focus& focus = m_workspace.focus;
        if (const SearchHit hit = m_findings.hits[row]; hit.scopeLength > 0 && *hit.function == focus.function())
            focus.goTo(selectionOfScope(m_workspace, hit));
        else
            focus.goTo(*hit.function, hit.op);
    });
    connect(&workspace.document, &Document::changed, this, &OutlinePanel::reindex);
    if (workspace.document.isOpen())
        reindex();
}

void OutlinePanel::focusSearch()
{
    m_field->setFocus();
    m_field->selectAll();
}

bool OutlinePanel::eventFilter(QObject* /*watched*/, QEvent* event)
{

    if (event->type() != QEvent::KeyPress && event->type() != QEvent::ShortcutOverride)
        return false;
    const int key = static_cast<QKeyEvent*>(event)->key();
    if (key == Qt::Key_Escape && !m_field->text().isEmpty()) {
        event->accept();
        if (event->type() == QEvent::KeyPress)
            m_field->clear();
        return true;
    }
    if (event->type() == QEvent::KeyPress && (key == Qt::Key_Down || key == Qt::Key_Return) &&
        !m_findings.hits.empty()) {
        m_hits->setFocus();
        m_hits->selectRow(0);
        Q_EMIT m_hits->chosen(0);
        return true;
    }
    return false;
}

void OutlinePanel::reindex()
{
    m_searchJob.cancel();
    showFindings({}, {});
    const auto work = [model = m_workspace.focus.flat(), view = m_workspace.focus.view()](const Progress& progress) {
        const auto drawn = std::views::keys(view->offsets);
        return Findings{model,
                        std::make_shared<const SearchIndex>(*model, progress, std::set(drawn.begin(), drawn.end()))};
    };
    m_indexJob.run({}, work, [this](Findings empty) {
        showFindings(std::move(empty), {});
        search();
    });
}

void OutlinePanel::search()
{
    const std::string wanted = m_field->text().toStdString();
    m_pages->setCurrentIndex(wanted.empty() ? 0 : 1);
    if (!m_findings.index)
        return;
    const Findings none{m_findings.model, m_findings.index};
    const auto work = [none, wanted, isRegex = m_regex->isChecked(),
                       first = m_workspace.focus.function()](const Progress& progress) {
        if (!isRegex && isPattern(toQt(wanted)))
            return Findings{none.model, none.index, hitsOfPattern(*none.model, wanted, progress)};
        if (wanted.empty())
            return Findings(none);
        Findings found{none.model, none.index,
                       isRegex ? std::vector<SearchHit>() : hitsOfLayers(*none.model, lowerCase(wanted), progress)};
        std::set<OpInModel> listed;
        for (const SearchHit& hit : found.hits)
            listed.insert({*hit.function, hit.op});
        std::ranges::copy_if(none.index->find(wanted, isRegex, first, progress), std::back_inserter(found.hits),
                             [&](const SearchHit& hit) {
                                 return listed.empty() || hit.scopeLength > 0 ||
                                        !listed.contains({*hit.function, hit.op});
                             });
        return found;
    };
    const auto done = [this](Findings findings) {
        const QString summary = toQt(counted(std::ssize(findings.hits), "hit"));
        showFindings(std::move(findings), summary);
    };
    m_searchJob.run({}, work, done,
                    [this, none](const Diagnostic& failure) { showFindings(none, windowText(failure)); });
}

void OutlinePanel::showFindings(Findings findings, const QString& summary)
{
    m_findings = std::move(findings);
    m_summary->setText(summary);
    m_hits->setRows(std::ssize(m_findings.hits), [this](int row) -> RowCells {
        const SearchHit& hit = m_findings.hits[row];
        const Op& op = m_findings.model->graph(*hit.function).op(hit.op);
        if (hit.scopeLength > 0)
            return {{labelText(op.name.substr(0, hit.scopeLength - 1)), "scope"},
                    swatchIcon(Theme::from(palette()).border)};
        const bool isHere = m_workspace.focus.shownOp(*hit.function, hit.op) != noOp;
        const std::string_view place = hit.function->empty() ? "top level" : plainFunctionName(*hit.function);
        return {{labelText(op.name), labelText(hit.field > 0 ? fieldText(op, hit.field)
                                               : isHere      ? op.type
                                                             : cat("in ", place))},
                opIcon(op)};
    });
}

void OutlinePanel::selectAllHits()
{

    Selection selection;
    for (const SearchHit& hit : m_findings.hits)
        if (hit.scopeLength == 0)
            selection.ops.push_back(m_workspace.focus.shownOp(*hit.function, hit.op));
    m_workspace.focus.select(std::move(selection));
}
} // namespace graft
