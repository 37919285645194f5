#include "model/diff/generated_names.h"

#include "model/base/text.h"

#include <QRegularExpression>

namespace graft {
namespace {
constexpr auto uuidPattern = "[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}";
}

std::string withoutNumbers(std::string_view name)
{
    static const QRegularExpression number(toQt(cat("(^|[_-])(", uuidPattern, "|[0-9]+)(?=$|[_-])")));
    return toQt(name).remove(number).toStdString();
}

bool isSameGeneratedName(std::string_view attr, std::string_view a, std::string_view b)
{
    // People choose shared names too, and their numbers count.
    static const QRegularExpression table(toQt(cat("^(table_)?[0-9]{2,}$|", uuidPattern)));
    const bool isGenerated = attr == "_gradient_op_type" || attr == "forward_function_name" ||
                             attr == "backward_function_name" || attr == "api_implements" ||
                             (attr == "_user_specified_name" && withoutNumbers(a).empty()) ||
                             (attr == "shared_name" && toQt(a).contains(table) && toQt(b).contains(table));
    return isGenerated && withoutNumbers(a) == withoutNumbers(b);
}
} // namespace graft
