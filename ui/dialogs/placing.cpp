#include "ui/dialogs/placing.h"

#include <QDialog>

namespace graft {
void placeBesideSelection(QDialog& dialog, Focus& focus)
{
    constexpr int titleBar = 30;
    constexpr int statusBar = 26;
    // Its verdict may take a few more lines, for which it grows upwards.
    constexpr int growth = 50;
    const QRect around = dialog.parentWidget()->window()->geometry();
    const QPoint corner(std::max(around.left(), around.right() - dialog.width() - 6),
                        std::max(around.top(), around.bottom() - dialog.height() - titleBar - statusBar));
    dialog.move(corner);
    Q_EMIT focus.covered(QRect(corner, dialog.size()).adjusted(0, -growth, 0, titleBar));
}
} // namespace graft
