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
class ValueDialog : public QDialog {
    Q_OBJECT

public:
    ValueDialog(Workspace& workspace, std::string function, OpId op, QWidget* parent);

private:
    void read(OpId op);
    void showValue(std::shared_ptr<const Elements> elements);
    void showStatistics(const Statistics& statistics);
    void showPlane();
    void exportValue();
    void replaceValue();

    Workspace& m_workspace;
    std::string m_function;
    std::string m_name;
    std::shared_ptr<const Elements> m_elements;
    QLabel* m_heading;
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

/// For a constant or a variable of the graph in focus, or an argument that stands for a top-level variable.
/// Does nothing for any other op.
void showValue(Workspace& workspace, OpId op, QWidget* parent);
} // namespace graft
