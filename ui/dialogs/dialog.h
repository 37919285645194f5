#pragma once
#include <QDialog>

class QDialogButtonBox;
class QPushButton;
class QVBoxLayout;

namespace graft {
/// What all of Graft's dialogs share. One deletes itself when it closes, fits the screen, takes Enter for its main
/// button, and opens its page of the manual at F1.
class Dialog : public QDialog {
    Q_OBJECT

public:
    /// `page` is as showManual takes it. The main button says `verb`, and accepts; without a verb there is only Close.
    Dialog(QWidget* parent, const QString& title, QString page, const QString& verb = {});

    /// Above the buttons.
    [[nodiscard]] QVBoxLayout& body() const { return *m_body; }

    /// Null without a verb.
    [[nodiscard]] QPushButton* mainButton() const { return m_main; }

    /// One that Enter does not press.
    QPushButton* addButton(const QString& text);

    [[nodiscard]] const QString& page() const { return m_page; }

    void setVisible(bool visible) override;

protected:
    void keyPressEvent(QKeyEvent* event) override;
    /// Makes room for text that has come since it was shown.
    void growToFit();

private:
    void fitOnScreen();
    /// Without a widget to keep the focus, the first field takes it.
    void orderTabStops(QWidget* focused);
    void openPage();

    QString m_page;
    QVBoxLayout* m_frame;
    QVBoxLayout* m_body;
    QDialogButtonBox* m_buttons;
    QPushButton* m_main = nullptr;
};
} // namespace graft
