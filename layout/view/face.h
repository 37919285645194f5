#pragma once
#include "layout/view/plan.h"
#include "model/graph/op.h"

#include <QSizeF>

#include <algorithm>
#include <array>
#include <cmath>

namespace graft {
enum class RowKind : std::uint8_t { Parameter, Note, Layer, Warning, Incoming, Outgoing };

struct FaceRow {
    RowKind kind = RowKind::Note;
    std::string label;
    /// Stands at the right.
    std::string value = {};
    /// The parameter, or the op at the far end of a stub.
    OpId op = noOp;
    /// The input that a parameter feeds; -1 for a weight in a closed scope.
    int slot = -1;
};

/// The text of a card or a closed scope. Of an open scope only the title is shown.
struct Face {
    std::string title;
    /// Left out if it is empty.
    std::string subtitle;
    std::vector<FaceRow> rows;
    Category category = Category::Other;
    /// At the right of the subtitle.
    std::string size = {};
};

[[nodiscard]] Face faceOf(const Hierarchy& hierarchy, ItemId id, const Stubs& stubs);
[[nodiscard]] std::string titleOf(const Hierarchy& hierarchy, ItemId id);
/// The key of an input or an output, the name of a weight, or else the item's short name.
[[nodiscard]] std::string_view shownName(const Hierarchy& hierarchy, ItemId id);
/// In a list or a path: a card's name, or a group's title.
[[nodiscard]] std::string listedName(const Hierarchy& hierarchy, ItemId id);
/// The dtype's name, but nothing for float32, which goes without saying, nor for an unknown one.
[[nodiscard]] std::string unusualDtype(DType type);
/// `⟨3×3⟩`, or `float16 ⟨3×3⟩`.
[[nodiscard]] std::string weightLabel(DType type, const Shape& shape);
/// The category of a card's op, or the most telling one among a scope's first ops.
[[nodiscard]] Category categoryOf(const Hierarchy& hierarchy, ItemId id);

/// The advance of each ASCII character in one font. Any other character counts as wide as the last.
struct FontWidths {
    std::array<float, 128> advances{};

    [[nodiscard]] double of(std::string_view utf8) const;
};

struct TextMetrics {
    FontWidths title;
    FontWidths subtitle;
    FontWidths row;
};

/// The measures of a face, for sizing and painting alike.
namespace face {
constexpr double padding = 8;
constexpr double titleHeight = 22;
constexpr double subtitleHeight = 17;
constexpr double rowHeight = 14;
constexpr double bottomMargin = 3;
/// Between a row's label and its value.
constexpr double columnGap = 10;
/// For the arrow of a stub or the mark of a scope.
constexpr double markWidth = 14;
constexpr double widest = 300;
} // namespace face

/// The strip at the top of an open scope that holds its title.
constexpr double borderTitleHeight = 18;

/// The part of that strip that the title takes, and that no curve crosses.
[[nodiscard]] inline double borderTitleWidth(double textWidth)
{
    constexpr double widthStep = 12;
    return std::min(face::widest, std::ceil((textWidth + face::markWidth + 2 * face::padding) / widthStep) * widthStep);
}

/// The size of the box that shows the face.
[[nodiscard]] QSizeF boxSizeOf(const Face& face, bool isGroup, const TextMetrics& metrics);
} // namespace graft
