#pragma once
#include "model/formats/format.h"

namespace graft {
/// What the user asked for beyond the name.
struct FormatChoice {
    const Format* type = nullptr;
    std::optional<Encoding> encoding = {};
};

/// The format that a name stands for. The model's own file keeps its format. Throws UsageError if the name says
/// nothing.
[[nodiscard]] FileFormat formatFor(const Model& model, const std::string& path, FormatChoice choice = {});

/// Whether the user has said to save in spite of a plan's objections.
enum class Consent : std::uint8_t { None, Forced };

/// One snapshot on its way to one path, with all that would be lost or replaced there. It is the only way to write a
/// model, so what was checked is what is saved.
class SavePlan {
public:
    [[nodiscard]] const Model& snapshot() const { return m_snapshot; }

    [[nodiscard]] const Saving& saving() const { return m_saving; }

    /// Writes it. The model's values and files are from then on read from what was written. Throws a Refusal for an
    /// objection that has no consent, as one has not that came with a later change at the path; else FileError.
    void write(Consent consent = Consent::None, const Progress& progress = {}) const;
    /// Writes the same to a new, private path, never gzipped. The model does not come to depend on it.
    void writeCopy(const std::string& path, const Progress& progress = {}) const;

private:
    friend SavePlan planSave(const Model&, const std::string&, FileFormat, const Progress&);

    SavePlan(Model snapshot, Saving saving, std::string stamp)
        : m_snapshot(std::move(snapshot))
        , m_saving(std::move(saving))
        , m_stamp(std::move(stamp))
    {
    }

    Model m_snapshot;
    Saving m_saving;
    /// Of what was at the path.
    std::string m_stamp;
};

/// Writes a private copy, and opens that. It counts as coming from the same files as the plan's model.
[[nodiscard]] Model readBackCopy(const SavePlan& plan, const std::string& path, const Progress& progress = {});

/// Throws a FileError for a path that cannot be written, and a Refusal for a model that cannot be.
[[nodiscard]] SavePlan planSave(const Model& model, const std::string& path, FileFormat format,
                                const Progress& progress = {});
} // namespace graft
