#pragma once
#include <QFrame>

class QHBoxLayout;
class QLabel;

namespace graft {
enum class Tone : std::uint8_t { Info, Warning, Error };

struct Choice {
    QString label;
    std::function<void()> action = {};
};

/// A message across the window that blocks nothing. A new one replaces the old.
class Banner : public QFrame {
    Q_OBJECT

public:
    explicit Banner(QWidget* parent = nullptr);

    /// `text` is plain. A choice also closes the banner; without choices, there is a button just for that.
    void post(Tone tone, const QString& text, std::vector<Choice> choices = {});
    /// Empty while it is hidden.
    [[nodiscard]] QString text() const;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    Tone m_tone = Tone::Info;
    QLabel* m_label;
    QHBoxLayout* m_buttons;
};

/// A wrapping label that never takes its text for HTML.
[[nodiscard]] QLabel* plainLabel(const QString& text = {});
} // namespace graft
