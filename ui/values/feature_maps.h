#pragma once
#include "model/base/progress.h"
#include "model/values/elements.h"

#include <QImage>
#include <QWidget>

namespace graft {
struct FeatureMap {
    QImage image;
    QString caption;
    QString tip;
};

enum class ChannelOrder : std::uint8_t { Last, First };

/// Whether it is numbers with a height, a width and channels, and perhaps a batch.
[[nodiscard]] bool hasFeatureMaps(const Elements& elements, ChannelOrder order);
/// The channels of the first example, each scaled to its own range. Three are also shown together, in colour.
[[nodiscard]] std::vector<FeatureMap> featureMapsOf(const Elements& elements, ChannelOrder order,
                                                    const Progress& progress);

/// Feature maps side by side, in as many rows as its width needs.
class FeatureSheet : public QWidget {
    Q_OBJECT

public:
    explicit FeatureSheet(QWidget* parent = nullptr);
    void setMaps(std::vector<FeatureMap> maps);

    [[nodiscard]] const std::vector<FeatureMap>& maps() const { return m_maps; }

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    /// Without its caption.
    [[nodiscard]] QRect tileRect(int index) const;
    void fitHeight();

    std::vector<FeatureMap> m_maps;
};
} // namespace graft
