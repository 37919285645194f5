#pragma once
#include "model/graph/ends.h"
#include "ui/document/workspace.h"

#include <QComboBox>

namespace graft {
/// A list of the model's inputs, or of its outputs.
class EndChoice : public QComboBox {
public:
    /// It starts at the one that is selected.
    EndChoice(const Workspace& workspace, bool ofInputs);

    struct Item {
        /// What steps call it.
        std::string name;
        DType dtype = tf::DT_INVALID;
        Shape shape;
        /// For an output: of the op that computes it.
        std::string opType;
    };

    /// Throws a Refusal if there is none.
    [[nodiscard]] const Item& chosen() const;

private:
    std::vector<Item> m_items;
};
} // namespace graft
