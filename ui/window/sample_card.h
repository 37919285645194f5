#pragma once
#include "layout/scene/scene.h"
#include "ui/document/job.h"
#include "ui/painting/lettering.h"

#include <QAbstractButton>

namespace graft {
/// A button that shows a sample's picture, which it lays out in the background, over its title and a description.
class SampleCard : public QAbstractButton {
public:
    SampleCard(JobBoard& jobs, const QString& title, QString description, const std::string& path);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QString m_description;
    Lettering m_lettering;
    ScenePtr m_scene;
    Job m_job;
};
} // namespace graft
