#include "ui/widgets/banner.h"

#include "ui/painting/theme.h"
#include "ui/widgets/icons.h"
#include "ui/widgets/look.h"

#include <QEvent>
#include <QHBoxLayout>
#include <QLabel>
#include <QPainter>
#include <QPushButton>
#include <QToolButton>

namespace graft {
Banner::Banner(QWidget* parent)
    : QFrame(parent)
    , m_sentence(plainLabel())
    , m_details(hintLabel())
    , m_buttons(new QHBoxLayout)
{
    setAccessibleName("Message");
    setAttribute(Qt::WA_NoMousePropagation);
    auto* layout = new QGridLayout(this);
    layout->setContentsMargins(spacing::large, spacing::medium, spacing::medium, spacing::medium);
    layout->addWidget(m_sentence, 0, 0);
    layout->addLayout(m_buttons, 0, 1);
    layout->addWidget(m_details, 1, 0, 1, 2);
    layout->setColumnStretch(0, 1);
    m_buttons->setSpacing(spacing::small);
    hide();
}

void Banner::post(Tone tone, const QString& text, std::vector<Choice> choices)
{
    constexpr int longestSentence = 240;
    constexpr int longestDetails = 1500;
    m_tone = tone;
    m_text = text;
    QString sentence = text.section('\n', 0, 0);
    const bool isCut = sentence.size() > longestSentence;
    const QString details = isCut ? text : text.section('\n', 1).trimmed();
    if (isCut)
        sentence = sentence.left(sentence.lastIndexOf(' ', longestSentence)).left(longestSentence) + " …";
    else if (sentence.endsWith(':'))
        sentence.back() = '.';
    m_sentence->setText(sentence);
    m_details->setText(details.size() > longestDetails ? details.left(longestDetails) + " …" : details);
    m_details->hide();

    while (QLayoutItem* item = m_buttons->takeAt(0)) {
        item->widget()->hide();
        item->widget()->deleteLater();
        delete item;
    }
    if (!details.isEmpty()) {
        auto* more = new QToolButton;
        more->setText("Details");
        more->setCheckable(true);
        more->setAutoRaise(true);
        m_buttons->addWidget(more);
        more->show();
        connect(more, &QToolButton::toggled, this, [this](bool isShown) {
            m_details->setVisible(isShown);
            Q_EMIT changed();
        });
    }
    if (choices.empty())
        choices.push_back({"Close"});
    for (Choice& choice : choices)
        addButton(std::move(choice));
    show();
    update();
    Q_EMIT changed();
}

void Banner::addButton(Choice choice)
{
    QAbstractButton* button = nullptr;
    if (choice.label == "Close") {
        auto* cross = new QToolButton;
        cross->setAutoRaise(true);
        cross->setIcon(lineIcon("clear"));
        cross->setToolTip("Close");
        button = cross;
    } else {
        button = new QPushButton;
    }
    button->setText(choice.label);
    // Had a click focused it, hiding it would pass the focus to whatever comes next.
    button->setFocusPolicy(Qt::TabFocus);
    m_buttons->addWidget(button);
    button->show();
    connect(button, &QAbstractButton::clicked, this, [this, action = std::move(choice.action)] {
        hide();
        if (action)
            action();
    });
}

int Banner::naturalWidth() const
{
    const auto widthOf = [this](const QLabel* label) {
        return label->isHidden() ? 0 : fontMetrics().size(0, label->text()).width() + spacing::small;
    };
    const QMargins margins = layout()->contentsMargins();
    return std::max(widthOf(m_sentence) + spacing::medium + m_buttons->sizeHint().width(), widthOf(m_details)) +
           margins.left() + margins.right();
}

void Banner::paintEvent(QPaintEvent* /*event*/)
{
    const Theme theme = Theme::from(palette());
    const QColor colour = m_tone == Tone::Error     ? theme.error
                          : m_tone == Tone::Warning ? theme.warning
                                                    : theme.selection;
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(mix(theme.card, colour, 0.55));
    painter.setBrush(mix(theme.card, colour, 0.06));
    painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), cornerRadius, cornerRadius);
    painter.setPen(QPen(colour, 3, Qt::SolidLine, Qt::RoundCap));
    painter.drawLine(QLineF(7.5, 11, 7.5, height() - 11));
}

void Banner::hideEvent(QHideEvent* /*event*/)
{
    Q_EMIT changed();
}

BannerStack::BannerStack(QWidget& host, std::vector<Banner*> banners, std::function<std::vector<QRect>()> keptClear)
    : m_host(host)
    , m_banners(std::move(banners))
    , m_keptClear(std::move(keptClear))
{
    host.installEventFilter(this);
    for (Banner* banner : m_banners) {
        banner->setParent(&host);
        banner->hide();
        connect(banner, &Banner::changed, this, &BannerStack::arrange);
    }
}

void BannerStack::arrange()
{
    constexpr int widest = 820;
    // The breadcrumbs are at the head.
    const QRect room = m_host.rect().adjusted(spacing::large, 2 * spacing::large, -spacing::large, -spacing::large);
    std::vector<Banner*> shown;
    QRect place(0, 0, 0, -spacing::small);
    for (Banner* banner : m_banners) {
        if (banner->isHidden())
            continue;
        banner->layout()->activate();
        const int width = std::min({banner->naturalWidth(), widest, room.width()});
        banner->resize(width, banner->heightForWidth(width));
        place.setSize({std::max(place.width(), width), place.height() + banner->height() + spacing::small});
        shown.push_back(banner);
    }
    if (shown.empty())
        return;

    std::vector<QRect> places;
    for (const int left : {room.center().x() - place.width() / 2, room.left(), room.right() + 1 - place.width()})
        for (const int top : {room.bottom() + 1 - place.height(), room.top()})
            places.push_back(place.translated(left, top));
    place = std::ranges::min(places, {}, [clear = m_keptClear()](const QRect& tried) {
        return std::ranges::count_if(clear, [&](const QRect& part) { return part.intersects(tried); });
    });
    for (Banner* banner : shown) {
        banner->move(place.center().x() - banner->width() / 2, place.top());
        banner->raise();
        place.translate(0, banner->height() + spacing::small);
    }
}

bool BannerStack::eventFilter(QObject* /*watched*/, QEvent* event)
{
    if (event->type() == QEvent::Resize)
        arrange();
    return false;
}
} // namespace graft
