#include "ui/window/start_page.h"

#include "ui/document/descriptions.h"
#include "ui/document/document.h"
#include "ui/widgets/action_set.h"

#include <QCommandLinkButton>
#include <QFileInfo>
#include <QLabel>
#include <QVBoxLayout>

namespace graft {
namespace {
constexpr int columnWidth = 380;

QLabel* headingLabel(const QString& text, double scale)
{
    auto* label = new QLabel(text);
    QFont font = label->font();
    font.setPointSizeF(font.pointSizeF() * scale);
    font.setBold(true);
    label->setFont(font);
    return label;
}
} // namespace

StartPage::StartPage(const ActionSet& actions, QWidget* parent) : QWidget(parent), m_recent(new QWidget)
{
    setAutoFillBackground(true);
    setBackgroundRole(QPalette::Base);
    auto* logo = new QLabel;
    logo->setPixmap(QIcon(":/icons/graft.svg").pixmap({56, 56}, devicePixelRatioF()));
    auto* title = new QHBoxLayout;
    title->addWidget(logo);
    title->addSpacing(8);
    title->addWidget(headingLabel("Graft", 2.6), 1);
    auto* buttons = new QHBoxLayout;
    for (const char* id : {"file.open", "file.folder"}) {
        auto* button = new QPushButton(actions.action(id)->text().remove('&'));
        button->setAutoDefault(true);
        connect(button, &QPushButton::clicked, actions.action(id), &QAction::trigger);
        buttons->addWidget(button);
    }
    auto* hint = new QLabel("or drop a GraphDef, a .meta file, a SavedModel or an events file here");
    hint->setForegroundRole(QPalette::PlaceholderText);
    buttons->addWidget(hint, 1);
    auto* samples = new QVBoxLayout;
    samples->addWidget(headingLabel("Samples", 1.1));
    samples->addWidget(
        entry("Convolutional net", "Scopes, a skip connection and a training switch", ":/samples/convnet.pb"));
    samples->addWidget(entry("Loop", "A while loop that finds a square root", ":/samples/loop.pb"));
    samples->addStretch();
    m_recent->setLayout(new QVBoxLayout);
    m_recent->layout()->setContentsMargins({});
    auto* lists = new QHBoxLayout;
    lists->addLayout(samples);
    lists->addWidget(m_recent, 0, Qt::AlignTop);
    lists->addStretch();

    auto* column = new QVBoxLayout;
    column->setSpacing(12);
    column->addStretch(2);
    column->addLayout(title);
    column->addWidget(
        new QLabel("See what depends on what in a TensorFlow graph, change it, and save a graph that runs."));
    column->addLayout(buttons);
    column->addSpacing(16);
    column->addLayout(lists);
    column->addStretch(3);
    auto* layout = new QHBoxLayout(this);
    layout->addStretch(1);
    layout->addLayout(column);
    layout->addStretch(1);
}

QWidget* StartPage::entry(const QString& title, const QString& description, const QString& path)
{
    auto* button = new QCommandLinkButton(
        plainCaption(title.toStdString()),
        fontMetrics().elidedText(description, Qt::ElideMiddle, columnWidth - 50).replace('&', "&&"));
    button->setIcon({});
    button->setIconSize({0, 0});
    button->setAutoDefault(true);
    button->setFixedSize(columnWidth, 3 * fontMetrics().height() + 10);
    connect(button, &QPushButton::clicked, this, [this, path] { Q_EMIT chosen(path); });
    return button;
}

void StartPage::setRecentFiles(const QStringList& paths)
{
    constexpr int mostShown = 5;
    for (QWidget* old : m_recent->findChildren<QWidget*>(Qt::FindDirectChildrenOnly)) {
        old->hide();
        old->deleteLater();
    }
    if (!paths.empty())
        m_recent->layout()->addWidget(headingLabel("Recent", 1.1));
    for (const QString& path : paths.mid(0, mostShown))
        m_recent->layout()->addWidget(entry(fileLabel(path.toStdString()), QFileInfo(path).path(), path));
}
} // namespace graft
