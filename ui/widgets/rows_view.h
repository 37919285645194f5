#pragma once
#include <QIcon>
#include <QTableView>

namespace graft {
struct RowCells {
    /// Plain text, one for each column.
    QStringList texts;
    QIcon icon = {};
};

/// A list of any length, whose rows are made only when they are shown. The first column, and the first that takes
/// the room that is left, stand out from the others.
class RowsView : public QTableView {
    Q_OBJECT

public:
    /// A column of width 0 takes the room that is left. The others' widths, in average characters, give way to what
    /// their texts need.
    RowsView(const QString& accessibleName, const std::vector<int>& widths, QWidget* parent = nullptr);

    /// `cells` must stay callable until the next call.
    void setRows(int count, std::function<RowCells(int)> cells);

    /// -1 if there is none.
    [[nodiscard]] int currentRow() const { return currentIndex().row(); }

    /// Whether Delete asks to remove the current row.
    bool removable = false;

Q_SIGNALS:
    /// By a click, by Enter, or by moving to it with the keys.
    void chosen(int row);

    void removalRequested(int row);

protected:
    bool event(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    void sizeColumns();

    class Rows;
    Rows* m_rows;
    std::vector<int> m_widths;
    /// By column, in pixels, from a sample of the rows.
    std::vector<int> m_needs;
};
} // namespace graft
