#pragma once
#include <QStringList>

#include <vector>

namespace graft {
/// A heading of the manual that is built into the program, with the text below it.
struct ManualSection {
    /// `steps.md`.
    QString file;
    QString pageTitle;
    QString heading;
    QString text;

    /// `steps.md#cut`.
    [[nodiscard]] QString link() const;
};

/// In the order in which the first page lists the others.
[[nodiscard]] const std::vector<ManualSection>& manualSections();
/// Those that hold every word, with the best first.
[[nodiscard]] std::vector<ManualSection> searchManual(const QString& words);
/// What follows `#` in a link to the heading.
[[nodiscard]] QString anchorOf(const QString& heading);
} // namespace graft
