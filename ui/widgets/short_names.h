#pragma once
#include <QFontMetrics>
#include <QModelIndex>

namespace graft {
/// The name, or as much of it as fits the width: its last part, the parts in which it differs from its neighbours in a
/// list, and then others from the end. `…` stands for what is left out.
[[nodiscard]] QString shortName(const QString& name, const QStringList& neighbours, const QFontMetrics& metrics,
                                int width);
/// The same for an item's text, among the rows above and below it.
[[nodiscard]] QString shortName(const QModelIndex& index, const QFontMetrics& metrics, int width);
} // namespace graft
