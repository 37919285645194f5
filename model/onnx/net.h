#pragma once
#include "model/base/error.h"
#include "model/base/words.h"
#include "model/eval/array.h"
#include "model/graph/tensor.h"

#include <deque>
#include <functional>
#include <map>
#include <variant>

namespace graft::onnx {
/// Why an op cannot be written. It goes on from the op's name.
class Unwritable : public Error {
public:
    explicit Unwritable(const std::string& reason) : Error(reason) {}
};

struct Failure {
    /// Empty for the top level.
    std::string function;
    OpId op = noOp;
    std::string reason;
};

/// A tensor of the ONNX graph, or a sequence of them. The empty one stands for an input that is left out.
struct Wire {
    int id = -1;
    DType type = tf::DT_INVALID;
    bool isList = false;

    explicit operator bool() const { return id >= 0; }

    bool operator==(const Wire&) const = default;
};

using Wires = std::vector<Wire>;

struct Body;
using NodeAttr =
    std::variant<std::int64_t, float, std::string, Dims, std::vector<float>, Words, Array, std::shared_ptr<Body>>;
using NodeAttrs = std::map<std::string, NodeAttr>;

struct Node {
    std::string type;
    std::string name;
    Wires inputs;
    Wires outputs;
    NodeAttrs attrs = {};
    /// It stands for an op that cannot be written, which matters only if an output needs it.
    std::optional<Failure> failure = {};
};

/// The main graph, or that of a branch or a loop. It may read the wires of those around it.
struct Body {
    const Body* outer = nullptr;
    Wires inputs = {};
    Wires outputs = {};
    std::deque<Node> nodes = {};
    /// By what they compute, so that none is added twice.
    std::map<std::string, const Node*> known = {};
};

/// The ONNX graph that is being built.
class Net {
public:
    struct Source {
        std::string name;
        /// Null for an input or a constant.
        Node* node = nullptr;
        /// Makes a constant. Large ones are rearranged only when the file is written.
        std::function<Array()> constant = {};
    };

    explicit Net(int opset) : opset(opset) {}

    /// Computes in a wider dtype where ONNX Runtime lacks the given one. Integers that should have one dtype, and do
    /// not, become int64. Throws Unwritable.
    Wire add(const std::string& type, Wires inputs, NodeAttrs attrs = {})
    {
        return addMany(type, std::move(inputs), std::move(attrs), 1)[0];
    }

    Wires addMany(const std::string& type, Wires inputs, NodeAttrs attrs, int results);
    /// With no look at dtypes. `results` give those of the new wires.
    Wires addAsItIs(Node node, const Wires& results);
    Wire cast(Wire wire, DType type);
    /// `Shape(wire)` filled with one number.
    Wire filled(Wire shape, const Array& number);

    Wire constant(const Array& value);
    Wire constant(DType type, std::function<Array()> make);
    Wire integers(const Dims& numbers);
    /// An input of the present body.
    Wire input(const Wire& like, std::string name);

    [[nodiscard]] Source& source(Wire wire) { return m_sources[wire.id]; }

    [[nodiscard]] const Source& source(Wire wire) const { return m_sources[wire.id]; }

    /// The node that gives the wire, if it is of that type.
    [[nodiscard]] const Node* producer(Wire wire, std::string_view type) const;

    [[nodiscard]] int wireCount() const { return static_cast<int>(m_sources.size()); }

    const int opset;
    Body main;
    /// Where nodes go, and what they are named after.
    Body* body = &main;
    std::string stem;
    /// Every other body, also one that was given up, since wires point into it.
    std::vector<std::shared_ptr<Body>> bodies;

private:
    Wire newWire(Wire like, Source source);

    std::deque<Source> m_sources;
    std::map<std::string, Wire> m_smallConstants;
};

/// ONNX's number for a dtype. Throws Unwritable.
[[nodiscard]] std::int64_t dtypeNumber(DType type);
[[nodiscard]] Array converted(const Array& value, DType type);
[[nodiscard]] Array integerArray(const Dims& numbers);
} // namespace graft::onnx
