#pragma once
#include <exception>
#include <functional>
#include <stop_token>

namespace graft {
/// Unwinds a job whose result is no longer wanted.
class Cancelled : public std::exception {};

/// For a stage of work that cannot tell how far it is.
constexpr double unknownShare = -1;

/// How long work tells its share done and learns that it should stop. The default does neither.
struct Progress {
    std::stop_token stop;
    std::function<void(double)> listener;

    void throwIfCancelled() const
    {
        if (stop.stop_requested())
            throw Cancelled();
    }

    /// `share` runs from 0 to 1, or is unknownShare. Throws Cancelled like throwIfCancelled.
    void report(double share) const
    {
        throwIfCancelled();
        if (listener)
            listener(share);
    }
};
} // namespace graft
