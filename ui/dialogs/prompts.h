#pragma once
#include "model/base/words.h"
#include "ui/widgets/banner.h"

class QLineEdit;

namespace graft {
class Focus;

/// None of these waits for its answer: it returns at once, and calls back unless the user cancels.
using PathAnswer = std::function<void(const std::string& path)>;

/// Without filters, any file.
void askFileToRead(QWidget* parent, const QString& title, const QStringList& filters, PathAnswer answer);
/// A file, or a SavedModel's folder, which is chosen by opening it.
void askModelToRead(QWidget* parent, const QString& title, PathAnswer answer);
/// A field for a folder of real inputs.
[[nodiscard]] QLineEdit* samplesField();
void askFolder(QWidget* parent, const QString& title, PathAnswer answer);
/// A name without an extension gets the first of the chosen filter, if that has one.
void askFileToWrite(QWidget* parent, const QString& title, const QString& suggestion, const QStringList& filters,
                    PathAnswer answer);

/// Gives the field a button that fills it with a file's path.
void addFileButton(QLineEdit& field, const QStringList& filters);

/// What Enter chooses.
enum class DefaultChoice : std::uint8_t { First, Cancel };

/// `text` is plain. The first choice is the default, and Cancel is added.
void askChoice(QWidget* parent, const QString& title, const QString& text, const std::vector<Choice>& choices,
               DefaultChoice preferred = DefaultChoice::First);

/// A field for each label, with its first text. If `answer` throws an Error, the dialog stays and shows it.
void askNames(Focus& focus, QWidget* parent, const QString& title, const QString& explanation,
              const std::vector<std::pair<QString, std::string>>& fields, std::function<void(const Words&)> answer);
} // namespace graft
