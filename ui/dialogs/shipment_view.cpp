#include "ui/dialogs/shipment_view.h"

#include "model/base/text.h"
#include "ui/painting/lettering.h"
#include "ui/widgets/look.h"

#include <QGridLayout>
#include <QLabel>
#include <QPushButton>

namespace graft {
namespace {
constexpr std::array shipmentCaptions{"Size", "Time for one call", "Largest error"};
} // namespace

QString shipmentText(const Shipment& shipment, bool isFault)
{
    Words lines;
    if (const std::optional<Comparison>& comparison = shipment.comparison) {
        const bool isExpected = !isFault && !comparison->isEqual();
        lines.push_back(isExpected ? cat("It runs in ", shipment.runtime, ", with the error of its lower precision.")
                                   : cat(shipment.verdict, ", in ", shipment.runtime, '.'));
        lines.push_back(comparison->samples > 0 ? samplesText(*comparison)
                        : comparison->isEqual() ? ""
                                                : "The inputs were made up. Choose samples to try real ones.");
        std::ranges::copy(comparison->notes, std::back_inserter(lines));
    }
    std::ranges::copy(shipment.notes, std::back_inserter(lines));
    QStringList shown;
    for (const std::string& line : lines)
        if (!line.empty())
            shown += labelText(line);
    return shown.join('\n');
}

ShipmentView::ShipmentView()
    : trustButton(new QPushButton("Trust and Try"))
    , pythonButton(new QPushButton("Choose Python…"))
    , m_text(plainLabel())
{
    auto* grid = new QGridLayout(this);
    grid->setContentsMargins({});
    grid->setVerticalSpacing(0);
    for (int column = 0; column < 3; ++column) {
        grid->addWidget(m_figures[column] = new QLabel, 0, column);
        grid->addWidget(m_captions[column] = new QLabel, 1, column);
        grid->setColumnStretch(column, 1);
        m_figures[column]->setFont(fontFor(TypeSize::Figure));
        m_figures[column]->setAccessibleName(shipmentCaptions[column]);
        m_captions[column]->setForegroundRole(QPalette::PlaceholderText);
    }
    m_text->setObjectName("shipment");
    m_text->setAlignment(Qt::AlignTop);
    m_text->setContentsMargins(0, spacing::medium, 0, 0);
    m_text->setMinimumHeight(3 * fontMetrics().lineSpacing());
    grid->addWidget(m_text, 2, 0, 1, 3);
    grid->addWidget(trustButton, 3, 2);
    grid->addWidget(pythonButton, 3, 2);
    for (QPushButton* button : {trustButton, pythonButton})
        button->setAutoDefault(false);
}

void ShipmentView::showText(const QString& text, bool isFault)
{
    colourAsError(*m_text, isFault);
    m_text->setText(text);
    m_text->setMinimumHeight(std::max(m_text->minimumHeight(), m_text->heightForWidth(m_text->width())));
}

void ShipmentView::showPending(const QString& text)
{
    for (int column = 0; column < 3; ++column) {
        m_figures[column]->setText("–");
        m_captions[column]->setText(shipmentCaptions[column]);
    }
    trustButton->hide();
    pythonButton->hide();
    showText(text, false);
}

void ShipmentView::showShipment(const Shipment& shipment, bool isFault)
{
    showPending({});
    m_figures[0]->setText(QLocale::c().formattedDataSize(shipment.bytes, 1, QLocale::DataSizeSIFormat));
    if (const std::optional<Comparison>& comparison = shipment.comparison) {
        if (comparison->milliseconds)
            m_figures[1]->setText(toQt(briefNumber(*comparison->milliseconds, 3) + " ms"));
        m_captions[1]->setText(toQt("A call in " + shipment.runtime));
        if (const Difference largest = comparison->largest(); comparison->isConclusive())
            m_figures[2]->setText(toQt(!largest          ? "Not equal"
                                       : *largest < 1e-3 ? briefNumber(*largest, 2)
                                                         : briefNumber(100 * *largest, 2) + '%'));
    }
    pythonButton->setVisible(!shipment.comparison);
    showText(shipmentText(shipment, isFault), isFault);
}

void ShipmentView::showProblem(const RunProblem& problem)
{
    showPending({});
    trustButton->setVisible(problem.kind == RunProblem::Kind::NotTrusted);
    pythonButton->setVisible(problem.kind == RunProblem::Kind::NeedsPython);
    showText(problem.message, true);
}
} // namespace graft
