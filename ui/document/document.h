#pragma once
#include "model/edit/run_steps.h"
#include "model/formats/load.h"
#include "ui/document/job.h"

#include <QUndoStack>

#include <deque>

namespace graft {
using ModelPtr = std::shared_ptr<const Model>;

/// Steps that are applied and undone as one.
struct Gesture {
    std::vector<Step> steps;
    StepOptions options = {};

    [[nodiscard]] static Gesture of(Words step, StepOptions options = {});
    [[nodiscard]] static Gesture ofAll(std::span<const Words> steps, StepOptions options = {});
};

/// An open model with its history. Opening, editing and saving run in the background, in the order asked for.
class Document : public QObject {
    Q_OBJECT

public:
    explicit Document(JobBoard& jobs);
    ~Document() override;

    /// Drops the history. `read` runs in the background. The model is saved to `path`, in `format` or else as it came.
    void open(const std::string& path, std::function<Model(const Progress&)> read,
              std::optional<FileFormat> format = {});
    void open(const std::string& path, const LoadOptions& options = {});
    /// All of its steps, or none.
    void apply(Gesture gesture);
    /// With `adopt`, the file becomes the document's own and its present state counts as saved.
    void save(const std::string& path, FileFormat format, bool adopt);
    /// Runs once everything asked for so far has ended. It is dropped if any of that fails.
    void afterwards(std::function<void()> action);

    [[nodiscard]] bool isOpen() const { return m_opened != nullptr; }

    [[nodiscard]] bool isBusy() const { return m_job.isBusy(); }

    /// Whether the change being announced is a new gesture, and not an undo or a redo.
    [[nodiscard]] bool isPushing() const { return m_isPushing; }

    [[nodiscard]] const ModelPtr& snapshot() const { return m_snapshot; }

    [[nodiscard]] const ModelPtr& asOpened() const { return m_opened; }

    /// As the user named it: a file, or a SavedModel's folder.
    [[nodiscard]] const std::string& path() const { return m_path; }

    [[nodiscard]] FileFormat format() const { return m_format; }

    [[nodiscard]] QUndoStack& history() { return m_history; }

    /// One entry of the history, with `--function` spelt out and the files that it read.
    [[nodiscard]] const Gesture& gesture(int index) const;
    /// The steps that led to the present state.
    [[nodiscard]] std::vector<Step> stepsDone() const;

    /// Asked when a save begins. What it gives runs in the background before anything is written.
    std::function<std::function<void()>(const std::string& path)> prepareSave;

Q_SIGNALS:
    /// The model that is open is about to give way to one just read.
    void aboutToOpen();
    /// Comes before the `changed` that announces the new model.
    void opened();
    /// The one signal for every edit, undo and redo.
    void changed();
    void applied(const std::vector<graft::StepOutcome>& outcomes);
    void saved(const std::string& path, bool adopted);
    /// Nothing has changed, and what was still waiting is dropped.
    void failed(const QString& message);
    /// The same, at the user's wish.
    void abandoned();

private:
    class Command;

    void enqueue(std::function<void()> task);
    void startNext();
    void fail(const QString& message);
    void runGesture(const Gesture& gesture);
    void publish();

    Model m_model;
    ModelPtr m_snapshot = std::make_shared<const Model>();
    ModelPtr m_opened;
    std::string m_path;
    FileFormat m_format;
    bool m_isPushing = false;
    QUndoStack m_history;
    std::deque<std::function<void()>> m_waiting;
    Job m_job;
};

/// The last part of a path, for titles and messages.
[[nodiscard]] QString fileLabel(const std::string& path);
} // namespace graft
