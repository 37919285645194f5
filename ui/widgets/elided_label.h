#pragma once
#include <QWidget>

namespace graft {
/// One line of plain text that asks for no width: a name, shortened in the middle if need be, and a faint remark.
class ElidedLabel : public QWidget {
    Q_OBJECT

public:
    explicit ElidedLabel(const QString& name = {}, const QString& remark = {}, QWidget* parent = nullptr);
    void setText(const QString& name, const QString& remark = {});

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QString m_name;
    QString m_remark;
};
} // namespace graft
