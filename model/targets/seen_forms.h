#pragma once
#include "model/targets/obstacle.h"
#include "model/targets/target_facts.h"

namespace graft {
/// The words of one op, as scripts/probes/probe.py gives them to a probe. A rank that is not known is left out.
[[nodiscard]] FormWords formOf(TargetView& view, OpId id);

/// What sets the form apart from the nearest of the lines, as "has T=float64". Empty if one of them covers it.
[[nodiscard]] std::string unseenPart(const Op& op, const FormWords& form, std::span<const FormWords> lines);

/// The same op in dtypes that one of the lines has and that hold every value, between casts.
[[nodiscard]] std::optional<Cure> inOtherDtypes(TargetView& view, OpId id, const FormWords& form,
                                                std::span<const FormWords> lines);
} // namespace graft
