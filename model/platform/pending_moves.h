#pragma once
#include <filesystem>
#include <string>
#include <vector>

namespace graft {
/// Moves a model's new files from a hidden folder into the folder above it, in a way that outlasts a kill.
///
/// The moves are listed on disk before the first is made. The graph's file goes first and comes last, so no program
/// ever loads one model's graph with the other's weights. The old files stay whole in the hidden folder until all the
/// new ones are in place.
class PendingMoves {
public:
    /// The paths are relative. A failure is undone, and thrown as an Error or a `filesystem_error`.
    static void run(const std::filesystem::path& hidden, const std::vector<std::string>& removed,
                    const std::vector<std::string>& written, const std::string& graphFile);

    /// Whether the hidden folder has moves that were begun, and neither finished nor undone.
    [[nodiscard]] static bool areIn(const std::filesystem::path& hidden);
    /// Makes the rest of those, and removes the folder.
    static void finish(const std::filesystem::path& hidden);

private:
    struct Move {
        std::string path;
        /// Otherwise the old file is only removed.
        bool isWritten = false;
        /// The size and time of the old file.
        std::string stamp;
    };

    explicit PendingMoves(std::filesystem::path hidden) : m_hidden(std::move(hidden)), m_target(m_hidden.parent_path())
    {
    }

    void writeList() const;
    [[nodiscard]] bool readList();
    [[nodiscard]] bool isDone(const Move& move) const;
    /// Whether another program has written to that path since the list was made.
    [[nodiscard]] bool isOvertaken(const Move& move) const;
    [[nodiscard]] std::filesystem::path asidePath(const Move& move) const;
    void moveAll() const;
    void undoAll() const;

    std::filesystem::path m_hidden;
    std::filesystem::path m_target;
    /// That of the graph's file is the last.
    std::vector<Move> m_moves;
};

/// Finishes any save that was killed among its moves, in that folder or, if the path names nothing, beside it. It waits
/// for one that is under way. Throws an Error if the files cannot be put right.
void finishInterruptedSaves(const std::string& path);
} // namespace graft
