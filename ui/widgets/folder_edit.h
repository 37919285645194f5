#pragma once
#include <QLineEdit>

namespace graft {
/// A field for the path of a folder, which can also be dropped on it. `browse` is called for its button.
class FolderEdit : public QLineEdit {
public:
    FolderEdit(const QString& name, const std::function<void(FolderEdit&)>& browse);

protected:
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;
};
} // namespace graft
