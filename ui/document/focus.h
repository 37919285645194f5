#pragma once
#include "layout/view/hierarchy.h"
#include "model/graph/names.h"
#include "model/state/signature_view.h"
#include "ui/document/document.h"

#include <QRect>

namespace graft {
/// Ops, a scope with its ops, or an edge. A parameter's row in a card is both an op and an edge.
struct Selection {
    std::vector<OpId> ops = {};
    std::vector<Edge> edges = {};
    /// The key of the scope or other group that holds exactly these ops.
    std::string group = {};
    /// What that group computes.
    std::vector<Tensor> results = {};

    [[nodiscard]] bool isEmpty() const { return ops.empty() && edges.empty(); }

    /// The op, if it is one and no scope; else noOp.
    [[nodiscard]] OpId singleOp() const { return ops.size() == 1 && group.empty() ? ops[0] : noOp; }

    [[nodiscard]] bool isScope() const { return group.ends_with('/'); }

    /// What the edges carry; without edges, a group's results, what an output gives, or what leaves the ops.
    [[nodiscard]] std::vector<Tensor> tensors(const Graph& graph) const;
    /// The ops, or those that compute a group's results; without ops, what the edges carry.
    [[nodiscard]] std::vector<OpOrTensor> seeds(const Graph& graph) const;

    bool operator==(const Selection&) const = default;
};

/// Whether the op only shows an output of the model or of a function, and is none of the file's.
[[nodiscard]] bool isOutputCard(const Graph& graph, OpId op);

/// Where in the model the user is: in which graph, and at what. All views share it.
class Focus : public QObject {
    Q_OBJECT

public:
    /// Function names, from the top level down, without those on the way that are drawn in place.
    using Path = std::vector<std::string>;

    explicit Focus(Document& document);

    [[nodiscard]] const ModelPtr& snapshot() const { return m_document.snapshot(); }

    [[nodiscard]] const Model& model() const { return *snapshot(); }

    [[nodiscard]] const ViewPtr& view() const { return m_view; }

    /// The view's model.
    [[nodiscard]] const ModelPtr& flat() const { return m_flat; }

    /// The model of the graph on screen: that one at the top level, and the file's in a function. Ids in a Selection
    /// are of it.
    [[nodiscard]] const ModelPtr& shown() const { return m_path.empty() ? m_flat : snapshot(); }

    /// The graph that was on screen before the last edit, undo or redo.
    [[nodiscard]] const Graph& formerGraph() const { return m_formerGraph; }

    [[nodiscard]] const Graph& graph() const { return shown()->graph(function()); }

    /// The id on screen of one of the file's ops, or noOp. What the view hides counts with its first output.
    [[nodiscard]] OpId shownOp(const std::string& function, OpId op) const;
    /// The reverse.
    [[nodiscard]] OpInModel fileOp(OpId shown) const;

    /// For the card of an output of the model: the name by which steps know that output. Else empty.
    [[nodiscard]] std::string outputShownBy(OpId op) const;

    [[nodiscard]] const Path& path() const { return m_path; }

    /// Empty at the top level.
    [[nodiscard]] std::string function() const { return m_path.empty() ? "" : m_path.back(); }

    /// It always refers to ops and edges that the graph has.
    [[nodiscard]] const Selection& selection() const { return m_selection; }

    /// Whether the last edit, undo or redo gave the ops on screen other ids, as one does that inlines their function.
    [[nodiscard]] bool wasMovedByEdit() const { return m_wasMovedByEdit; }

    void select(Selection selection);
    /// Selects, and asks the views to bring it into sight.
    void goTo(Selection selection);
    /// The same, but a view that shows it already stays as it is, and no scope is opened.
    void bringIntoSight(Selection selection);
    void goTo(const std::string& function, OpId op);
    void showPath(Path path);
    /// Goes back to the function if it is on the path, and else down into it.
    void enter(const std::string& function);

    /// Runs a step in the graph in focus.
    void applyStep(Words step);
    /// The same for several, as one gesture.
    void applySteps(std::span<const Words> steps);

Q_SIGNALS:
    /// After an edit, or on coming to another graph.
    void graphChanged();
    void selectionChanged();
    /// The view is about to leave its place for another.
    void aboutToJump();
    void revealRequested(bool centred);
    /// A dialog about the selection now lies over this part of the screen.
    void covered(const QRect& screen);

private:
    void followEdit();
    void takeView();
    [[nodiscard]] Path pathAfterEdit(const Model& before);
    void announce();
    void dropWhatIsGone(Selection& selection) const;

    Document& m_document;
    Path m_path;
    Selection m_selection;
    /// The model that the path and the selection refer to, while a change is being taken in.
    ModelPtr m_followed;
    ViewPtr m_view;
    ModelPtr m_flat;
    Graph m_formerGraph;
    bool m_wasMovedByEdit = false;
};
} // namespace graft
