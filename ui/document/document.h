#pragma once
#include "model/edit/run_steps.h"
#include "model/formats/load.h"
#include "model/formats/save_plan.h"
#include "model/state/signature_view.h"
#include "ui/document/file_stamp.h"
#include "ui/document/job.h"

#include <QUndoStack>

#include <deque>

namespace graft {
using ModelPtr = std::shared_ptr<const Model>;

/// What some steps gave when a dialog tried them.
struct TriedSteps {
    ModelPtr model;
    std::vector<StepOutcome> outcomes;
};

/// Steps that are applied and undone as one.
struct Gesture {
    std::vector<Step> steps;
    StepOptions options = {};
    /// Spares running the steps again, if the model is still the same.
    std::shared_ptr<const TriedSteps> tried = nullptr;

    [[nodiscard]] static Gesture of(Words step, StepOptions options = {});
    [[nodiscard]] static Gesture ofAll(std::span<const Words> steps, StepOptions options = {});
};

/// A model with a history that has already been run, though not yet applied to it.
struct PastWork {
    struct Entry {
        std::vector<StepOutcome> outcomes;
        bool forced = false;
    };

    Model start;
    std::vector<Entry> gestures = {};
    /// How many gestures are done, and how many the file holds; -1 if it holds no state of this history.
    int index = 0;
    int savedIndex = 0;
    /// The file as it was last read or written.
    FileStamp stamp = {};
    /// Where the model turned out to be, if the path that was given may be a folder of models.
    std::optional<std::string> path = {};
};

/// An open model with its history. Opening, editing and saving run in the background, in the order asked for.
class Document : public QObject {
    Q_OBJECT

public:
    using Task = std::function<void(const Progress&)>;

    explicit Document(JobBoard& jobs);
    ~Document() override;

    /// Drops the history, as the next two do.
    void open(const std::string& path, const LoadOptions& options = {});
    /// Reads the file again. Of several graphs, it takes the one that is open, if that is still there.
    void reload();
    /// Reads another of the file's graphs.
    void openGraph(int choice);
    /// `read` runs in the background, and its whole history arrives at once, so that no undo or edit comes in between.
    /// The model is saved to `path`, in `format` or else as it came.
    void restore(const std::string& path, std::optional<FileFormat> format,
                 std::function<PastWork(const Progress&)> read);
    /// All of its steps, or none.
    void apply(Gesture gesture);
    /// Writes the plan, which is that of `planned`, and whose objections the user has accepted. With `adopt`, the file
    /// becomes the document's own, and the present state counts as saved if it is still that one.
    void save(SavePlan plan, ModelPtr planned, bool adopt);
    /// The file has changed or gone, and the model in memory is the one to go on with. It then counts as unsaved.
    void keepVersion();
    /// Runs once everything asked for so far has ended. It is dropped if any of that fails.
    void afterwards(std::function<void()> action);

    [[nodiscard]] bool isOpen() const { return m_opened != nullptr; }

    [[nodiscard]] bool isBusy() const { return m_job.isBusy(); }

    /// Whether the change being announced is a new gesture, and not an undo or a redo.
    [[nodiscard]] bool isPushing() const { return m_isPushing; }

    [[nodiscard]] const ModelPtr& snapshot() const { return m_snapshot; }

    /// Of the snapshot.
    [[nodiscard]] const ViewPtr& view() const { return m_view.second; }

    [[nodiscard]] const ModelPtr& asOpened() const { return m_opened; }

    /// A file, a SavedModel's folder or an archive. For a folder of models, it is the one that was taken.
    [[nodiscard]] const std::string& path() const { return m_path; }

    /// What the model was found in. Once it is saved elsewhere, that is just its own path.
    [[nodiscard]] Holder holder() const;

    [[nodiscard]] FileFormat format() const { return m_format; }

    /// The file as it was last read or written.
    [[nodiscard]] const FileStamp& stamp() const { return m_stamp; }

    [[nodiscard]] QUndoStack& history() { return m_history; }

    /// One entry of the history, with `--function` spelt out and the files that it read.
    [[nodiscard]] const Gesture& gesture(int index) const;
    /// What that entry did, in a few words.
    [[nodiscard]] const QString& sentence(int index) const;
    /// The steps that led to the present state.
    [[nodiscard]] std::vector<Step> stepsDone() const;

    /// Asked once there is work that depends on the file that was opened: after the first step, and before a save.
    /// What it gives runs in the background, and before a save it ends before anything is written.
    std::function<Task()> secureStart = [] { return [](const Progress&) {}; };

Q_SIGNALS:
    /// The model that is open is about to give way to one just read.
    void aboutToOpen();
    /// Comes before the `changed` that announces the new model.
    void opened();
    /// The one signal for every edit, undo and redo.
    void changed();
    void applied(const std::vector<graft::StepOutcome>& outcomes);
    void saved(const graft::Saving& saving, bool adopted);
    void versionKept();
    /// Nothing has changed, and what was still waiting is dropped.
    void failed(const graft::Diagnostic& failure);
    /// The same, at the user's wish.
    void abandoned();

private:
    class Command;

    void enqueue(std::function<void()> task);
    void startNext();
    void fail(const Diagnostic& failure);
    void runGesture(const Gesture& gesture);
    void secureStartOnce();
    void takeOver(PastWork work, ViewPtr view);
    void publish();

    Model m_model;
    ModelPtr m_snapshot = std::make_shared<const Model>();
    /// Each with its index in the history. The other one is of the state before, or of one that is being pushed, so
    /// that only a longer jump has to build a view on this thread.
    std::pair<int, ViewPtr> m_view{0, std::make_shared<const SignatureView>()};
    std::pair<int, ViewPtr> m_otherView{-1, nullptr};
    ModelPtr m_opened;
    std::string m_path;
    FileFormat m_format;
    FileStamp m_stamp;
    bool m_isPushing = false;
    bool m_hasSecuredStart = false;
    QUndoStack m_history;
    std::deque<std::function<void()>> m_waiting;
    Job m_job;
    Job m_securing;
};

/// The path itself, but for a SavedModel's `saved_model.pb` its folder.
[[nodiscard]] QString modelLocation(const std::string& path);
/// The last part of that, for titles and messages.
[[nodiscard]] QString fileLabel(const std::string& path);
} // namespace graft
