#include "ui/document/window_words.h"

#include <QRegularExpression>

#include <array>

namespace graft {
QString inWindowWords(QString message)
{
    static constexpr std::array<std::pair<const char*, const char*>, 16> phrases{{
        {", or use --as)", ")"},
        {" (--trust allows that)", ""},
        {" (--force saves it anyway)", ""},
        {"(name a tensor with --fetch)", "(select a tensor first)"},
        {"with --python or GRAFT_PYTHON", "by Run > Choose Python"},
        {"(leave out --function)", "(go to the top level first)"},
        {"(choose one with --function)", "(go into one of them first)"},
        {"so --to and --function do not go together", "so outputs can be chosen only at the top level"},
        {"(cut it with --dtype)", "(cut it, and fill in Dtype)"},
        {"(cut it with --shape)", "(cut it, and fill in Shape)"},
        {"or delete with --cut or --with-readers)", "or choose in the Delete dialog what becomes of the consumers)"},
        {"; --custom adds it anyway", ""},
        {" (--if-connected lets that pass)", ""},
        {"(--all-functions bypasses it there too)", "(Model > Bypass by Type can reach those too)"},
        {"(graft convert makes a SavedModel of it)", "(open it by itself, to convert it)"},
        {"(graft convert makes a SavedModel of its .keras file)", "(open its .keras file, to convert it)"},
    }};
    for (const auto& [typed, shown] : phrases)
        message.replace(typed, shown);
    // The step's own flags say nothing that the dialog did not.
    static const QRegularExpression stepFlags(R"(^([Cc]annot [a-z-]+(?: [^- ]\S*)*?) --.*?(?=: ))");
    message.replace(stepFlags, "\\1");
    // A dialog labels each flag's field with its name.
    static const QRegularExpression flag(R"((?<![^ (])--([a-z])([a-z-]*))");
    for (QRegularExpressionMatch found = flag.match(message); found.hasMatch(); found = flag.match(message))
        message.replace(found.capturedStart(), found.capturedLength(),
                        "“" + found.captured(1).toUpper() + found.captured(2).replace('-', ' ') + "”");
    return message;
}
} // namespace graft
