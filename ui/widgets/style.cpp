#include "ui/widgets/style.h"

#include "ui/painting/theme.h"
#include "ui/widgets/icons.h"
#include "ui/widgets/look.h"

#include <QApplication>
#include <QFormLayout>
#include <QPainter>
#include <QProxyStyle>
#include <QStyleOption>

// Fusion measures and places the parts of each control. This paints them flat, with hairlines and one accent colour.

namespace graft {
namespace {
/// The colours of one control in its present state.
struct Inks {
    explicit Inks(const QStyleOption& option)
        : isEnabled(option.state.testFlag(QStyle::State_Enabled))
        , isHovered(isEnabled && option.state.testFlag(QStyle::State_MouseOver))
        , isPressed(option.state.testFlag(QStyle::State_Sunken))
        , hasFocus(option.state.testFlag(QStyle::State_HasFocus))
        , window(option.palette.color(QPalette::Window))
        , base(option.palette.color(QPalette::Base))
        , text(option.palette.color(QPalette::Active, QPalette::Text))
        , accent(option.palette.color(QPalette::Link))
    {
    }

    [[nodiscard]] QColor shade(double share) const { return mix(window, text, share); }

    [[nodiscard]] QColor hairline() const { return shade(0.12); }

    [[nodiscard]] QColor border() const
    {
        return hasFocus ? accent : shade(!isEnabled ? 0.1 : isHovered ? 0.36 : 0.22);
    }

    [[nodiscard]] QColor touched(const QColor& fill) const
    {
        return mix(fill, text, isPressed ? 0.14 : isHovered ? 0.07 : 0);
    }

