#pragma once
#include <cstdint>
#include <string_view>

namespace graft {
/// What a family of op types has in common. traits.cpp lists the types of each, and no other code does.
enum class Trait : std::uint8_t {
    Constant,
    /// Has no value unless it is fed.
    Placeholder,
    /// A Placeholder, with or without a default.
    Feedable,
    /// A Placeholder, or the end of an input pipeline.
    DataSource,
    /// Its attr `shape` is that of its output.
    DeclaresShape,
    Identity,
    /// Each output is the input of the same number.
    PassesInputs,
    /// Its output equals its one input.
    KeepsValue,
    /// The variant for references of the op whose name follows `Ref`.
    KeepsRef,
    MeasuresInput,
    Enter,
    Exit,
    Merge,
    Switch,
    NextIteration,
    /// Any of those five, and the other ops of TensorFlow 1's control flow.
    RoutesControl,
    PartitionedCall,
    If,
    Case,
    While,
    Variable,
    /// The usual op between a variable and those that read it.
    GivesVariableValue,
    /// Takes a variable, and leaves its value as it is.
    ReadsVariable,
    TestsVariable,
    /// Gives the variable that is its first input the value of its second.
    AssignsVariable,
    TrainsVariable,
    WritesVariable,
    StaticTable,
    MutableTable,
    /// Makes a new resource in each run of a session.
    Anonymous,
    ReadsTable,
    /// Gives a table all its content.
    FillsTable,
    /// Reads a checkpoint.
    Restores,
    /// Writes a checkpoint, or helps to.
    Saves,
    Summary,
    /// Makes a resource that lives for one run.
    PerRunResource,
    UsesPerRunResource,
    MatrixProduct,
    Convolution,
    ConvolutionInputGradient,
    ConvolutionFilterGradient,
    Depthwise,
    Concatenation,
    Addition,
    /// Not rounded down.
    Division,
    /// Takes rows of its first input by index.
    Gather,
    Select,
    Pad,
    /// Gives its first input's elements in their order, in another shape.
    Reshapes,
    /// Makes a TensorList without items.
    MakesList,
    /// Fails or prints, and changes nothing.
    Checks,
    /// Each element of its output follows from that of each input, after broadcasting. Only the usual ones are listed.
    Elementwise,
    /// Its two inputs can change places, unless they are strings.
    Commutative,
    /// These four reach outside the model, some only if an attr or an input names a place.
    WritesFiles,
    ReadsFiles,
    UsesNetwork,
    CallsPython,
    /// It runs a graph or a program that a string holds or names.
    RunsHiddenCode,
    /// Its outputs after the first are for training, and may hold anything if nothing reads them.
    FusedBatchNorm,
    ParsesExamples,

    /// Not a trait: the number of traits.
    Count,
};

/// Separated by spaces. A `*` at the start or the end stands for any letters.
[[nodiscard]] std::string_view typesWith(Trait trait);
} // namespace graft
