#pragma once
#include "ui/canvas/colouring.h"
#include "ui/document/workspace.h"
#include "ui/painting/marks.h"

namespace graft {
/// Keeps the marks over the scene in step with the walk, the selection, the problems, the changes and the last run.
class Overlay : public QObject {
    Q_OBJECT

public:
    explicit Overlay(Workspace& workspace);

    /// There must be a scene. They are rebuilt when asked for, so many changes cost one rebuild.
    [[nodiscard]] const Marks& marks();
    [[nodiscard]] const std::vector<LegendEntry>& legend();

    [[nodiscard]] bool showsShapes() const { return m_showsShapes; }

    void showShapes(bool shown);

    [[nodiscard]] Colouring colouring() const { return m_colouring; }

    void setColouring(Colouring colouring);

Q_SIGNALS:
    void changed();

private:
    void invalidate();
    void badgeFindings(Marks& marks) const;

    Workspace& m_workspace;
    bool m_showsShapes = true;
    Colouring m_colouring = Colouring::Category;
    std::optional<Tinting> m_tinting;
    std::optional<Marks> m_marks;
};

/// The box of the selected scope or stack, or noBox.
[[nodiscard]] BoxId groupBoxOf(const Scene& scene, const Selection& selection);
[[nodiscard]] Selection selectionOfGroup(const Hierarchy& hierarchy, ItemId group);
/// What selecting the box selects.
[[nodiscard]] Selection selectionOf(const Scene& scene, BoxId box);
/// The boxes that show the selection, without repeats.
[[nodiscard]] std::vector<BoxId> boxesOf(const Scene& scene, const Selection& selection);
/// The item with this key around the op, or noItem.
[[nodiscard]] ItemId itemAround(const Hierarchy& hierarchy, OpId op, const std::string& key);
} // namespace graft
