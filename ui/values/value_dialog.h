#pragma once
#include "ui/dialogs/dialog.h"
#include "ui/document/workspace.h"

class QLabel;

namespace graft {
class TensorView;

/// A constant's or a stored variable's value. Cells are edited in the table, and it follows every edit and undo.
class ValueDialog : public Dialog {
    Q_OBJECT

public:
    ValueDialog(Workspace& workspace, std::string function, OpId op, QWidget* parent);

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    void followEdit();
    void read();
    void setCell(std::int64_t index, const QString& text);
    void setValue(const Words& options, const std::string& value);
    void replaceValue();

    Workspace& m_workspace;
    std::string m_function;
    OpId m_op;
    /// How steps name it: as Keras does, where that is clear.
    std::string m_name;
    /// What the value was last read from.
    OpPtr m_record;
    std::shared_ptr<const StoredValues> m_stored;
    QLabel* m_heading;
    QLabel* m_message;
    TensorView* m_view;
    Job m_readJob;
};

/// Whether an op of the graph in focus is a constant or a variable, may stand for one, or follows from constants.
[[nodiscard]] bool mayHaveValue(const Workspace& workspace, OpId op);
/// False if it turns out to have no such value.
bool showValue(Workspace& workspace, OpId op, QWidget* parent);
} // namespace graft
