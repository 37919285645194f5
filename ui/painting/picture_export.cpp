#include "ui/painting/picture_export.h"

#include "layout/scene/scene_text.h"
#include "model/base/error.h"
#include "model/base/text.h"
#include "model/platform/files.h"
#include "ui/painting/scene_painter.h"

#include <QFileInfo>
#include <QImage>
#include <QPdfWriter>
#include <QSvgGenerator>

namespace graft {
namespace {
/// Paints a scene, with a margin, on one device after another.
struct Easel {
    const Scene& scene;
    const Marks& marks;
    const Theme& theme;
    QRectF area = scene.bounds.adjusted(-24, -24, 72, 24);

    [[nodiscard]] double longestSide() const { return std::max(area.width(), area.height()); }

    [[nodiscard]] QSize sizeAt(double scale) const { return (area.size() * scale).toSize().expandedTo({1, 1}); }

    void paint(QPaintDevice& device, double scale, bool isImage) const
    {
        QPainter painter(&device);
        Lettering lettering(!isImage);
        painter.scale(scale, scale);
        painter.translate(-area.topLeft());
        const bool hurried = isImage && scale < readableZoom;
        paintScene({painter, scene, marks, theme, lettering, area, hurried ? scale : 1, hurried});
    }

    void writeSvg(QIODevice& out) const
    {
        QSvgGenerator svg;
        svg.setOutputDevice(&out);
        svg.setSize(sizeAt(1));
        svg.setViewBox(QRect({}, sizeAt(1)));
        svg.setTitle("Graph");
        svg.setDescription("Drawn by Graft");
        paint(svg, 1, false);
    }

    void writePng(QIODevice& out, const std::string& path) const
    {
        constexpr double mostPixelsASide = 32'000;
        constexpr double mostPixels = 64e6;
        const double scale =
            std::min({2.0, mostPixelsASide / longestSide(), std::sqrt(mostPixels / area.width() / area.height())});
        QImage image(sizeAt(scale), QImage::Format_RGB32);
        image.fill(theme.background);
        paint(image, scale, true);
        if (!image.save(&out, "PNG"))
            throw WriteError(path, out.errorString().toStdString());
    }

    void writePdf(QIODevice& out) const
    {
        constexpr double mostPointsASide = 14'400;
        const double scale = std::min(1.0, mostPointsASide / longestSide());
        QPdfWriter pdf(&out);
        pdf.setResolution(72);
        pdf.setPageSize(QPageSize(sizeAt(scale).expandedTo({3, 3}), {}, QPageSize::ExactMatch));
        pdf.setPageMargins({});
        paint(pdf, scale, false);
    }
};
} // namespace

PictureFormat pictureFormatOf(const std::string& path)
{
    const auto index =
        QStringList{"svg", "png", "pdf", "dot", "json"}.indexOf(QFileInfo(toQt(path)).suffix().toLower());
    if (index < 0)
        throw UsageError(cat(path, " must end in .svg, .png, .pdf, .dot or .json"));
    return static_cast<PictureFormat>(index);
}

void exportPicture(const Scene& scene, const Marks& marks, const Theme& theme, const std::string& path)
{
    const PictureFormat format = pictureFormatOf(path);
    const Easel easel{scene, marks, theme};
    writeFile(path, [&](QIODevice& out) {
        switch (format) {
        case PictureFormat::Svg: easel.writeSvg(out); break;
        case PictureFormat::Png: easel.writePng(out, path); break;
        case PictureFormat::Pdf: easel.writePdf(out); break;
        case PictureFormat::Dot: writeSceneDot(scene, out); break;
        case PictureFormat::Json: writeSceneJson(scene, out); break;
        }
    });
}
} // namespace graft
