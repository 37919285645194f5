#pragma once

#include <array>
#include <cstdint>

namespace graft {
/// One way to make up inputs. Each reaches what the others may not: a Relu's other side, a Relu6's limit, a batch that
/// gets mixed, a cond's other branch.
struct Trial {
    /// Goes on from "for".
    const char* name = "small positive inputs";
    /// Floats are in [least, most).
    double least = 0;
    double most = 1;
    /// The size of an open first axis.
    int examples = 1;
    /// Integers go from 0 to below this. Only 0 and 1 are sure to fit as indices. Bytes span the range of the floats.
    int integers = 2;
    enum class Flags : std::uint8_t { False, True, Mixed } flags = Flags::False;
};

/// The first is that of a plain run.
inline constexpr std::array allTrials{
    Trial{},
    Trial{.name = "inputs of both signs", .least = -2, .most = 2},
    Trial{.name = "inputs from 0 to 255", .most = 256},
    Trial{.name = "several examples from -20 to 20", .least = -20, .most = 20, .examples = 3},
    Trial{.name = "integers up to 9", .least = -2, .most = 2, .integers = 10},
    Trial{.name = "flags that are true", .least = -2, .most = 2, .flags = Trial::Flags::True},
    Trial{.name = "flags that differ", .least = -2, .most = 2, .flags = Trial::Flags::Mixed},
};

/// What a made-up value depends on, besides its input's name.
struct Draw {
    std::uint64_t seed = 0;
    const Trial* trial = allTrials.data();
    /// Tells apart the calls and the examples of one trial.
    int variation = 0;
};
} // namespace graft