    bool isEnabled;
    bool isHovered;
    bool isPressed;
    bool hasFocus;
    QColor window;
    QColor base;
    QColor text;
    QColor accent;
};

/// An invalid colour leaves that part out.
void paintRounded(QPainter& painter, const QRectF& rect, const QColor& fill, const QColor& border = {},
                  double radius = cornerRadius)
{
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(border.isValid() ? QPen(border) : QPen(Qt::NoPen));
    painter.setBrush(fill.isValid() ? QBrush(fill) : QBrush());
    painter.drawRoundedRect(rect.adjusted(0.5, 0.5, -0.5, -0.5), radius, radius);
    painter.restore();
}

void paintStroke(QPainter& painter, const QRectF& rect, const QPolygonF& points, const QColor& colour,
                 double degrees = 0)
{
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(colour, 1.5, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    painter.drawPolyline(QTransform().rotate(degrees).map(points).translated(rect.center()));
    painter.restore();
}

/// At 0 degrees it points down.
void paintChevron(QPainter& painter, const QRectF& rect, const Inks& inks, double degrees)
{
    paintStroke(painter, rect, QPolygonF({{-3, -1.5}, {0, 1.5}, {3, -1.5}}), inks.shade(inks.isEnabled ? 0.7 : 0.3),
                degrees);
}

void paintTickBox(QPainter& painter, const QStyleOption& option, bool isRound)
{
    const Inks inks(option);
    const bool isOn = option.state.testFlag(QStyle::State_On);
    const QColor strong = !inks.isEnabled ? inks.shade(0.25) : isOn || inks.isHovered ? inks.accent : inks.shade(0.55);
    paintRounded(painter, option.rect, isOn ? strong : inks.base, strong, isRound ? option.rect.width() / 2.0 : 3);
    if (isOn && isRound)
        paintRounded(painter, option.rect.adjusted(4, 4, -4, -4), inks.base, {}, option.rect.width() / 2.0);
    else if (isOn)
        paintStroke(painter, option.rect, QPolygonF({{-3.5, 0}, {-1, 2.5}, {3.5, -2.5}}), inks.base);
}

bool isDefaultButton(const QStyleOption& option)
{
    const auto* button = qstyleoption_cast<const QStyleOptionButton*>(&option);
    return button && button->features.testFlag(QStyleOptionButton::DefaultButton) &&
           option.state.testFlag(QStyle::State_Enabled);
}

void paintButton(QPainter& painter, const QStyleOption& option)
{
    Inks inks(option);
    inks.hasFocus = inks.hasFocus && option.state.testFlag(QStyle::State_KeyboardFocusChange);
    const bool isFlat = option.state.testFlag(QStyle::State_AutoRaise);
    if (isDefaultButton(option))
        paintRounded(painter, option.rect, inks.touched(inks.accent), inks.hasFocus ? inks.text : inks.accent);
    else if (option.state.testFlag(QStyle::State_On))
        paintRounded(painter, option.rect, option.palette.color(QPalette::Highlight), isFlat ? QColor() : inks.accent);
    else if (isFlat)
        paintRounded(painter, option.rect, inks.isHovered || inks.isPressed ? inks.touched(inks.window) : QColor(),
                     inks.hasFocus ? inks.accent : QColor());
    else
        paintRounded(painter, option.rect,
                     inks.isEnabled ? inks.touched(option.palette.color(QPalette::Button)) : inks.window,
                     inks.border());
}

void paintField(QPainter& painter, const QStyleOption& option)
{
    const Inks inks(option);
    paintRounded(painter, option.rect, inks.isEnabled ? inks.base : inks.window, inks.border());
}

void paintTab(QPainter& painter, const QStyleOption& option)
{
    const Inks inks(option);
    const QRect line(option.rect.left() + spacing::medium, option.rect.bottom() - 1,
                     option.rect.width() - 2 * spacing::medium, 2);
    if (option.state.testFlag(QStyle::State_Selected))
        painter.fillRect(line, inks.accent);
    else if (inks.isHovered)
        painter.fillRect(line, inks.shade(0.22));
}

void paintProgress(QPainter& painter, const QStyleOptionProgressBar& bar)
{
    const Inks inks(bar);
    const QRectF track(bar.rect.left(), QRectF(bar.rect).center().y() - 3, bar.rect.width(), 6);
    const bool isKnown = bar.maximum > bar.minimum;
    const double share = isKnown ? std::max(0.0, 1.0 * (bar.progress - bar.minimum) / (bar.maximum - bar.minimum)) : 1;
    paintRounded(painter, track, inks.hairline(), {}, 2.5);
    paintRounded(painter, {track.topLeft(), QSizeF(share * track.width(), track.height())},
                 isKnown ? inks.accent : mix(inks.window, inks.accent, 0.45), {}, 2.5);
}

class FlatStyle : public QProxyStyle {
public:
    FlatStyle() : QProxyStyle("Fusion") {}

    int pixelMetric(PixelMetric metric, const QStyleOption* option, const QWidget* widget) const override
    {
        switch (metric) {
        case PM_LayoutLeftMargin:
        case PM_LayoutTopMargin:
        case PM_LayoutRightMargin:
        case PM_LayoutBottomMargin: return widget && widget->isWindow() ? spacing::large : spacing::medium;
        case PM_LayoutHorizontalSpacing:
        case PM_LayoutVerticalSpacing: return spacing::medium;
        case PM_ToolBarItemMargin:
        case PM_MenuHMargin:
        case PM_MenuVMargin: return spacing::small;
        case PM_ToolBarSeparatorExtent:
        case PM_TabBarTabHSpace: return 2 * spacing::medium;
        case PM_ToolBarItemSpacing:
        case PM_MenuPanelWidth:
        case PM_DockWidgetSeparatorExtent: return 1;
        case PM_ToolBarFrameWidth:
        case PM_TabBarTabOverlap:
        case PM_TabBarTabShiftVertical:
        case PM_ButtonShiftHorizontal:
        case PM_ButtonShiftVertical: return 0;
        case PM_ScrollBarExtent: return 10;
        default: return QProxyStyle::pixelMetric(metric, option, widget);
        }
    }

    int styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                  QStyleHintReturn* data) const override
    {
        switch (hint) {
        case SH_DialogButtonBox_ButtonsHaveIcons:
        case SH_ComboBox_Popup:
        case SH_EtchDisabledText: return 0;
        case SH_UnderlineShortcut: return widget && widget->inherits("QMenu") ? 1 : 0;
        // Cancel, and then the button that acts, on every desktop.
        case SH_DialogButtonLayout: return 3;
        case SH_FormLayoutFieldGrowthPolicy: return QFormLayout::AllNonFixedFieldsGrow;
        default: return QProxyStyle::styleHint(hint, option, widget, data);
        }
    }

    QIcon standardIcon(StandardPixmap icon, const QStyleOption* option, const QWidget* widget) const override
    {
        switch (icon) {
        case SP_LineEditClearButton: return lineIcon("clear");
        case SP_ArrowBack: return lineIcon("back");
        case SP_ArrowForward: return lineIcon("forward");
        case SP_FileDialogToParent: return lineIcon("up");
        case SP_FileDialogNewFolder: return lineIcon("new-folder");
        case SP_FileDialogListView: return lineIcon("list");
        case SP_FileDialogDetailedView: return lineIcon("table");
        case SP_ToolBarHorizontalExtensionButton: return lineIcon("more");
        default: return QProxyStyle::standardIcon(icon, option, widget);
        }
    }

    QSize sizeFromContents(ContentsType type, const QStyleOption* option, const QSize& contents,
                           const QWidget* widget) const override
    {
        const QSize size = QProxyStyle::sizeFromContents(type, option, contents, widget);
        const int row = option ? rowHeightFor(option->fontMetrics) : 0;
        const int control = row + spacing::small;
        const auto* item = qstyleoption_cast<const QStyleOptionMenuItem*>(option);
        switch (type) {
        case CT_PushButton: return {size.width() + spacing::medium, control};
        case CT_ToolButton: return {size.width() + spacing::small, std::max(size.height(), control)};
        case CT_LineEdit:
        case CT_ComboBox:
        case CT_SpinBox: return {size.width() + spacing::medium, control};
        case CT_TabBarTab: return {size.width(), control + spacing::small};
        case CT_ItemViewItem: return size.expandedTo({0, row});
        case CT_MenuItem:
            return {size.width(),
                    item && item->menuItemType == QStyleOptionMenuItem::Separator ? spacing::medium + 1 : row + 1};
        default: return size;
        }
    }

    QRect subElementRect(SubElement element, const QStyleOption* option, const QWidget* widget) const override
    {
        const QRect rect = QProxyStyle::subElementRect(element, option, widget);
        const auto* frame = qstyleoption_cast<const QStyleOptionFrame*>(option);
        return element == SE_LineEditContents && frame && frame->lineWidth > 0
                   ? rect.adjusted(spacing::small, 0, -spacing::small, 0)
                   : rect;
    }

    QRect subControlRect(ComplexControl control, const QStyleOptionComplex* option, SubControl part,
                         const QWidget* widget) const override
    {
        const QRect rect = QProxyStyle::subControlRect(control, option, part, widget);
        return control == CC_ComboBox && part == SC_ComboBoxEditField ? rect.adjusted(spacing::small, 0, 0, 0) : rect;
    }

    void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                       const QWidget* widget) const override
    {
        const auto* frame = qstyleoption_cast<const QStyleOptionFrame*>(option);
        const QRect rect = option->rect;
        switch (element) {
        case PE_PanelButtonCommand:
        case PE_PanelButtonTool: paintButton(*painter, *option); break;
        case PE_PanelLineEdit:
            if (frame && frame->lineWidth > 0)
                paintField(*painter, *option);
            else
                QProxyStyle::drawPrimitive(element, option, painter, widget);
            break;
        case PE_IndicatorCheckBox:
        case PE_IndicatorItemViewItemCheck:
        case PE_IndicatorRadioButton: paintTickBox(*painter, *option, element == PE_IndicatorRadioButton); break;
        case PE_IndicatorBranch:
            if (option->state.testFlag(State_Children))
                paintChevron(*painter, rect, Inks(*option), option->state.testFlag(State_Open) ? 0 : -90);
            break;
        case PE_IndicatorArrowRight: paintChevron(*painter, rect, Inks(*option), -90); break;
        case PE_PanelMenu: painter->fillRect(rect, option->palette.base()); break;
        case PE_Frame:
        case PE_FrameMenu: paintRounded(*painter, rect, {}, Inks(*option).shade(0.16), 0); break;
        case PE_IndicatorDockWidgetResizeHandle: painter->fillRect(rect, Inks(*option).hairline()); break;
        case PE_IndicatorToolBarSeparator:
            painter->fillRect(rect.center().x(), rect.center().y() - 7, 1, 16, Inks(*option).shade(0.16));
            break;
        case PE_FrameFocusRect:
            // Buttons show the focus by their border, and lists by their selection.
            if (option->state.testFlag(State_KeyboardFocusChange) && widget &&
                (widget->inherits("QCheckBox") || widget->inherits("QRadioButton") || widget->inherits("QTabBar")))
                paintRounded(*painter, rect, {}, Inks(*option).accent, 3);
            break;
        case PE_FrameTabBarBase:
        case PE_FrameTabWidget:
        case PE_FrameStatusBarItem: break;
        default: QProxyStyle::drawPrimitive(element, option, painter, widget);
        }
    }

