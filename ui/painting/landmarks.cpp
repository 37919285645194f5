#include "ui/painting/landmarks.h"

#include <QtMath>

namespace graft {
namespace {
constexpr QSizeF smallestPlated(56, 30);
constexpr double plateHeight = 14;

std::string titleOfBox(const PaintContext& context, BoxId id)
{
    return titleOf(*context.scene.hierarchy, context.scene.boxes[id].item);
}

void paintNamePlate(const PaintContext& context, BoxId id, const std::string& title, const QRectF& plate, double room)
{
    context.painter.fillRect(plate, mix(context.theme.background, context.theme.border, 0.35));
    context.painter.setPen(context.faded(context.theme.text, context.marks.isFaded(id)));
    context.lettering.draw(context.painter, TextStyle::Subtitle, title,
                           {plate.left() + 4, plate.top(), room, plate.height()});
}

/// A scope's name stands at its top. That of a narrow one runs along its middle, once no box in it has words.
void paintPlates(const PaintContext& context, const QTransform& toDevice, std::span<const BoxId> borders)
{
    constexpr std::size_t mostPlates = 60;
    constexpr double shortestNarrow = 36;
    const QRectF view = toDevice.mapRect(context.area);
    std::vector<QRectF> taken;
    for (const BoxId id : borders) {
        const QRectF rect = toDevice.mapRect(context.scene.boxes[id].rect) & view;
        const bool isNarrow = rect.width() < smallestPlated.width() || rect.height() < smallestPlated.height();
        const double length = isNarrow ? std::max(rect.width(), rect.height()) : rect.width();
        if (taken.size() == mostPlates || (isNarrow && (context.zoom >= wordlessZoom || length < shortestNarrow)))
            continue;
        const std::string title = titleOfBox(context, id);
        const double room = std::min(face::widest, std::floor(length / 8) * 8 + (isNarrow ? 0 : 16));
        const QRectF plate(0, 0, context.lettering.width(TextStyle::Subtitle, title, room) + 8, plateHeight);
        // At the top it ends where the title's strip does, and so hides no box.
        const double top = std::max(view.top(), rect.top() + borderTitleHeight * context.zoom - plateHeight);
        const QTransform place =
            isNarrow ? QTransform::fromTranslate(std::round(rect.center().x()), std::round(rect.center().y()))
                           .rotate(rect.height() > rect.width() ? -90 : 0)
                           .translate(-plate.width() / 2, -plate.height() / 2)
                     : QTransform::fromTranslate(rect.left(), top);
        const QRectF covered = place.mapRect(plate);
        const bool isCut = isNarrow && context.lettering.metrics().subtitle.of(title) > 1.5 * room;
        if (isCut || std::ranges::any_of(taken, [&](const QRectF& other) { return other.intersects(covered); }))
            continue;
        // What a narrow scope holds goes unnamed, or the names would run into each other.
        taken.push_back(isNarrow ? rect : covered);
        context.painter.setTransform(place);
        paintNamePlate(context, id, title, plate, room);
    }
}

/// Brackets stand in lanes on the free side of the picture. A scope's lies beyond those of the scopes that it holds,
/// and of later ones beside it, so the lanes repeat the picture's columns. In here y runs along the flow, in pixels.
class BracketPainter {
public:
    BracketPainter(const PaintContext& context, const QTransform& toDevice)
        : m_context(context)
        , m_runsDown(context.scene.hierarchy->options().flow == Flow::Down)
        , m_turn(m_runsDown ? QTransform() : QTransform(0, 1, 1, 0, 0, 0))
        , m_toFlow(toDevice * m_turn)
        , m_view(m_toFlow.mapRect(context.area))
    {
    }

    /// Returns the scopes that it has named.
    std::vector<BoxId> paint()
    {
        constexpr double closestZoom = 0.2;
        constexpr double thinShare = 0.25;
        if (m_context.zoom > closestZoom ||
            m_toFlow.mapRect(m_context.scene.mainBounds).width() > thinShare * m_view.width())
            return {};
        const QRectF picture = m_toFlow.mapRect(m_context.scene.bounds);
        const double before = picture.left() - m_view.left();
        const double after = m_view.right() - picture.right();
        // Side work lies after the main path, and would come between that and its names.
        m_side = before >= std::min(after, textRoom) ? -1 : 1;
        const double usualLane = m_runsDown ? 76 : 30;
        const std::vector<Bracket> brackets = bracketsWithin(qFloor((m_side < 0 ? before : after) / usualLane));
        std::vector<BoxId> named;
        double edge = (m_side < 0 ? picture.left() : picture.right()) + m_side * gap;
        for (int lane = 0; std::ranges::count(brackets, lane, &Bracket::lane) > 0; ++lane) {
            const double room = m_side < 0 ? edge - m_view.left() : m_view.right() - edge;
            if (room < (m_runsDown ? textRoom / 4 : 2 * plateHeight))
                break;
            double thickness = 0;
            for (const Bracket& bracket : brackets) {
                if (bracket.lane != lane)
                    continue;
                thickness = std::max(thickness, paintBracket(bracket, edge, room));
                named.push_back(bracket.box);
            }
            edge += m_side * (thickness + gap);
        }
        return named;
    }

private:
    static constexpr double gap = 8;
    static constexpr double textRoom = 160;

