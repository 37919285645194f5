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

    /// What the edges carry; without edges, a group's results, or what leaves the ops.
    [[nodiscard]] std::vector<Tensor> tensors(const Graph& graph) const;
    /// The ops, or those that compute a group's results; without ops, what the edges carry.
    [[nodiscard]] std::vector<OpOrTensor> seeds(const Graph& graph) const;

    bool operator==(const Selection&) const = default;
};

/// Where in the model the user is: in which graph, and at what. All views share it.
class Focus : public QObject {
    Q_OBJECT

public:
    /// Function names, from the top level down.
    using Path = std::vector<std::string>;

    explicit Focus(Document& document);

    [[nodiscard]] const ModelPtr& snapshot() const { return m_document.snapshot(); }

    [[nodiscard]] const Model& model() const { return *snapshot(); }

    /// The same as it is on screen, where the top level may be a SignatureView. Ids in a Selection are of this one.
    [[nodiscard]] const ModelPtr& shown() const { return m_shown ? m_shown : snapshot(); }

    [[nodiscard]] const Graph& graph() const { return shown()->graph(function()); }

    /// The id on screen of one of the file's ops, or noOp.
    [[nodiscard]] OpId shownOp(const std::string& function, OpId op) const;
    /// The reverse.
    [[nodiscard]] OpInModel fileOp(OpId shown) const;

    [[nodiscard]] const Path& path() const { return m_path; }

    /// Empty at the top level.
    [[nodiscard]] std::string function() const { return m_path.empty() ? "" : m_path.back(); }

    /// It always refers to ops and edges that the graph has.
    [[nodiscard]] const Selection& selection() const { return m_selection; }

    /// Whether the last edit, undo or redo moved the view to another graph, as one does that inlines the function.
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
    /// A move that an edit forced, with the serving path of the model before it.
    struct Departure {
        Path from;
        Path to;
        Path serving;
    };

    void followEdit();
    void makeView();
    [[nodiscard]] Path pathAfterEdit(const Model& before);
    void announce();
    void dropWhatIsGone(Selection& selection) const;

    Document& m_document;
    Path m_path;
    Selection m_selection;
    /// The model that the path and the selection refer to, while a change is being taken in.
    ModelPtr m_followed;
    /// Both are null where the top level is shown as it is.
    std::shared_ptr<const SignatureView> m_view;
    ModelPtr m_shown;
    std::vector<Departure> m_departures;
    bool m_wasMovedByEdit = false;
};
} // namespace graft
