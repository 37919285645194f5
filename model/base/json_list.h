#pragma once
#include "model/base/text.h"

#include <QJsonArray>

namespace graft {
template <typename Strings>
[[nodiscard]] QJsonArray jsonList(const Strings& strings)
{
    QJsonArray list;
    for (const std::string& text : strings)
        list.append(toQt(text));
    return list;
}
} // namespace graft