    struct Bracket {
        BoxId box = noBox;
        double start = 0;
        double end = 0;
        int lane = 0;

        [[nodiscard]] double length() const { return end - start; }
    };

    /// As many as fit into these lanes. The shortest scopes are left out first.
    [[nodiscard]] std::vector<Bracket> bracketsWithin(int lanes) const
    {
        constexpr std::size_t mostBrackets = 300;
        std::vector<Bracket> brackets = stagesInSight();
        while (!brackets.empty()) {
            if (brackets.size() <= mostBrackets && assignLanes(brackets) <= lanes)
                break;
            const double least = 1.2 * std::ranges::min(brackets, {}, &Bracket::length).length();
            std::erase_if(brackets, [least](const Bracket& bracket) { return bracket.length() <= least; });
        }
        return brackets;
    }

    /// Returns how many lanes it took.
    static int assignLanes(std::vector<Bracket>& brackets)
    {
        for (auto bracket = brackets.rbegin(); bracket != brackets.rend(); ++bracket) {
            bracket->lane = 0;
            for (auto later = bracket.base(); later != brackets.end(); ++later)
                if (later->start < bracket->end && bracket->start < later->end)
                    bracket->lane = std::max(bracket->lane, later->lane + 1);
        }
        return std::ranges::max(brackets, {}, &Bracket::lane).lane + 1;
    }

    /// The open scopes on the main path that are long enough for a name, each before those that it holds.
    [[nodiscard]] std::vector<Bracket> stagesInSight() const
    {
        const Scene& scene = m_context.scene;
        const Hierarchy& hierarchy = *scene.hierarchy;
        const double shortest = m_runsDown ? plateHeight + 2 : smallestPlated.width() - gap;
        std::vector<Bracket> brackets;
        for (ItemId id = rootItem + 1; id < hierarchy.itemCount();) {
            const Item& item = hierarchy.item(id);
            const BoxId box = scene.boxOfItem[id];
            const bool isStage =
                item.childCount > 0 && item.role == hierarchy.item(rootItem).role && scene.boxes[box].open;
            const QRectF rect = isStage ? m_toFlow.mapRect(scene.boxes[box].rect) & m_view : QRectF();
            if (rect.height() >= shortest)
                brackets.push_back({box, rect.top(), rect.bottom()});
            id = rect.height() >= shortest ? id + 1 : item.end;
        }
        return brackets;
    }

    /// Returns how far it reaches from `edge`.
    double paintBracket(const Bracket& bracket, double edge, double room)
    {
        constexpr double tick = 4;
        const bool isFaded = m_context.marks.isFaded(bracket.box);
        const double spine = std::round(edge + m_side * tick) + 0.5;
        const double start = std::round(bracket.start) + 1.5;
        const double end = std::round(bracket.end) - 1.5;
        m_context.painter.setPen(m_context.faded(m_context.theme.faintText, isFaded));
        m_context.painter.drawPolyline(
            m_turn.map(QPolygonF({{edge, start}, {spine, start}, {spine, end}, {edge, end}})));

        const std::string title = titleOfBox(m_context, bracket.box);
        // A few widths keep the caches small.
        const double most = std::floor(std::min(textRoom, m_runsDown ? room - 2 * gap : end - start) / gap) * gap;
        const double width = m_context.lettering.width(TextStyle::Subtitle, title, most);
        const double thickness = m_runsDown ? width : plateHeight;
        const QPointF centre = m_turn.map(QPointF(spine + m_side * (tick + thickness / 2), (start + end) / 2));
        m_context.painter.setPen(m_context.faded(m_context.theme.text, isFaded));
        m_context.lettering.draw(m_context.painter, TextStyle::Subtitle, title,
                                 {centre.x() - most / 2, centre.y() - plateHeight / 2, most, plateHeight},
                                 Qt::AlignHCenter);
        return 2 * tick + thickness;
    }

    const PaintContext& m_context;
    bool m_runsDown;
    /// Between the device and this class's coordinates, either way.
    QTransform m_turn;
    QTransform m_toFlow;
    QRectF m_view;
    /// -1 before the picture, 1 after it.
    int m_side = -1;
};
} // namespace

void paintLandmarks(const PaintContext& context, std::vector<BoxId> borders)
{
    const QTransform toDevice = context.painter.transform();
    context.painter.save();
    context.painter.resetTransform();
    context.painter.setRenderHint(QPainter::Antialiasing);
    const std::vector<BoxId> named = BracketPainter(context, toDevice).paint();
    std::erase_if(borders, [&](BoxId id) { return std::ranges::count(named, id) > 0; });
    paintPlates(context, toDevice, borders);
    context.painter.restore();
}
} // namespace graft
