#pragma once
#include "model/state/weights.h"
#include "model/values/statistics.h"
#include "ui/document/job.h"
#include "ui/values/feature_maps.h"

class QComboBox;
class QHBoxLayout;
class QLabel;
class QSpinBox;
class QTabWidget;

namespace graft {
class HeatMap;
class Histogram;
class ValueGrid;

using ElementsPtr = std::shared_ptr<const Elements>;
/// They point into the value, and so keep it.
[[nodiscard]] ElementsPtr elementsOf(ValuePtr value);

/// A tensor's statistics, and one slice at a time as a table and a heat map.
class TensorView : public QWidget {
    Q_OBJECT

public:
    explicit TensorView(JobBoard& jobs, QWidget* parent = nullptr);

    /// Null until there is a value.
    [[nodiscard]] const ElementsPtr& elements() const { return m_elements; }

    [[nodiscard]] ValueGrid& grid() { return *m_grid; }

    /// The slice stays the same if the shape does.
    void setElements(ElementsPtr elements);
    /// Adds a sheet of the channels and brings it forward, if the value is like a picture.
    void showFeatureMaps(ChannelOrder order);
    /// Asks for a file, writes the value to it, and gives a sentence on how that went.
    void exportValue(const std::string& name, const std::function<void(const QString&)>& tell);

private:
    void listAxes();
    void showStatistics(const Statistics& statistics);
    void showPlane();

    ElementsPtr m_elements;
    QLabel* m_figures;
    Histogram* m_histogram;
    QHBoxLayout* m_axes;
    /// For each axis; those of the two shown are hidden.
    std::vector<QSpinBox*> m_indexes;
    QComboBox* m_rowAxis;
    QComboBox* m_columnAxis;
    QTabWidget* m_views;
    ValueGrid* m_grid;
    HeatMap* m_heatMap;
    Job m_measureJob;
    Job m_drawJob;
    Job m_writeJob;
};
} // namespace graft