    void drawControl(ControlElement element, const QStyleOption* option, QPainter* painter,
                     const QWidget* widget) const override
    {
        switch (element) {
        case CE_TabBarTabShape: paintTab(*painter, *option); break;
        case CE_ProgressBar: paintProgress(*painter, *static_cast<const QStyleOptionProgressBar*>(option)); break;
        case CE_ToolBar:
            painter->fillRect(option->rect.adjusted(0, option->rect.height() - 1, 0, 0), Inks(*option).hairline());
            break;
        case CE_HeaderSection:
            painter->fillRect(option->rect, Inks(*option).hairline());
            painter->fillRect(option->rect.adjusted(0, 0, -1, -1), option->palette.window());
            break;
        case CE_MenuBarEmptyArea:
        case CE_SizeGrip: break;
        case CE_MenuBarItem:
            if (option->state.testFlag(State_Selected))
                paintRounded(*painter, option->rect, option->palette.color(QPalette::Highlight));
            drawItemText(painter, option->rect, Qt::AlignCenter | Qt::TextHideMnemonic, option->palette,
                         option->state.testFlag(State_Enabled), static_cast<const QStyleOptionMenuItem*>(option)->text,
                         QPalette::WindowText);
            break;
        case CE_MenuItem: drawMenuItem(*static_cast<const QStyleOptionMenuItem*>(option), *painter, widget); break;
        case CE_PushButtonLabel: {
            QStyleOptionButton button = *static_cast<const QStyleOptionButton*>(option);
            if (isDefaultButton(button))
                button.palette.setColor(QPalette::ButtonText, button.palette.color(QPalette::Base));
            QProxyStyle::drawControl(element, &button, painter, widget);
            break;
        }
        default: QProxyStyle::drawControl(element, option, painter, widget);
        }
    }

