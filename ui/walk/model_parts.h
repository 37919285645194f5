#pragma once
#include "model/base/words.h"
#include "ui/document/focus.h"

namespace graft {
/// What `extract` is to keep, by name.
struct Extraction {
    Words targets;
    Words stops;
};

/// The part of the model that computes the selection: a feature extractor.
[[nodiscard]] Extraction partUpToSelection(const Focus& focus);
/// The selected ops, or the readers of the selected edge, and all that follows: a head. Whatever else it takes from the
/// part before, such as a skip connection, is a stop too.
[[nodiscard]] Extraction partFromSelection(const Focus& focus);
} // namespace graft
