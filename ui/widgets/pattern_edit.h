#pragma once
#include "ui/widgets/completing_edit.h"

namespace graft {
/// For a pattern or an expression. It completes op types, attrs and named forms, and marks where the syntax breaks.
class PatternEdit : public CompletingEdit {
    Q_OBJECT

public:
    explicit PatternEdit(const QString& accessibleName, QWidget* parent = nullptr);

    /// From 1, or 0 if nothing is marked. Text that merely stops too early is not.
    [[nodiscard]] int markedColumn() const { return m_markedColumn; }

protected:
    [[nodiscard]] int wordStart(const QString& typed) const override;
    [[nodiscard]] QStringList completions(const QString& typed) const override;

    void paintEvent(QPaintEvent* event) override;

private:
    int m_markedColumn = 0;
};

/// For the type of an op.
class OpTypeEdit : public CompletingEdit {
    Q_OBJECT

public:
    using CompletingEdit::CompletingEdit;

protected:
    [[nodiscard]] int wordStart(const QString& /*typed*/) const override { return 0; }

    [[nodiscard]] QStringList completions(const QString& typed) const override;
};
} // namespace graft
