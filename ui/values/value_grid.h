#pragma once
#include "ui/values/tensor_plane.h"

#include <QAbstractScrollArea>

class QLineEdit;

namespace graft {
/// A table of a slice's values, edited in place. A QTableView keeps a record for each row, which 100 million rows do
/// not allow.
class ValueGrid : public QAbstractScrollArea {
    Q_OBJECT

public:
    explicit ValueGrid(QWidget* parent = nullptr);
    void setPlane(TensorPlane plane);

    bool isEditable = true;

Q_SIGNALS:
    /// The user asks for another value at this index among the tensor's elements. The table itself stays as it is.
    void edited(std::int64_t index, const QString& text);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void scrollContentsBy(int dx, int dy) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    [[nodiscard]] QSize cellSize() const;
    [[nodiscard]] int headerWidth() const;
    [[nodiscard]] QRect currentRect() const;
    [[nodiscard]] QString currentText() const;
    void fitScrollBars();
    void moveTo(std::int64_t row, std::int64_t column);
    /// Whether there is a cell at that point.
    bool moveToPoint(QPoint point);
    void startEditing();
    void endEditing(bool commit);

    TensorPlane m_plane;
    /// The current cell.
    std::int64_t m_row = 0;
    std::int64_t m_column = 0;
    QLineEdit* m_editor;
    /// The element that the editor is open for.
    std::optional<std::int64_t> m_editing;
};
} // namespace graft
