#pragma once
#include "ui/dialogs/preview_dialog.h"

class QComboBox;
class QGridLayout;
class QLineEdit;
class QRadioButton;

namespace graft {
class NameEdit;

/// Pairs of an old tensor and a new one, applied in place or as a copy up to some targets.
class ReplaceDialog : public PreviewDialog {
    Q_OBJECT

public:
    /// Starts from the selection, or else from the walk's stops or forward seeds.
    ReplaceDialog(Workspace& workspace, QWidget* parent);

private:
    enum class Source : std::uint8_t { Tensor, Placeholder, Constant };

    struct Pair {
        NameEdit* old;
        QComboBox* source;
        NameEdit* tensor;
        /// A Placeholder's name, or a constant's value.
        QLineEdit* text;
    };

    void addPair(const std::string& old);
    [[nodiscard]] std::vector<Words> steps() const override;
    [[nodiscard]] std::optional<WalkQuery> alsoAffected() const override;
    /// Appends the step that makes the pair's new op, and returns that op's name.
    std::string makeNew(const Pair& pair, std::vector<Words>& steps) const;

    QGridLayout* m_grid;
    std::vector<Pair> m_pairs;
    QRadioButton* m_asCopy;
    NameEdit* m_targets;
    QLineEdit* m_scope;
};
} // namespace graft
