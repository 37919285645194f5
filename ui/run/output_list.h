#pragma once
#include "ui/document/workspace.h"

#include <QWidget>

namespace graft {
/// The outputs of the last run, each with its figures, its top five if it is scores, and a way to its whole value.
class OutputList : public QWidget {
    Q_OBJECT

public:
    explicit OutputList(Workspace& workspace, QWidget* parent = nullptr);

private:
    void refresh();
    [[nodiscard]] QWidget* rowFor(const RunOutput& output);

    Workspace& m_workspace;
    std::optional<std::shared_ptr<const RunNumbers>> m_shown;
};
} // namespace graft
