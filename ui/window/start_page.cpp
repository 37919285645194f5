#include "ui/window/start_page.h"

#include "ui/document/descriptions.h"
#include "ui/document/document.h"
#include "ui/widgets/action_set.h"
#include "ui/widgets/elided_label.h"
#include "ui/widgets/look.h"
#include "ui/window/sample_card.h"

#include <QFileInfo>
#include <QGridLayout>
#include <QLabel>
#include <QPushButton>
#include <QToolButton>

namespace graft {
StartPage::StartPage(JobBoard& jobs, const ActionSet& actions, QWidget* parent)
    : QScrollArea(parent)
    , m_recentHeading(headingLabel("Recent"))
    , m_recent(new QWidget)
{
    auto* logo = new QLabel;
    logo->setPixmap(QIcon(":/icons/graft.svg").pixmap({48, 48}, devicePixelRatioF()));
    auto* title = new QHBoxLayout;
    title->addWidget(logo);
    title->addWidget(headingLabel("Graft", TypeSize::Title), 1);

    auto* buttons = new QHBoxLayout;
    for (const char* id : {"file.open", "file.folder", "help.manual"}) {
        auto* button = new QPushButton(actions.action(id)->text().remove('&'));
        button->setAutoDefault(true);
        connect(button, &QPushButton::clicked, actions.action(id), &QAction::trigger);
        buttons->addWidget(button);
    }
    buttons->addWidget(hintLabel("Or drop a model's file or folder here."), 1);

    auto* recent = new QGridLayout(m_recent);
    recent->setContentsMargins({});
    recent->setVerticalSpacing(0);
    recent->setColumnStretch(1, 1);

    auto* column = new QVBoxLayout;
    column->addStretch(2);
    column->addLayout(title);
    column->addWidget(plainLabel("See what depends on what in a TensorFlow model, change it, and save one that runs."));
    column->addSpacing(spacing::small);
    column->addLayout(buttons);
    column->addSpacing(spacing::large);
    column->addWidget(headingLabel("Samples"));
    column->addLayout(makeSamples(jobs));
    column->addWidget(m_recentHeading);
    column->addWidget(m_recent);
    column->addStretch(3);

    auto* content = new QWidget;
    auto* layout = new QHBoxLayout(content);
    layout->addStretch(1);
    layout->addLayout(column);
    layout->addStretch(1);
    setWidget(content);
    setWidgetResizable(true);
    setFrameShape(NoFrame);
    setFocusPolicy(Qt::NoFocus);
}

QLayout* StartPage::makeSamples(JobBoard& jobs)
{
    auto* row = new QHBoxLayout;
    for (const auto& [title, description, file] :
         {std::tuple("Frozen graph", "A convolutional net with a training switch", "convnet.pb"),
          {"Keras model", "A SavedModel that knows four shapes", "shapes.zip"},
          {"Faulty model", "It gives NaN, but only for some inputs", "faulty.pb"},
          {"Loop", "A while loop that finds a square root", "loop.pb"}}) {
        const QString path = QString(":/samples/") + file;
        auto* card = new SampleCard(jobs, title, description, path.toStdString());
        row->addWidget(card);
        connect(card, &QAbstractButton::clicked, this, [this, path] { Q_EMIT chosen(path); });
    }
    return row;
}

void StartPage::setRecentFiles(const QStringList& paths)
{
    constexpr int mostShown = 5;
    for (QWidget* old : m_recent->findChildren<QWidget*>(Qt::FindDirectChildrenOnly)) {
        old->hide();
        old->deleteLater();
    }
    m_recentHeading->setVisible(!paths.empty());
    auto* grid = static_cast<QGridLayout*>(m_recent->layout());
    for (int row = 0; const QString& path : paths.mid(0, mostShown)) {
        auto* button = new QToolButton;
        button->setAutoRaise(true);
        button->setText(plainCaption(fileLabel(path.toStdString()).toStdString()));
        grid->addWidget(button, row, 0);
        grid->addWidget(new ElidedLabel({}, QFileInfo(modelLocation(path.toStdString())).path()), row++, 1);
        connect(button, &QToolButton::clicked, this, [this, path] { Q_EMIT chosen(path); });
    }
}
} // namespace graft
