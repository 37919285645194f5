#pragma once
#include "layout/view/hierarchy.h"

#include <set>

namespace graft {
/// Which groups are open. It goes by their keys, and so outlives edits.
struct Expansion {
    bool openByDefault = false;
    std::set<std::string> exceptions = {};

    [[nodiscard]] bool isOpen(const Hierarchy& hierarchy, ItemId id) const;
    void setOpen(const Hierarchy& hierarchy, ItemId id, bool open);
    void setSubtreeOpen(const Hierarchy& hierarchy, ItemId id, bool open);
    /// Opens everything around the item.
    void reveal(const Hierarchy& hierarchy, ItemId id);
    /// Opens the scope of this path and those around it. False if no op lies in such a scope.
    bool openPath(const Hierarchy& hierarchy, std::string_view path);
    /// After an edit: opens the new groups that would hide what had boxes of its own before.
    void keepInSight(const Hierarchy& before, const Hierarchy& after);

    bool operator==(const Expansion&) const = default;
};
} // namespace graft
