#include "ui/widgets/folder_edit.h"

#include "ui/widgets/look.h"

#include <QAction>
#include <QDropEvent>
#include <QMimeData>

namespace graft {
FolderEdit::FolderEdit(const QString& name, const std::function<void(FolderEdit&)>& browse)
{
    setAccessibleName(name);

    QAction* action = addFieldButton(*this, "open", "Choose a folder");
    connect(action, &QAction::triggered, this, [this, browse] { browse(*this); });
}

void FolderEdit::dragEnterEvent(QDragEnterEvent* event)
{
    event->setAccepted(event->mimeData()->hasUrls());
}

void FolderEdit::dropEvent(QDropEvent* event)
{
    setText(event->mimeData()->urls().value(0).toLocalFile());
    event->acceptProposedAction();
}
} // namespace graft
