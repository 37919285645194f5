#pragma once
#include "ui/dialogs/preview_dialog.h"

class QFormLayout;
class QLineEdit;

namespace graft {
class RowsView;

/// Adds an op, chosen from the op table, with a field for each of its inputs and attrs.
class AddOpDialog : public PreviewDialog {
    Q_OBJECT

public:
    /// With a `tensor`, the op reads it, and only types that can are offered. With `consumers` too, the op goes between
    /// the tensor and those, or all of its consumers if there are none in the list.
    AddOpDialog(Workspace& workspace, QWidget* parent, std::string tensor = {}, std::optional<Words> consumers = {});

private:
    void filterTypes();
    void chooseType(int row);
    QLineEdit* addField(const std::string& label, QLineEdit* field, const std::string& hint);
    [[nodiscard]] std::vector<Words> steps() const override;

    std::string m_tensor;
    std::optional<Words> m_consumers;
    QLineEdit* m_filter;
    RowsView* m_list;
    QFormLayout* m_form;
    std::vector<const tf::OpDef*> m_types;
    const tf::OpDef* m_type = nullptr;
    QLineEdit* m_name = nullptr;
    std::vector<QLineEdit*> m_inputs;
    std::vector<std::pair<std::string, QLineEdit*>> m_attrs;
};
} // namespace graft