    void drawComplexControl(ComplexControl control, const QStyleOptionComplex* option, QPainter* painter,
                            const QWidget* widget) const override
    {
        const auto part = [&](SubControl which) { return subControlRect(control, option, which, widget); };
        const Inks inks(*option);
        switch (control) {
        case CC_ComboBox:
            paintField(*painter, *option);
            paintChevron(*painter, part(SC_ComboBoxArrow), inks, 0);
            break;
        case CC_SpinBox:
            paintField(*painter, *option);
            paintChevron(*painter, part(SC_SpinBoxUp).translated(0, 1), inks, 180);
            paintChevron(*painter, part(SC_SpinBoxDown).translated(0, -1), inks, 0);
            break;
        case CC_ScrollBar:
            painter->fillRect(option->rect, inks.window);
            paintRounded(*painter, part(SC_ScrollBarSlider).adjusted(2, 2, -2, -2),
                         inks.shade(inks.isHovered || inks.isPressed ? 0.5 : 0.3), {}, 2.5);
            break;
        default: QProxyStyle::drawComplexControl(control, option, painter, widget);
        }
    }

private:
    void drawMenuItem(const QStyleOptionMenuItem& item, QPainter& painter, const QWidget* widget) const
    {
        const Inks inks(item);
        if (item.menuItemType == QStyleOptionMenuItem::Separator) {
            painter.fillRect(item.rect.left(), item.rect.center().y(), item.rect.width(), 1, inks.hairline());
            return;
        }
        if (item.state.testFlag(State_Selected) && inks.isEnabled)
            paintRounded(painter, item.rect, item.palette.color(QPalette::Highlight));
        const int side = item.rect.height();
        if (item.checked)
            paintStroke(painter, QRect(item.rect.topLeft(), QSize(side, side)),
                        QPolygonF({{-3.5, 0}, {-1, 2.5}, {3.5, -2.5}}), inks.accent);
        if (item.menuItemType == QStyleOptionMenuItem::SubMenu)
            paintChevron(painter, item.rect.adjusted(item.rect.width() - side, 0, 0, 0), inks, -90);
        const QRect line = item.rect.adjusted(side, 0, -spacing::medium, 0);
        const int mnemonic =
            styleHint(SH_UnderlineShortcut, &item, widget, nullptr) != 0 ? Qt::TextShowMnemonic : Qt::TextHideMnemonic;
        drawItemText(&painter, line, Qt::AlignVCenter | mnemonic, item.palette, inks.isEnabled,
                     item.text.section('\t', 0, 0), QPalette::Text);
        drawItemText(&painter, line, Qt::AlignVCenter | Qt::AlignRight, item.palette, inks.isEnabled,
                     item.text.section('\t', 1), inks.isEnabled ? QPalette::PlaceholderText : QPalette::Text);
    }
};
} // namespace

void applyStyle(bool isDark)
{
    if (!dynamic_cast<FlatStyle*>(QApplication::style()))
        QApplication::setStyle(new FlatStyle);
    QApplication::setPalette(isDark ? darkPalette() : lightPalette());
}
} // namespace graft
