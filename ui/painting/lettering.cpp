#include "ui/painting/lettering.h"

#include "model/base/text.h"

#include <QFontMetricsF>
#include <QPainter>
#include <QTextLayout>

namespace graft {
namespace {
constexpr std::size_t mostRememberedLines = 20'000;

/// Unhinted, so that text keeps its proportions at every zoom.
QFont pictureFont(int pixels, QFont::Weight weight)
{
    QFont font;
    font.setPixelSize(pixels);
    font.setWeight(weight);
    font.setHintingPreference(QFont::PreferNoHinting);
    font.setKerning(false);
    return font;
}

FontWidths widthsOf(const QFont& font)
{
    const QFontMetricsF metrics(font);
    FontWidths widths;
    for (char16_t letter = u' '; letter <= u'~'; ++letter)
        widths.advances[letter] = metrics.horizontalAdvance(QChar(letter));
    widths.advances.back() = metrics.horizontalAdvance(QChar(u'+'));
    return widths;
}
} // namespace

Lettering::Lettering(bool asText)
    : m_asText(asText)
    , m_fonts{pictureFont(11, QFont::DemiBold), pictureFont(11, QFont::Normal), pictureFont(10, QFont::Normal)}
    , m_metrics{widthsOf(m_fonts[0]), widthsOf(m_fonts[1]), widthsOf(m_fonts[2])}
{
}

const Lettering::Line& Lettering::shaped(TextStyle style, const std::string& text)
{
    auto& lines = m_lines[static_cast<int>(style)];
    if (const auto known = lines.find(text); known != lines.end())
        return known->second;
    if (lines.size() > mostRememberedLines) {
        lines.clear();
        m_shortened.clear();
    }
    QTextLayout layout(labelText(text), m_fonts[static_cast<int>(style)]);
    layout.setCacheEnabled(true);
    layout.beginLayout();
    const QTextLine line = layout.createLine();
    layout.endLayout();
    Line& remembered = lines[text];
    remembered = {layout.text(), layout.glyphRuns(), line.naturalTextWidth(), line.ascent()};
    return remembered;
}

const Lettering::Line& Lettering::fitted(TextStyle style, const std::string& text, double room)
{
    const Line& whole = shaped(style, text);
    if (whole.width <= room + 1)
        return whole;
    const auto [entry, isNew] = m_shortened.try_emplace(cat(static_cast<int>(style), ' ', qRound(room), ' ', text));
    if (isNew)
        entry->second =
            QFontMetricsF(m_fonts[static_cast<int>(style)]).elidedText(whole.text, Qt::ElideMiddle, room).toStdString();
    return shaped(style, std::string(entry->second));
}

double Lettering::width(TextStyle style, const std::string& text, double room)
{
    return text.empty() ? 0 : fitted(style, text, room).width;
}

double Lettering::draw(QPainter& painter, TextStyle style, const std::string& text, const QRectF& place,
                       Qt::Alignment alignment)
{
    if (text.empty())
        return 0;
    const Line& line = fitted(style, text, place.width());
    const QFont& font = m_fonts[static_cast<int>(style)];
    const double spare = place.width() - line.width;
    const QPointF baseline(place.left() + (alignment == Qt::AlignRight     ? spare
                                           : alignment == Qt::AlignHCenter ? spare / 2
                                                                           : 0),
                           place.center().y() + 0.36 * font.pixelSize());
    if (m_asText) {
        painter.setFont(font);
        painter.drawText(baseline, line.text);
    } else {
        for (const QGlyphRun& run : line.glyphs)
            painter.drawGlyphRun(baseline - QPointF(0, line.ascent), run);
    }
    return line.width;
}

QString labelText(std::string_view utf8)
{
    constexpr std::size_t longest = 600;
    QString text = utf8.size() <= longest
                       ? toQt(utf8)
                       : toQt(utf8.substr(0, longest / 2)) + u'…' + toQt(utf8.substr(utf8.size() - longest / 2));
    // The control characters, and the two that XML forbids.
    const auto isUnfit = [](QChar letter) {
        return letter < u' ' || (letter >= u'\x7f' && letter <= u'\x9f') || letter >= u'\ufffe';
    };
    std::ranges::replace_if(text, isUnfit, u' ');
    return text;
}
} // namespace graft
