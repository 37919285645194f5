#pragma once
#include <QFont>

class QAction;
class QLabel;
class QLineEdit;
class QToolButton;
class QWidget;

// The window's one scale of spacing and type, and the few controls that are made the same way everywhere.
namespace graft {
namespace spacing {
/// Between things that belong together.
constexpr int small = 4;
/// Between controls, and around a panel.
constexpr int medium = 8;
/// Around a dialog.
constexpr int large = 16;
} // namespace spacing

constexpr double cornerRadius = 5;

enum class TypeSize : std::uint8_t { Heading, Figure, Title };

[[nodiscard]] QFont fontFor(TypeSize size);
/// The height of a row in any list.
[[nodiscard]] int rowHeightFor(const QFontMetrics& metrics);

/// A wrapping label that never takes its text for HTML.
[[nodiscard]] QLabel* plainLabel(const QString& text = {});
/// The same in a fainter colour, for an explanation.
[[nodiscard]] QLabel* hintLabel(const QString& text = {});
[[nodiscard]] QLabel* headingLabel(const QString& text, TypeSize size = TypeSize::Heading);
/// In the colour of errors, or else in the usual one.
void colourAsError(QLabel& label, bool isError);

/// A button that follows an action, with `text` in place of the action's own unless that is empty.
[[nodiscard]] QToolButton* buttonFor(QAction* action, const QString& text = {});
/// A small button at the end of a field. `tip` is also its name.
QAction* addFieldButton(QLineEdit& field, const QString& icon, const QString& tip);
/// A frameless scroll area, so that the content sets no least size for its window.
[[nodiscard]] QWidget* scrollable(QWidget* content);
} // namespace graft
