#pragma once
#include "model/values/statistics.h"
#include "ui/document/workspace.h"
#include "ui/values/tensor_plane.h"

#include <QDialog>

class QComboBox;
class QFormLayout;
class QHBoxLayout;
class QLabel;
class QSpinBox;

namespace graft {
class HeatMap;
class Histogram;
class ValueGrid;

/// A constant's or a stored variable's value: its statistics, and one slice at a time as a table and a heat map.
/// Cells are edited in the table, and it follows every edit and undo.
class ValueDialog : public QDialog {
    Q_OBJECT

public:
    ValueDialog(Workspace& workspace, std::string function, OpId op, QWidget* parent);

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    void followEdit();
    void read();
    void listAxes();
    void setCell(std::int64_t index, const QString& text);
    void setValue(const Words& options, const std::string& value);
    void showValue(std::shared_ptr<const Elements> elements);
    void showStatistics(const Statistics& statistics);
    void showPlane();
    void exportValue();
    void replaceValue();

    Workspace& m_workspace;
    std::string m_function;
    OpId m_op;
    /// How steps name it: as Keras does, where that is clear.
    std::string m_name;
    /// What the value was last read from.
    OpPtr m_record;
    std::shared_ptr<const StoredValues> m_stored;
    std::shared_ptr<const Elements> m_elements;
    QLabel* m_heading;
    QLabel* m_message;
    QLabel* m_figures;
    Histogram* m_histogram;
    QHBoxLayout* m_axes;
    /// For each axis; those of the two shown are hidden.
    std::vector<QSpinBox*> m_indexes;
    QComboBox* m_rowAxis;
    QComboBox* m_columnAxis;
    ValueGrid* m_grid;
    HeatMap* m_heatMap;
    Job m_readJob;
    Job m_writeJob;
};

/// Whether the op is a constant or a variable, or may stand for one as an argument or a read.
[[nodiscard]] bool mayHaveValue(const Op& op);
/// For an op of the graph in focus. False if it turns out to have no stored value.
bool showValue(Workspace& workspace, OpId op, QWidget* parent);
} // namespace graft
