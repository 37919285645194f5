#pragma once
#include "ui/values/tensor_plane.h"

#include <QAbstractScrollArea>

namespace graft {
/// A table of a slice's values. A QTableView keeps a record for each row, which 100 million rows do not allow.
class ValueGrid : public QAbstractScrollArea {
    Q_OBJECT

public:
    explicit ValueGrid(QWidget* parent = nullptr);
    void setPlane(TensorPlane plane);

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    [[nodiscard]] QSize cellSize() const;
    void fitScrollBars();

    TensorPlane m_plane;
};
} // namespace graft
