#pragma once
#include "model/steps/calls/call_expansion.h"
#include "model/steps/calls/compiled_calls.h"

namespace graft {
/// Replaces calls in the patch's graph by their bodies, and keeps the order of their effects.
class Inliner {
public:
    explicit Inliner(PatchBuilder& patch);
    ~Inliner();
    Inliner(const Inliner&) = delete;
    Inliner& operator=(const Inliner&) = delete;

    /// Why the op cannot be inlined; nothing if it can.
    [[nodiscard]] std::optional<std::string> obstacleTo(OpId call);
    /// How many ops a function has with every call inlined, up to just past the limit. Empty if that would never end.
    [[nodiscard]] std::optional<std::int64_t> inlinedSize(const std::string& function) const;

    /// Commits, and returns the copies of the bodies' nodes, in order. Refuses a call that has an obstacle.
    std::vector<OpId> inlineCalls(const std::vector<OpId>& calls, CopyNames names = CopyNames::InCallsScope);
    /// Removes the functions whose last caller has been inlined. Those that nothing called before stay.
    void removeInlinedFunctions();

private:
    class FunctionFacts;
    class Upstream;

    PatchBuilder& m_patch;
    CompiledCalls m_compiled;
    std::unique_ptr<FunctionFacts> m_facts;
    std::unique_ptr<Upstream> m_upstream;
};
} // namespace graft
