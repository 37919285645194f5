#pragma once
#include "model/base/words.h"
#include "model/edit/patch_builder.h"

#include <array>
#include <bitset>

namespace graft {
enum class Pass : std::uint8_t {
    Inline,
    Constants,
    Shapes,
    Branches,
    BatchNorms,
    Algebra,
    Identities,
    Controls,
    Duplicates,
    Dead
};

struct PassInfo {
    /// As `--skip` takes it.
    std::string_view name;
    std::string_view summary;
};

/// In the order of Pass.
inline constexpr std::array<PassInfo, 10> allPasses{{
    {"inline", "Replaces calls by their bodies"},
    {"constants", "Computes what follows from constants"},
    {"shapes", "Computes what follows from known sizes"},
    {"branches", "Resolves conds and selects on constants"},
    {"batch-norms", "Moves scales into weights, and merges biases"},
    {"algebra", "Drops x + 0 and the like, and joins reshapes"},
    {"identities", "Drops ops that only pass tensors on"},
    {"controls", "Drops control edges that order nothing"},
    {"duplicates", "Merges ops that compute the same"},
    {"dead", "Drops what no output needs"},
}};

struct SimplifyOptions {
    /// Names at the top level. If there is none, the signatures' outputs, or else the model's own.
    Words outputs;
    std::bitset<allPasses.size()> skipped = {};
    /// Leaves weights as `compress` has stored them.
    bool keepsPackedWeights = false;

    [[nodiscard]] bool has(Pass pass) const { return !skipped[static_cast<std::size_t>(pass)]; }
};

/// How many ops each pass has removed, less those that it added. In the order of Pass.
using PassTally = std::array<std::int64_t, allPasses.size()>;

/// Runs the passes on the patch's graph, and on the functions that it still runs, until none applies. It commits.
PassTally simplify(PatchBuilder& patch, const SimplifyOptions& options);

} // namespace graft
