#pragma once
#include "ui/values/slice.h"

#include <QAbstractScrollArea>

namespace graft {
/// A table of a slice's values. A QTableView keeps a record for each row, which 100 million rows do not allow.
class ValueGrid : public QAbstractScrollArea {
    Q_OBJECT

public:
    explicit ValueGrid(QWidget* parent = nullptr);
    void setSlice(Slice slice);

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    [[nodiscard]] QSize cellSize() const;
    void fitScrollBars();

    Slice m_slice;
};
} // namespace graft
