#pragma once
#include "model/run/shipment.h"
#include "ui/document/run_problem.h"

#include <QWidget>

class QLabel;
class QPushButton;

namespace graft {
/// The size, the time and the error of the file that is about to be exported.
class ShipmentView : public QWidget {
public:
    ShipmentView();

    /// Blanks the figures.
    void showPending(const QString& text);
    void showShipment(const Shipment& shipment, bool isFault);
    void showProblem(const RunProblem& problem);

    /// It shows only with a problem that it could mend.
    QPushButton* const trustButton;
    QPushButton* const pythonButton;

private:
    void showText(const QString& text, bool isFault);

    std::array<QLabel*, 3> m_figures{};
    std::array<QLabel*, 3> m_captions{};
    QLabel* m_text;
};

/// The verdict in a sentence or two, and the notes, each on a line.
[[nodiscard]] QString shipmentText(const Shipment& shipment, bool isFault);
} // namespace graft
