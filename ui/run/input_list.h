#pragma once
#include "ui/document/workspace.h"

#include <QWidget>

class QComboBox;
class QVBoxLayout;

namespace graft {
/// The model's inputs, each with a field for what to feed it. A file can be dropped on a field.
class InputList : public QWidget {
    Q_OBJECT

public:
    explicit InputList(Workspace& workspace, QWidget* parent = nullptr);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void refresh();
    void showInputs(const std::vector<Input>& inputs);
    [[nodiscard]] QWidget* rowFor(const Input& input);

    Workspace& m_workspace;
    QComboBox* m_signatures;
    QVBoxLayout* m_rows;
    /// What the rows were made for, so that an edit which leaves the inputs alone does not disturb typing.
    std::optional<Words> m_shown;
    Job m_job;
};
} // namespace graft
