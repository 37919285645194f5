#pragma once
#include "tests/support/graphs.h"
#include "ui/canvas/canvas.h"
#include "ui/window/main_window.h"

#include <QTemporaryDir>
#include <QTest>

namespace graft::test {
/// Works a real window as a user would: by clicks and keys. Each call returns once the window has nothing left to do.
/// One that cannot find what it is to use throws, which fails the test.
class Driver {
public:
    explicit Driver(MainWindow& window);

    [[nodiscard]] MainWindow& window() const { return m_window; }

    [[nodiscard]] Workspace& workspace() const { return m_window.workspace(); }

    [[nodiscard]] const Graph& graph() const { return workspace().focus.graph(); }

    [[nodiscard]] const Scene& scene() const { return *workspace().picture.scene(); }

    void settle() const;

    /// The box of an op, of a scope written with its slash, or of an output as `KEY#result`.
    [[nodiscard]] BoxId box(const std::string& name) const;
    /// On the canvas: the middle of a box's title.
    [[nodiscard]] QPoint pointOn(const std::string& name) const;
    void click(const std::string& name, Qt::KeyboardModifiers modifiers = {}) const;
    void doubleClick(const std::string& name) const;
    void clickEdge(const std::string& producer, const std::string& consumer) const;
    void doubleClickEdge(const std::string& producer, const std::string& consumer) const;
    void drag(QPoint from, QPoint to, Qt::KeyboardModifiers modifiers = {}) const;

    /// To the widget in focus, wherever that is.
    void press(const char* keys) const;
    void type(const QString& text) const;
    void trigger(const char* action) const;
    /// The visible button with this text, in the foremost window.
    void pushButton(const QString& text) const;
    /// Answers the open file dialog.
    void chooseFile(const QString& path) const;

    /// The popup or dialog on top, else the main window.
    [[nodiscard]] QWidget& foremost() const;
    /// By accessible name or object name, in the foremost window.
    [[nodiscard]] QWidget& widget(const QString& name) const;
    /// The rows of a list, a line each, with tabs between cells.
    [[nodiscard]] QString rowsOf(const QString& name) const;
    /// The text of all labels in the foremost window.
    [[nodiscard]] QString labels() const;

    [[nodiscard]] QString highlighted() const;
    [[nodiscard]] QString selected() const;
    /// The steps done, separated by `; `.
    [[nodiscard]] QString history() const;

private:
    [[nodiscard]] QPoint pointOnEdge(const std::string& producer, const std::string& consumer) const;

    MainWindow& m_window;
};

/// A folder for a test's files.
class Folder : public QTemporaryDir {
public:
    /// Returns the path.
    QString write(const QString& name, const QByteArray& bytes) const;
    QString writeGraph(const QString& name, std::string_view statements, std::string_view extra = {}) const;
};

/// A window that has opened a graph built from statements.
struct Session {
    explicit Session(std::string_view statements, std::string_view extra = {}, PlacerOptions placing = {});

    Folder folder;
    QString path;
    MainWindow window;
    Driver user{window};
};
} // namespace graft::test
