#pragma once
#include "ui/document/focus.h"
#include "ui/widgets/completing_edit.h"

namespace graft {
/// Completes the op name being typed, from the graph in focus.
class NameEdit : public CompletingEdit {
    Q_OBJECT

public:
    NameEdit(Focus& focus, const QString& accessibleName, QWidget* parent = nullptr);

    /// Adds a button after which the next click in the graph fills the field: with the op, or with its tensor.
    void allowPicking(bool asTensor);

protected:
    [[nodiscard]] int wordStart(const QString& typed) const override;
    [[nodiscard]] QStringList completions(const QString& typed) const override;

private:
    Focus& m_focus;
};

/// Where the name being typed begins: after the last space or `=`.
[[nodiscard]] int lastNameStart(const QString& text);
/// Op names that may be meant by the text from lastNameStart on.
[[nodiscard]] QStringList completionsFor(const Graph& graph, const QString& text);
} // namespace graft
