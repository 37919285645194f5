#include "ui/window/status_summary.h"

#include "model/base/text.h"
#include "model/formats/format_table.h"
#include "ui/document/descriptions.h"
#include "ui/painting/theme.h"
#include "ui/problems/problems_panel.h"
#include "ui/widgets/action_set.h"
#include "ui/widgets/icons.h"
#include "ui/widgets/look.h"

#include <QHBoxLayout>
#include <QLabel>
#include <QToolButton>

namespace graft {
namespace {
QToolButton* statusButton(const char* name)
{
    auto* button = new QToolButton;
    button->setObjectName(name);
    button->setAutoRaise(true);
    button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    button->setIconSize({12, 12});
    button->setMaximumHeight(rowHeightFor(button->fontMetrics()));
    return button;
}

/// Short enough never to be cut off.
const char* briefVerdict(Comparison::Outcome outcome)
{
    switch (outcome) {
    case Comparison::Outcome::Equal: return "Outputs unchanged";
    case Comparison::Outcome::Different: return "Outputs differ";
    case Comparison::Outcome::Unsteady: return "Differs between runs";
    case Comparison::Outcome::NoEvidence: return "No evidence";
    case Comparison::Outcome::Unpaired: return "Not compared";
    }
    return "";
}
} // namespace

StatusSummary::StatusSummary(Workspace& workspace, const ActionSet& actions)
    : m_workspace(workspace)
    , m_format(hintLabel())
    , m_problems(statusButton("problemTally"))
    , m_verdict(statusButton("briefVerdict"))
{
    m_format->setObjectName("status");
    m_format->setWordWrap(false);
    m_problems->setToolTip("Show the Problems panel");
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    for (QWidget* part : std::initializer_list<QWidget*>{m_format, m_problems, m_verdict})
        layout->addWidget(part);
    connect(m_problems, &QToolButton::clicked, actions.action("panel.problems"), &QAction::trigger);
    connect(m_verdict, &QToolButton::clicked, actions.action("run.difference"), &QAction::trigger);
    connect(m_verdict, &QToolButton::clicked, actions.action("panel.run"), &QAction::trigger);
}

void StatusSummary::refresh()
{
    const Theme theme = Theme::from(palette());
    const ScenePtr& scene = m_workspace.picture.scene();
    const std::string standBy = scene && scene->standByCount > 0
                                    ? cat("Stand-by layout for ", withCommas(scene->standByCount), " of the boxes  ·  ")
                                    : "";
    m_format->setText(toQt(standBy + describeFormat(m_workspace.document.format())));

    const Analysis& analysis = m_workspace.analysis;
    m_problems->setText(problemTally(analysis));
    m_problems->setIcon(
        analysis.problems().empty() ? QIcon() : swatchIcon(analysis.errorCount() > 0 ? theme.error : theme.warning));

    const std::shared_ptr<const Verdict>& verdict = m_workspace.run.verdict();
    m_verdict->setText(verdict ? briefVerdict(verdict->comparison.outcome) : "Not verified");
    m_verdict->setToolTip(plainTip(verdict ? verdict->text + '.' : "Show the Run panel, which can verify the edits"));
    m_verdict->setIcon(!verdict                             ? QIcon()
                       : verdict->comparison.isEqual()      ? swatchIcon(theme.added)
                       : verdict->comparison.isConclusive() ? swatchIcon(theme.error)
                                                            : swatchIcon(theme.warning));
}
} // namespace graft
