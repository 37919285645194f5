#include "tests/support/window/driver.h"

#include "model/base/text.h"
#include "model/graph/names.h"
#include "model/platform/files.h"

#include <QAbstractButton>
#include <QAbstractItemView>
#include <QApplication>
#include <QDialog>
#include <QLabel>
#include <QLineEdit>
#include <QTimer>

namespace graft::test {
namespace {
void appendRows(const QAbstractItemModel& model, const QModelIndex& parent, QStringList& lines)
{
    for (int row = 0; row < model.rowCount(parent); ++row) {
        QStringList cells;
        for (int column = 0; column < (model.inherits("QAbstractListModel") ? 1 : model.columnCount(parent)); ++column)
            cells += model.index(row, column, parent).data().toString();
        lines += cells.join('\t').trimmed();
        appendRows(model, model.index(row, 0, parent), lines);
    }
}
} // namespace

Driver::Driver(MainWindow& window) : m_window(window)
{
    window.resize(1400, 1100);
    window.show();
    settle();
}

void Driver::settle() const
{
    const auto isQuiet = [this] {
        QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
        const auto isWaiting = [](const QTimer* timer) { return timer->isActive() && timer->objectName() == "delay"; };
        return workspace().jobs.isIdle() && std::ranges::none_of(m_window.findChildren<QTimer*>(), isWaiting);
    };
    for (int round = 0; round < 3; ++round) {
        QCoreApplication::processEvents();
        if (!QTest::qWaitFor(isQuiet, 60'000))
            throw std::runtime_error("the window stays busy");
    }
    if (QWidget& top = foremost(); top.isVisible() && !top.isActiveWindow() && !QApplication::activePopupWidget()) {
        top.activateWindow();
        std::ignore = QTest::qWaitForWindowActive(&top);
    }
}

BoxId Driver::box(const std::string& name) const
{
    for (BoxId id = 0; id < std::ssize(scene().boxes); ++id)
        if (const Item& item = scene().itemOf(id); (item.op != noOp && isOutputCard(scene().graph(), item.op)
                                                        ? opName(scene().graph(), item.op)
                                                        : scene().hierarchy->key(scene().boxes[id].item)) == name)
            return id;
    throw std::runtime_error("no box shows " + name);
}

QPoint Driver::pointOn(const std::string& name) const
{
    const QRectF rect = scene().boxes[box(name)].rect;
    return m_window.canvas().camera().viewport().toWidget(rect.topLeft() + QPointF(36, 11)).toPoint();
}

void Driver::click(const std::string& name, Qt::KeyboardModifiers modifiers) const
{
    m_window.canvas().setFocus();
    QTest::mouseClick(&m_window.canvas(), Qt::LeftButton, modifiers, pointOn(name));
    settle();
}

void Driver::doubleClick(const std::string& name) const
{
    click(name);
    QTest::mouseDClick(&m_window.canvas(), Qt::LeftButton, {}, pointOn(name));
    settle();
}

QPoint Driver::pointOnEdge(const std::string& producer, const std::string& consumer) const
{
    const auto curve = std::ranges::find(scene().curves, std::pair(box(producer), box(consumer)),
                                         [](const Curve& curve) { return std::pair(curve.from, curve.to); });
    if (curve == scene().curves.end())
        throw std::runtime_error(cat("no edge runs from ", producer, " to ", consumer));
    const QPointF point = scene().pointsOf(*curve).back() - QPointF(0, 4);
    return m_window.canvas().camera().viewport().toWidget(point).toPoint();
}

void Driver::clickEdge(const std::string& producer, const std::string& consumer) const
{
    m_window.canvas().setFocus();
    QTest::mouseClick(&m_window.canvas(), Qt::LeftButton, {}, pointOnEdge(producer, consumer));
    settle();
}

void Driver::doubleClickEdge(const std::string& producer, const std::string& consumer) const
{
    QTest::mouseDClick(&m_window.canvas(), Qt::LeftButton, {}, pointOnEdge(producer, consumer));
    settle();
}

void Driver::drag(QPoint from, QPoint to, Qt::KeyboardModifiers modifiers) const
{
    const auto send = [&](QEvent::Type type, QPoint point, Qt::MouseButton button, Qt::MouseButtons held) {
        QMouseEvent event(type, point, m_window.canvas().mapToGlobal(point), button, held, modifiers);
        QApplication::sendEvent(&m_window.canvas(), &event);
    };
    send(QEvent::MouseMove, from - QPoint(0, 8), Qt::NoButton, {});
    send(QEvent::MouseButtonPress, from, Qt::LeftButton, Qt::LeftButton);
    send(QEvent::MouseMove, to, Qt::NoButton, Qt::LeftButton);
    send(QEvent::MouseButtonRelease, to, Qt::LeftButton, {});
    settle();
}

void Driver::press(const char* keys) const
{
    for (const std::string& key : split(keys, ' ')) {
        const QKeyCombination combination = QKeySequence(toQt(key))[0];
        QWidget& top = foremost();
        QTest::keyClick(top.focusWidget() ? top.focusWidget() : &top, combination.key(),
                        combination.keyboardModifiers());
        settle();
    }
}

void Driver::type(const QString& text) const
{
    QTest::keyClicks(foremost().focusWidget(), text);
    if (QWidget* popup = QApplication::activePopupWidget(); qobject_cast<QAbstractItemView*>(popup))
        popup->hide();
    settle();
}

void Driver::trigger(const char* action) const
{
    if (!m_window.actionSet().action(action)->isEnabled())
        throw std::runtime_error(cat(action, " is disabled"));
    m_window.actionSet().action(action)->trigger();
    settle();
}

void Driver::pushButton(const QString& text) const
{
    for (QAbstractButton* button : foremost().findChildren<QAbstractButton*>()) {
        if (button->isVisible() && button->isEnabled() && button->text().remove('&').startsWith(text) &&
            !button->parent()->inherits("QToolBar")) {
            QTest::mouseClick(button, Qt::LeftButton, {}, {8, button->height() / 2});
            settle();
            return;
        }
    }
    throw std::runtime_error("there is no button to push named " + text.toStdString() +
                             " among: " + labels().toStdString());
}

void Driver::chooseFile(const QString& path) const
{
    static_cast<QLineEdit&>(widget("fileNameEdit")).setText(path);
    static_cast<QDialog&>(foremost()).accept();
    settle();
}

QWidget& Driver::foremost() const
{
    if (QWidget* popup = QApplication::activePopupWidget())
        return *popup;
    QWidget* top = &m_window;
    for (QDialog* dialog : m_window.findChildren<QDialog*>())
        top = dialog->isVisible() ? dialog : top;
    return *top;
}

QWidget& Driver::widget(const QString& name) const
{
    for (QWidget* widget : foremost().findChildren<QWidget*>())
        if ((widget->accessibleName() == name || widget->objectName() == name) && !widget->inherits("QDockWidget"))
            return *widget;
    throw std::runtime_error("there is no widget named " + name.toStdString());
}

QString Driver::rowsOf(const QString& name) const
{
    QStringList lines;
    appendRows(*static_cast<QAbstractItemView&>(widget(name)).model(), {}, lines);
    return lines.join('\n');
}

QString Driver::labels() const
{
    QStringList texts;
    for (const QLabel* label : foremost().findChildren<QLabel*>())
        if (label->isVisible())
            texts += label->text();
    return texts.join('\n');
}

QString Driver::highlighted() const
{
    std::vector<OpId> ops = workspace().walk.result().listed;
    std::erase_if(ops, [this](OpId op) { return isOutputCard(graph(), op); });
    return namesOf(graph(), OpSet(ops));
}

QString Driver::selected() const
{
    return namesOf(graph(), OpSet(workspace().focus.selection().ops));
}

QString Driver::history() const
{
    return toQt(join(workspace().document.stepsDone(), "; ", [](const Step& step) { return step.text(); }));
}

QString Folder::write(const QString& name, const QByteArray& bytes) const
{
    writeFile(filePath(name).toStdString(), bytes.toStdString());
    return filePath(name);
}

QString Folder::writeGraph(const QString& name, std::string_view statements, std::string_view extra) const
{
    return write(name, bytesOf(modelFrom(statements, extra)));
}

Session::Session(std::string_view statements, std::string_view extra, PlacerOptions placing)
    : path(folder.writeGraph("model.pb", statements, extra))
    , window(std::make_unique<Workspace>(std::move(placing)))
{
    window.workspace().document.open(path.toStdString());
    user.settle();
}
} // namespace graft::test
