#pragma once
#include "layout/view/face.h"

#include <QFont>
#include <QGlyphRun>

#include <unordered_map>

class QPainter;

namespace graft {
enum class TextStyle : std::uint8_t { Title, Subtitle, Row };

/// Draws the picture's text, and remembers shaped lines, because shaping costs more than drawing.
class Lettering {
public:
    /// With `asText`, lines go to the device as characters and not as glyphs, so that a document keeps them.
    explicit Lettering(bool asText = false);

    /// For sizing boxes so that this text fits them.
    [[nodiscard]] const TextMetrics& metrics() const { return m_metrics; }

    /// The width of the line, shortened in the middle to fit `room`.
    [[nodiscard]] double width(TextStyle style, const std::string& text, double room);
    /// Draws one line in the painter's pen, centred in the height of `place`. Returns its width.
    double draw(QPainter& painter, TextStyle style, const std::string& text, const QRectF& place,
                Qt::Alignment alignment = Qt::AlignLeft);

private:
    struct Line {
        QString text;
        QList<QGlyphRun> glyphs;
        double width = 0;
        double ascent = 0;
    };

    const Line& shaped(TextStyle style, const std::string& text);
    const Line& fitted(TextStyle style, const std::string& text, double room);

    bool m_asText;
    std::array<QFont, 3> m_fonts;
    TextMetrics m_metrics;
    std::array<std::unordered_map<std::string, Line>, 3> m_lines;
    std::unordered_map<std::string, std::string> m_shortened;
};

/// Text from a file, made fit for one line of a label: cut to a sane length, and without control characters.
[[nodiscard]] QString labelText(std::string_view utf8);
} // namespace graft
