#pragma once
#include "ui/document/workspace.h"

#include <QLabel>

namespace graft {
/// The way from the file through functions and scopes to the selection. Each part leads back to its place.
class Breadcrumbs : public QLabel {
    Q_OBJECT

public:
    explicit Breadcrumbs(Workspace& workspace, QWidget* parent = nullptr);

protected:
    void resizeEvent(QResizeEvent* event) override;
    void changeEvent(QEvent* event) override;

private:
    struct Crumb {
        QString text;
        std::function<void()> go;
    };

    void gather();
    void showCrumbs();

    Workspace& m_workspace;
    std::vector<Crumb> m_crumbs;
};
} // namespace graft
