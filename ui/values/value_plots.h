#pragma once
#include "model/values/statistics.h"
#include "ui/values/tensor_plane.h"

#include <QWidget>

namespace graft {
class Histogram : public QWidget {
    Q_OBJECT

public:
    explicit Histogram(QWidget* parent = nullptr);
    void setStatistics(Statistics statistics);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    Statistics m_statistics;
};

/// A slice as colours: blue below zero, red above, and green where it is not finite. A large one is sampled.
class HeatMap : public QWidget {
    Q_OBJECT

public:
    explicit HeatMap(QWidget* parent = nullptr);
    void setPlane(const TensorPlane& plane);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QImage m_image;
    QString m_caption;
};

/// Four significant digits, whatever the locale.
[[nodiscard]] QString shortNumber(double number);
} // namespace graft
