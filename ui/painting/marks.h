#pragma once
#include "layout/scene/scene.h"
#include "model/run/figures.h"
#include "model/shapes/shapes.h"
#include "model/walk/query.h"

#include <QColor>

namespace graft {
enum class Badge : std::uint8_t { Selected, ForwardSeed, BackwardSeed, Stop, Error, Warning, Added, Changed, Removed };

/// What is painted over one scene, sorted by box so that a repaint only looks things up.
/// Ops that the scene does not have are ignored, for it may lag behind an edit.
class Marks {
public:
    explicit Marks(const Scene& scene) : m_scene(&scene), m_badges(scene.boxes.size()) {}

    /// The rest of the picture fades. A walk's stops must have been marked before.
    void highlight(std::shared_ptr<const OpSet> ops, bool withControl);
    /// By the last op of each.
    void countMatches(std::span<const OpId> ends);
    void markWalk(const WalkQuery& query);
    void badge(OpId op, Badge badge);

    void badgeBox(BoxId box, Badge badge) { m_badges[box] |= 1 << static_cast<int>(badge); }

    /// Also finds the edges of these ops that the picture shows only as stubs or rows.
    void select(std::span<const OpId> ops, std::span<const Edge> edges);

    [[nodiscard]] bool has(BoxId box, Badge badge) const { return m_badges[box] >> static_cast<int>(badge) & 1; }

    [[nodiscard]] bool hasHighlight() const { return m_highlight != nullptr; }

    [[nodiscard]] int highlightedOps(BoxId box) const;

    [[nodiscard]] int matchesIn(BoxId box) const { return m_matches.contains(box) ? m_matches.at(box) : 0; }

    [[nodiscard]] bool isFaded(BoxId box) const { return m_highlight && highlightedOps(box) == 0; }

    /// For a cluster of the scene's face index.
    [[nodiscard]] bool isFaded(const SpatialIndex::Cluster& cluster) const;
    /// One of its boxes that has a badge, or noBox.
    [[nodiscard]] BoxId firstBadged(const SpatialIndex::Cluster& cluster) const;
    [[nodiscard]] bool isHighlighted(const Curve& curve) const;
    [[nodiscard]] bool isStopped(const Curve& curve) const;
    /// Whether it is the selected edge.
    [[nodiscard]] bool isChosen(const Curve& curve) const;
    /// That, or an edge of a selected box. While a walk shows, those are left to it.
    [[nodiscard]] bool isSelected(const Curve& curve) const;

    /// Null if the last run did not look at it.
    [[nodiscard]] const Figures* figuresOf(Tensor tensor) const;

    [[nodiscard]] bool isSelectedParameter(OpId op) const { return m_selectedParameters.contains(op); }

    /// The selection's edges that have no curve of their own, as producer and consumer.
    [[nodiscard]] const std::vector<std::pair<BoxId, BoxId>>& unstubbed() const { return m_unstubbed; }

    /// The highlighted edges without a curve that it takes to keep the highlight in one piece.
    [[nodiscard]] const std::vector<std::pair<BoxId, BoxId>>& bridges() const { return m_bridges; }

    /// Null for a picture without shapes.
    std::shared_ptr<const Shapes> shapes;
    /// Of the last run. Null if there is none.
    std::shared_ptr<const std::map<Tensor, Figures>> figures;
    /// By box. Empty for the categories' colours.
    std::vector<QRgb> tints;

private:
    void findBridges();
    void findUnstubbed(std::span<const OpId> ops);

    const Scene* m_scene;
    std::vector<std::uint16_t> m_badges;
    std::shared_ptr<const OpSet> m_highlight;
    bool m_highlightsControl = false;
    /// Running counts of highlighted ops in the hierarchy's order, and of boxes with any in the face index's.
    std::vector<int> m_opsBefore;
    std::vector<int> m_facesBefore;
    std::map<BoxId, int> m_matches;
    std::set<Tensor> m_stops;
    std::optional<Edge> m_selectedEdge;
    OpSet m_selectedParameters;
    std::vector<std::pair<BoxId, BoxId>> m_unstubbed;
    std::vector<std::pair<BoxId, BoxId>> m_bridges;
};
} // namespace graft
