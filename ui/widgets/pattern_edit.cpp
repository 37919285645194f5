#include "ui/widgets/pattern_edit.h"

#include "model/base/text.h"
#include "model/ops/op_table.h"
#include "model/pattern/completion.h"
#include "model/pattern/forms.h"
#include "ui/painting/theme.h"

#include <QFontDatabase>
#include <QPainter>

namespace graft {
namespace {
int columnOfError(const QString& text)
try {
    std::ignore = readPattern(text.toStdString());
    return 0;
} catch (const PatternError& error) {
    return error.column() <= text.size() ? error.column() : 0;
}
} // namespace

PatternEdit::PatternEdit(const QString& accessibleName, QWidget* parent) : CompletingEdit(accessibleName, parent)
{
    setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    connect(this, &QLineEdit::textChanged, this, [this](const QString& text) { m_markedColumn = columnOfError(text); });
}

int PatternEdit::wordStart(const QString& typed) const
{
    const std::string bytes = typed.toStdString();
    return typed.size() - static_cast<int>(bytes.size() - lastWordStart(bytes));
}

QStringList PatternEdit::completions(const QString& typed) const
{
    QStringList words;
    for (const std::string& word : patternCompletions(typed.toStdString()))
        words.append(toQt(word));
    return words;
}

void PatternEdit::paintEvent(QPaintEvent* event)
{
    CompletingEdit::paintEvent(event);
    if (m_markedColumn == 0)
        return;
    // Only the cursor tells how far the text is scrolled.
    const QFontMetricsF metrics(font());
    const double left = QRectF(cursorRect()).center().x() + metrics.horizontalAdvance(text().left(m_markedColumn - 1)) -
                        metrics.horizontalAdvance(text().left(cursorPosition()));
    QPainter(this).fillRect(QRectF(left - 1, height() - 6, metrics.averageCharWidth() + 2, 3),
                            Theme::from(palette()).error);
}

QStringList OpTypeEdit::completions(const QString& typed) const
{
    QStringList types;
    for (std::string word : patternCompletions(typed.toStdString())) {
        word.pop_back();
        if (builtinOps().find(word))
            types.append(toQt(word));
    }
    return types;
}
} // namespace graft
