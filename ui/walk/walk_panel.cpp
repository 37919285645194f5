#include "ui/walk/walk_panel.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "ui/document/descriptions.h"
#include "ui/document/messages.h"
#include "ui/painting/lettering.h"
#include "ui/walk/walk_requests.h"
#include "ui/widgets/action_set.h"
#include "ui/widgets/icons.h"
#include "ui/widgets/look.h"
#include "ui/widgets/name_edit.h"
#include "ui/widgets/rows_view.h"

#include <QCheckBox>
#include <QFormLayout>
#include <QLabel>
#include <QTabBar>
#include <QToolButton>

namespace graft {
namespace {
QToolButton* wideButton()
{
    auto* button = new QToolButton;
    button->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    return button;
}

Words wordsIn(const QLineEdit& field)
{
    Words words = split(field.text().simplified().toStdString(), ' ');
    std::erase(words, "");
    return words;
}
} // namespace

WalkPanel::WalkPanel(Workspace& workspace, const ActionSet& actions, QWidget* parent)
    : QWidget(parent)
    , m_workspace(workspace)
    , m_entry(new NameEdit(workspace.focus, "Seed or stop"))
    , m_ends(new RowsView("Seeds and stops", {0, 6, 3}))
    , m_control(new QCheckBox("Control edges"))
    , m_seedsIn(new QCheckBox("Include seeds"))
    , m_union(new QCheckBox("Union"))
    , m_throughCalls(new QCheckBox("Through calls"))
    , m_within(new QLineEdit)
    , m_skipped(new QLineEdit)
    , m_summary(plainLabel())
    , m_tabs(new QTabBar)
    , m_result(new RowsView("Walk result", {0, 15}))
{
    m_ends->removable = true;
    m_result->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    m_summary->setObjectName("walkSummary");
    m_tabs->setAccessibleName("Part of the result");
    m_tabs->setDrawBase(false);
    m_tabs->setUsesScrollButtons(false);
    for (const char* tip : {"The ops of the walk", "Made outside the walk, and read inside",
                            "Made inside the walk, and read outside or not at all"})
        m_tabs->setTabToolTip(m_tabs->addTab({}), tip);
    auto* buttons = new QGridLayout;
    buttons->setSpacing(spacing::small);
    for (const char* id : {"walk.only", "walk.extract", "op.replace", "walk.copy"}) {
        QToolButton* button = wideButton();
        button->setDefaultAction(actions.action(id));
        buttons->addWidget(button, buttons->count() / 2, buttons->count() % 2);
    }
    auto* lists = new QVBoxLayout;
    lists->setSpacing(spacing::small);
    lists->addWidget(m_tabs);
    lists->addWidget(m_result);
    auto* layout = new QVBoxLayout(this);

    layout->addLayout(makeEntry());
    layout->addWidget(m_ends);
    layout->addLayout(makeOptions());
    layout->addWidget(m_summary);
    layout->addLayout(lists, 1);
    layout->addLayout(buttons);

    connect(&workspace.walk, &WalkState::queryChanged, this, &WalkPanel::showQuery);
    connect(&workspace.walk, &WalkState::resultChanged, this, &WalkPanel::showResult);
    connect(&workspace.analysis, &Analysis::shapesChanged, this, &WalkPanel::showResult);
    connect(m_tabs, &QTabBar::currentChanged, this, &WalkPanel::showResult);
    connect(m_result, &RowsView::chosen, this, &WalkPanel::goToResult);
    connect(m_ends, &RowsView::removalRequested, this, &WalkPanel::removeEnd);
    connect(m_ends, &RowsView::chosen, this, [this](int row) {
        if (m_ends->currentIndex().column() == 2)
            removeEnd(row);
        else
            m_workspace.focus.goTo({{m_listedEnds[row].second.op}});
    });
    showQuery();
    showResult();
}

QLayout* WalkPanel::makeEntry()
{
    m_entry->setPlaceholderText("The selection, or type a name or a regex");
    connect(m_entry, &QLineEdit::returnPressed, this, [this] { addTyped(Part::From); });
    auto* layout = new QGridLayout;
    layout->setSpacing(spacing::small);
    layout->addWidget(m_entry, 0, 0, 1, 3);
    const std::array<std::pair<const char*, const char*>, 3> captions{
        {{"From", "Walk forward from here, to what depends on it (F, or Enter in the field)"},
         {"To", "Walk backward from here, to what it needs (B)"},
         {"Stop", "Let no walk cross this tensor (S)"}}};
    for (const Part part : {Part::From, Part::To, Part::Stop}) {
        QToolButton* button = wideButton();
        button->setText(captions[static_cast<int>(part)].first);
        button->setToolTip(captions[static_cast<int>(part)].second);
        layout->addWidget(button, 1, static_cast<int>(part));
        connect(button, &QToolButton::clicked, this, [this, part] { addTyped(part); });
    }
    return layout;
}

QLayout* WalkPanel::makeOptions()
{
    m_control->setToolTip("Follow control edges too");
    m_seedsIn->setToolTip("Count the seeds as part of their own walk");
    m_union->setToolTip("With seeds of both kinds, take what either walk reaches, not only what both do");
    m_throughCalls->setToolTip("Go on into the functions that the walk reaches, and out to their callers");
    m_within->setAccessibleName("Within");
    m_skipped->setAccessibleName("Skipped op types");
    m_within->setPlaceholderText("Regex, such as ^encoder/");
    m_within->setToolTip("Visit only ops whose name matches one of these, separated by spaces");
    m_skipped->setPlaceholderText("Op types, such as Shape");
    m_skipped->setToolTip("Never enter an op of these types, separated by spaces");
    auto* boxes = new QGridLayout;
    for (QCheckBox* box : {m_control, m_seedsIn, m_union, m_throughCalls}) {
        boxes->addWidget(box, boxes->count() / 2, boxes->count() % 2);
        connect(box, &QCheckBox::clicked, this, &WalkPanel::applyOptions);
    }
    auto* form = new QFormLayout;
    form->addRow(boxes);
    form->addRow("Within", m_within);
    form->addRow("Skip", m_skipped);
    connect(m_within, &QLineEdit::textEdited, this, &WalkPanel::applyOptions);
    connect(m_skipped, &QLineEdit::textEdited, this, &WalkPanel::applyOptions);
    return form;
}

void WalkPanel::addTyped(Part part)
{
    const Graph& graph = m_workspace.focus.graph();
    const Selection& selection = m_workspace.focus.selection();
    try {
        if (m_entry->value().empty() && selection.isEmpty())
            throw Refusal("Type a name, or select something in the graph");
        const auto ends = m_entry->value().empty() ? selection.seeds(graph) : endsMatching(graph, m_entry->value());
        if (part == Part::Stop)
            m_workspace.walk.toggleStops(m_entry->value().empty() ? selection.tensors(graph) : tensorsOf(graph, ends));
        else
            m_workspace.walk.toggleSeeds(part == Part::From ? Direction::Forward : Direction::Backward, ends);
        m_entry->clear();
    } catch (const Error& error) {
        m_summary->setText(windowText(error.diagnostic()));
    }
}

void WalkPanel::removeEnd(int row)
{
    const auto [part, end] = m_listedEnds[row];
    if (part == Part::Stop)
        m_workspace.walk.toggleStops({end.tensor()});
    else
        m_workspace.walk.toggleSeeds(part == Part::From ? Direction::Forward : Direction::Backward, {end});
}

void WalkPanel::applyOptions()
{
    WalkQuery query = m_workspace.walk.query();
    query.control = m_control->isChecked();
    query.exclusive = !m_seedsIn->isChecked();
    query.unite = m_union->isChecked();
    query.within = wordsIn(*m_within);
    query.skippedTypes = wordsIn(*m_skipped);
    const bool throughCalls = m_throughCalls->isChecked();
    if (query != m_workspace.walk.query())
        m_workspace.walk.setQuery(std::move(query));
    if (throughCalls != m_workspace.walk.goesThroughCalls())
        m_workspace.walk.setThroughCalls(throughCalls);
}

void WalkPanel::showQuery()
{
    constexpr int mostRowsShown = 5;
    const WalkQuery& query = m_workspace.walk.query();
    m_listedEnds.clear();
    for (const OpOrTensor& seed : query.from)
        m_listedEnds.emplace_back(Part::From, seed);
    for (const OpOrTensor& seed : query.to)
        m_listedEnds.emplace_back(Part::To, seed);
    for (const Tensor stop : query.stops)
        m_listedEnds.emplace_back(Part::Stop, OpOrTensor{stop.op, stop.port});
    m_ends->setRows(std::ssize(m_listedEnds),
                    [this, model = m_workspace.focus.shown(), function = m_workspace.focus.function()](int row) {
                        const auto& [part, end] = m_listedEnds[row];
                        return RowCells{{labelText(nameOf(model->graph(function), end)),
                                         part == Part::From ? "from"
                                         : part == Part::To ? "to"
                                                            : "stop",
                                         "✕"}};
                    });
    m_ends->setVisible(!m_listedEnds.empty());
    m_ends->setFixedHeight(std::min<int>(mostRowsShown, m_listedEnds.size()) * m_ends->rowHeight(0) +
                           2 * m_ends->frameWidth());
    m_control->setChecked(query.control);
    m_seedsIn->setChecked(!query.exclusive);
    m_union->setChecked(query.unite);
    m_throughCalls->setChecked(m_workspace.walk.goesThroughCalls());
    m_throughCalls->setEnabled(!m_workspace.focus.model().library.functions().empty());
    if (wordsIn(*m_within) != query.within)
        m_within->setText(toQt(join(query.within, " ")));
    if (wordsIn(*m_skipped) != query.skippedTypes)
        m_skipped->setText(toQt(join(query.skippedTypes, " ")));
}

void WalkPanel::showResult()
{
    const WalkResult& result = m_workspace.walk.result();
    const std::array sizes{result.listed.size(), result.boundary.inputs.size(), result.boundary.outputs.size()};
    const std::array titles{"Ops ", "Inputs ", "Outputs "};
    for (int tab = 0; tab < std::ssize(sizes); ++tab)
        m_tabs->setTabText(tab, titles[tab] + toQt(withCommas(sizes[tab])));
    m_summary->setText(walkSummary(m_workspace));
    m_result->setRows(sizes[m_tabs->currentIndex()], [this, tab = m_tabs->currentIndex()](int row) -> RowCells {
        const WalkResult& shown = m_workspace.walk.result();
        const Graph& graph = m_workspace.focus.graph();
        if (tab == 0) {
            const Op& op = graph.op(shown.listed[row]);
            return {{labelText(op.name), labelText(op.type)}, opIcon(op)};
        }
        const Tensor tensor = (tab == 1 ? shown.boundary.inputs : shown.boundary.outputs)[row];
        return {
            {labelText(tensorName(graph, tensor)), toQt(tensorType(graph, *m_workspace.analysis.shapes(), tensor))}};
    });
}

void WalkPanel::goToResult(int row)
{
    const WalkResult& result = m_workspace.walk.result();
    const int tab = m_tabs->currentIndex();
    m_workspace.focus.goTo(
        {{tab == 0 ? result.listed[row] : (tab == 1 ? result.boundary.inputs : result.boundary.outputs)[row].op}});
}
} // namespace graft
