#pragma once
#include <QFrame>

#include <functional>

class QHBoxLayout;
class QLabel;

namespace graft {
enum class Tone : std::uint8_t { Info, Warning, Error };

struct Choice {
    QString label;
    std::function<void()> action = {};
};

/// A message that blocks nothing: a sentence, its remedies as buttons, and the rest under Details. A new one replaces
/// the old.
class Banner : public QFrame {
    Q_OBJECT

public:
    explicit Banner(QWidget* parent = nullptr);

    /// `text` is plain, and its first line is the sentence. Any choice closes the banner. One labelled `Close` is shown
    /// as a cross, which a banner without choices has too.
    void post(Tone tone, const QString& text, std::vector<Choice> choices = {});

    /// With its details. Empty while it is hidden.
    [[nodiscard]] QString text() const { return isHidden() ? QString() : m_text; }

    /// The width at which its text needs no wrapping.
    [[nodiscard]] int naturalWidth() const;

Q_SIGNALS:
    /// It has appeared or gone, or needs another size.
    void changed();

protected:
    void paintEvent(QPaintEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    void addButton(Choice choice);

    Tone m_tone = Tone::Info;
    QString m_text;
    QLabel* m_sentence;
    QLabel* m_details;
    QHBoxLayout* m_buttons;
};

/// Floats banners over a widget, at its foot or its head, so that they move nothing.
class BannerStack : public QObject {
public:
    /// `keptClear` gives the parts of the host that no banner should cover.
    BannerStack(QWidget& host, std::vector<Banner*> banners, std::function<std::vector<QRect>()> keptClear);

    void arrange();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    QWidget& m_host;
    std::vector<Banner*> m_banners;
    std::function<std::vector<QRect>()> m_keptClear;
};
} // namespace graft
