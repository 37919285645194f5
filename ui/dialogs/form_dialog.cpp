#include "ui/dialogs/form_dialog.h"

#include "model/base/error.h"
#include "ui/document/messages.h"
#include "ui/widgets/look.h"

#include <QFormLayout>
#include <QLabel>

namespace graft {
FormDialog::FormDialog(QWidget* parent, const QString& title, const QString& page, const QString& verb,
                       const QString& explanation)
    : Dialog(parent, title, page, verb)
    , m_form(new QFormLayout)
    , m_error(plainLabel())
{
    colourAsError(*m_error, true);
    body().addWidget(hintLabel(explanation));
    body().addLayout(m_form);
    body().addWidget(m_error);
    m_error->hide();
}

void FormDialog::accept()
try {
    answer();
    Dialog::accept();
} catch (const Error& error) {
    m_error->setText(windowText(error.diagnostic()));
    m_error->show();
    growToFit();
}
} // namespace graft
