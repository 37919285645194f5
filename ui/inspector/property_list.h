#pragma once
#include "model/shapes/costs.h"
#include "model/state/captions.h"
#include "ui/document/focus.h"
#include "ui/document/run_numbers.h"

namespace graft {
/// How a row's value is changed.
struct Editor {
    /// The step that gives it the typed value. Null if it cannot be changed.
    std::function<Words(const std::string&)> step;
    std::string text = {};
    /// If there are any, it is one of these.
    Words choices = {};
    enum class Kind : std::uint8_t { Text, Integer, Name } kind = Kind::Text;
};

/// One line of the inspector. All text is plain.
struct PropertyRow {
    std::string label;
    std::string value;
    /// A faint second line.
    std::string note = {};
    /// Makes the value a link.
    std::function<void(Focus&)> follow = {};
    Editor editor = {};
    /// The value is a default, and is not in the file.
    bool isDefault = false;
    /// Its link opens the selected op's value.
    bool showsValue = false;
};

struct PropertySection {
    std::string title;
    std::vector<PropertyRow> rows = {};

    /// Adds `row(index)` for each index below `count`, but stops with a remark before the list gets unwieldy.
    void addSome(std::size_t count, const std::function<PropertyRow(std::size_t)>& row);
};

using PropertyList = std::vector<PropertySection>;

/// All that a property list is made from. It is a snapshot, so that lists can be made in the background.
struct Inspected {
    ModelPtr model;
    /// Of the whole file.
    std::int64_t opCount = 0;
    std::string function;
    Selection selection;
    std::shared_ptr<const Shapes> shapes;
    std::shared_ptr<const std::vector<Cost>> costs;
    /// Null if the model has not been run as it is.
    std::shared_ptr<const RunNumbers> numbers = {};
    Captions captions = {};
    /// What the selected group computes, as its box says.
    Words layerLines = {};

    [[nodiscard]] const Graph& graph() const { return model->graph(function); }

    /// A link to the tensor's op, with its dtype and shape. A weight or an input goes by its caption.
    [[nodiscard]] PropertyRow tensorRow(std::string label, Tensor tensor) const;
    /// The name without the selected scope, if it lies in that.
    [[nodiscard]] std::string withinSelection(const std::string& name) const;
    /// Empty unless the last run looked at it.
    [[nodiscard]] std::string rangeOf(Tensor tensor) const;
    /// The weight that the tensor is, or is read from; else noOp.
    [[nodiscard]] OpId weightBehind(Tensor tensor) const;
    [[nodiscard]] PropertyRow opRow(std::string label, OpId op) const;
};

[[nodiscard]] PropertySection costSection(const Cost& cost);
} // namespace graft
