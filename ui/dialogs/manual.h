#pragma once
#include <QString>

class QWidget;

namespace graft {
/// Opens the manual, or turns the open one, at a link such as `steps.md#cut`.
void showManual(QWidget* parent, const QString& link = "README.md");
} // namespace graft
