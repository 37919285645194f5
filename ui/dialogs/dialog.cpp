#include "ui/dialogs/dialog.h"

#include "ui/dialogs/manual.h"
#include "ui/widgets/icons.h"
#include "ui/widgets/look.h"

#include <QDialogButtonBox>
#include <QKeyEvent>
#include <QPushButton>
#include <QScreen>
#include <QToolButton>
#include <QVBoxLayout>

namespace graft {
namespace {
constexpr QSize windowFrame(8, 40);
}

Dialog::Dialog(QWidget* parent, const QString& title, QString page, const QString& verb)
    : QDialog(parent)
    , m_page(std::move(page))
    , m_frame(new QVBoxLayout(this))
    , m_body(new QVBoxLayout(new QWidget))
    , m_buttons(new QDialogButtonBox)
{
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(title);
    setMinimumWidth(560);
    m_body->setContentsMargins({});
    m_buttons->addButton(verb.isEmpty() ? "Close" : "Cancel", QDialogButtonBox::RejectRole)->setAutoDefault(false);
    if (!verb.isEmpty())
        m_main = m_buttons->addButton(verb, QDialogButtonBox::AcceptRole);

    auto* help = new QToolButton;
    help->setAutoRaise(true);
    help->setIcon(lineIcon("help"));
    help->setAccessibleName("Help");
    help->setToolTip("Read about this in the manual (F1)");
    help->setFocusPolicy(Qt::NoFocus);
    auto* foot = new QHBoxLayout;
    foot->addWidget(help);
    foot->addWidget(m_buttons, 1);
    m_frame->addWidget(m_body->parentWidget(), 1);
    m_frame->addSpacing(spacing::small);
    m_frame->addLayout(foot);
    help->setVisible(!m_page.isEmpty());
    if (m_main)
        m_main->setDefault(true);

    connect(help, &QToolButton::clicked, this, &Dialog::openPage);
    connect(m_buttons, &QDialogButtonBox::accepted, this, &Dialog::accept);
    connect(m_buttons, &QDialogButtonBox::rejected, this, &Dialog::reject);
}

QPushButton* Dialog::addButton(const QString& text)
{
    QPushButton* button = m_buttons->addButton(text, QDialogButtonBox::ActionRole);
    button->setAutoDefault(false);
    return button;
}

void Dialog::setVisible(bool visible)
{
    if (visible && !isVisible()) {
        // Fitting may move the body into a scroll area, which loses the focus.
        QWidget* focused = focusWidget();
        fitOnScreen();
        orderTabStops(focused);
    }
    QDialog::setVisible(visible);
}

void Dialog::fitOnScreen()
{
    const QSize room = (parentWidget() ? parentWidget()->screen() : screen())->availableSize() - windowFrame;
    setMinimumWidth(std::min(minimumWidth(), room.width()));
    if (QWidget* content = m_body->parentWidget();
        content->parentWidget() == this && m_frame->totalSizeHint().height() > room.height()) {
        const QSize wanted = m_frame->totalSizeHint().expandedTo(minimumSize());
        m_frame->insertWidget(0, scrollable(content), 1);
        resize(wanted);
    }
    if (testAttribute(Qt::WA_Resized))
        resize(size().boundedTo(room));
}

void Dialog::orderTabStops(QWidget* focused)
{
    // The buttons were made first, and come last.
    QWidget* last = m_body->parentWidget();
    for (QWidget* next = nextInFocusChain(); next != this; next = next->nextInFocusChain())
        if (m_body->parentWidget()->isAncestorOf(next) && (next->focusPolicy() & Qt::TabFocus) != 0) {
            last = next;
            if (!focused && next->isEnabled() && next->isVisibleTo(this))
                focused = next;
        }
    for (QAbstractButton* button : m_buttons->buttons())
        setTabOrder(std::exchange(last, button), button);
    if (focused)
        focused->setFocus();
}

void Dialog::growToFit()
{
    m_body->activate();
    m_frame->activate();
    const int wanted = std::min(heightForWidth(width()), screen()->availableSize().height() - windowFrame.height());
    if (wanted <= height() || !isVisible())
        return;
    // Upwards, for most stand low in the window.
    QRect place = geometry().adjusted(0, height() - wanted, 0, 0);
    place.moveTop(std::max(place.top(), screen()->availableGeometry().top() + windowFrame.height()));
    setGeometry(place);
}

void Dialog::keyPressEvent(QKeyEvent* event)
{
    if (event->key() == Qt::Key_F1 && !m_page.isEmpty())
        openPage();
    else
        QDialog::keyPressEvent(event);
}

void Dialog::openPage()
{
    // A modal dialog would block any window but its own child.
    showManual(isModal() ? this : parentWidget()->window(), m_page);
}
} // namespace graft
