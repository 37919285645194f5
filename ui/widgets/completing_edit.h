#pragma once
#include <QLineEdit>

class QCompleter;

namespace graft {
/// Offers completions for the word before the cursor.
class CompletingEdit : public QLineEdit {
    Q_OBJECT

public:
    explicit CompletingEdit(const QString& accessibleName, QWidget* parent = nullptr);

    [[nodiscard]] std::string value() const { return text().trimmed().toStdString(); }

protected:
    /// Both get the text before the cursor.
    [[nodiscard]] virtual int wordStart(const QString& typed) const = 0;
    [[nodiscard]] virtual QStringList completions(const QString& typed) const = 0;

    void keyPressEvent(QKeyEvent* event) override;

private:
    QCompleter* m_completer;
};
} // namespace graft
