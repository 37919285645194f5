#pragma once
#include "model/base/diagnostic.h"
#include "model/state/method_list.h"
#include "model/state/object_graph.h"

namespace graft {
/// Python's methods run their own traces, which an edit of the top level, or of another trace, does not reach. This
/// finds those that would answer with the old numbers in the edit's place. The model must outlive it.
class StaleMethods {
public:
    /// `model` is edited, and has all the functions that it had when it was opened.
    explicit StaleMethods(const Model& model);

    /// Whether some signature gives other numbers than it did.
    [[nodiscard]] bool hasEditedSignature() const { return !m_edits.empty(); }

    /// Takes from the root's `__call__`, and from each method that an edited signature called, the traces that lack
    /// the edit. A method that is left with none is dropped.
    void dropFrom(ObjectGraph& objects) const;

    /// Names the methods that are dropped, for whatever reason, and the others that the edit does not reach.
    [[nodiscard]] Diagnostics warningsFor(ObjectGraph& objects) const;

private:
    /// How one signature has changed.
    struct SignatureEdit {
        /// The functions that it ran, and those that an earlier save had inlined into it, by their outlines.
        std::multimap<std::string, std::string> called;
        /// Those that it calls less often than it did, and so has ops of its own in place of.
        std::set<std::string> replaced;
        /// Those whose bodies were edited.
        std::set<std::string> edited;
        /// Whether its ops at the top level were.
        bool isRewired = false;
    };

    void noteSignature(const std::string& key);
    [[nodiscard]] bool runsAll(const std::string& trace, const std::set<std::string>& functions) const;
    [[nodiscard]] std::set<std::string> staleTracesOf(const Method& method) const;

    const Model& m_model;
    const Model& m_opened;
    std::vector<Method> m_methods;
    std::map<std::string, SignatureEdit> m_edits;
    /// The traces that compute what a signature does which no edit has changed.
    std::set<std::string> m_soundTraces;
};

/// Notes in the function of each signature which live traces it no longer calls, because they were inlined. A later
/// edit of the saved file then still knows that they stand for a part of it.
void noteInlinedTraces(Model& model, ObjectGraph& objects);
} // namespace graft
