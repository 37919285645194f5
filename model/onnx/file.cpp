#include "model/onnx/file.h"

#include "model/base/text.h"
#include "model/platform/files.h"
#include "model/proto/onnx.pb.h"

#include <set>

namespace graft::onnx {
namespace {
constexpr const char* tableDomain = "ai.onnx.ml";

void writeTensor(const Array& value, onnx_file::Tensor& tensor)
{
    tensor.mutable_dims()->Add(value.dims().begin(), value.dims().end());
    tensor.set_data_type(static_cast<int>(dtypeNumber(value.dtype())));
    if (value.kind() != ElementKind::String)
        tensor.set_raw_data(value.bytes().data(), value.bytes().size());
    for (std::int64_t index = 0; value.kind() == ElementKind::String && index < value.size(); ++index)
        tensor.add_string_data(value.string(index));
}

/// Hands out each name once.
class NameGiver {
public:
    std::string take(const std::string& wanted)
    {
        std::string name = wanted;
        while (!m_taken.insert(name).second)
            name = cat(wanted, '_', ++m_suffixes[wanted]);
        return name;
    }

private:
    std::set<std::string> m_taken;
    std::map<std::string, int> m_suffixes;
};

class FileWriter {
public:
    FileWriter(const LoweredModel& lowered, const Progress& progress)
        : m_lowered(lowered)
        , m_net(*lowered.net)
        , m_progress(progress)
        , m_names(m_net.wireCount())
    {
    }

    std::string write()
    {
        constexpr int irVersion = 8;
        onnx_file::Graph& graph = *m_file.mutable_graph();
        for (const Terminal& input : m_lowered.inputs)
            declare(input, m_names[input.wire.id] = m_wireNames.take(input.name), *graph.add_input());
        std::vector<std::pair<Wire, std::string>> copies;
        for (const Terminal& output : m_lowered.outputs) {
            std::string& own = m_names[output.wire.id];
            const std::string name = own == output.name ? own : m_wireNames.take(output.name);
            declare(output, name, *graph.add_output());
            if (own.empty() && m_net.source(output.wire).node)
                own = name;
            else if (own != name)
                copies.emplace_back(output.wire, name);
        }
        writeNodes(m_net.main, graph);
        for (const auto& [wire, name] : copies) {
            onnx_file::Node& node = *graph.add_node();
            node.set_op_type("Identity");
            node.set_name(m_nodeNames.take(name));
            node.add_input(nameOf(wire));
            node.add_output(name);
        }
        m_file.set_ir_version(irVersion);
        m_file.set_producer_name("Graft");
        addOpset("", m_net.opset);
        if (m_hasTables)
            addOpset(tableDomain, 2);
        if (std::cmp_greater(m_file.ByteSizeLong(), maxFileBytes))
            throw tooLarge();
        return m_file.SerializeAsString();
    }

private:
    static Refusal tooLarge()
    {
        return {"it would take more than the 2 GiB that an ONNX file holds",
                {"make its weights smaller with", {"compress"}, Remedy::Kind::Step}};
    }

    void addOpset(const char* domain, int version)
    {
        onnx_file::OperatorSet& opset = *m_file.add_opset_import();
        opset.set_domain(domain);
        opset.set_version(version);
    }

    /// A constant is written when it is first named.
    const std::string& nameOf(Wire wire)
    {
        static const std::string leftOut;
        if (!wire || !m_names[wire.id].empty())
            return wire ? m_names[wire.id] : leftOut;
        const Net::Source& source = m_net.source(wire);
        m_names[wire.id] = m_wireNames.take(source.name);
        if (source.constant) {
            m_progress.throwIfCancelled();
            const Array value = source.constant();
            m_weightBytes += value.byteSize();
            if (m_weightBytes > maxFileBytes)
                throw tooLarge();
            onnx_file::Tensor& tensor = *m_file.mutable_graph()->add_initializer();
            tensor.set_name(m_names[wire.id]);
            writeTensor(value, tensor);
        }
        return m_names[wire.id];
    }

    static onnx_file::Type::OfTensor& declare(Wire wire, const std::string& name, onnx_file::ValueInfo& info)
    {
        info.set_name(name);
        onnx_file::Type& type =
            wire.isList ? *info.mutable_type()->mutable_sequence_type()->mutable_elem_type() : *info.mutable_type();
        type.mutable_tensor_type()->set_elem_type(static_cast<int>(dtypeNumber(wire.type)));
        return *type.mutable_tensor_type();
    }

    static void declare(const Terminal& terminal, const std::string& name, onnx_file::ValueInfo& info)
    {
        onnx_file::Type::Shape& shape = *declare(terminal.wire, name, info).mutable_shape();
        for (const auto& size : terminal.sizes) {
            onnx_file::Type::Size& dim = *shape.add_dim();
            if (const auto* number = std::get_if<std::int64_t>(&size))
                dim.set_dim_value(*number);
            else if (!std::get<std::string>(size).empty())
                dim.set_dim_param(std::get<std::string>(size));
        }
    }

    void writeBody(const Body& body, onnx_file::Graph& graph)
    {
        for (const Wire input : body.inputs) {
            onnx_file::Type::OfTensor& type = declare(input, nameOf(input), *graph.add_input());
            // A Loop's count and condition are scalars.
            if (graph.input_size() <= 2)
                type.mutable_shape();
        }
        writeNodes(body, graph);
        for (const Wire output : body.outputs)
            declare(output, nameOf(output), *graph.add_output());
    }

    void writeAttr(const NodeAttr& value, onnx_file::Attribute& attr)
    {
        using Kind = onnx_file::Attribute;
        constexpr std::array kinds{Kind::INT,    Kind::FLOAT,   Kind::STRING, Kind::INTS,
                                   Kind::FLOATS, Kind::STRINGS, Kind::TENSOR, Kind::GRAPH};
        attr.set_type(kinds.at(value.index()));
        if (const auto* integer = std::get_if<std::int64_t>(&value))
            attr.set_i(*integer);
        else if (const auto* real = std::get_if<float>(&value))
            attr.set_f(*real);
        else if (const auto* text = std::get_if<std::string>(&value))
            attr.set_s(*text);
        else if (const auto* integers = std::get_if<Dims>(&value))
            attr.mutable_ints()->Add(integers->begin(), integers->end());
        else if (const auto* reals = std::get_if<std::vector<float>>(&value))
            attr.mutable_floats()->Add(reals->begin(), reals->end());
        else if (const auto* texts = std::get_if<Words>(&value))
            attr.mutable_strings()->Add(texts->begin(), texts->end());
        else if (const auto* tensor = std::get_if<Array>(&value))
            writeTensor(*tensor, *attr.mutable_t());
        else
            writeBody(*std::get<std::shared_ptr<Body>>(value), *attr.mutable_g());
    }

    void writeNodes(const Body& body, onnx_file::Graph& graph)
    {
        graph.set_name(m_nodeNames.take(&body == &m_net.main ? "model" : "body"));
        for (const Node& node : body.nodes) {
            if (std::ranges::none_of(node.outputs, [&](Wire output) { return m_lowered.isNeeded[output.id]; }))
                continue;
            onnx_file::Node& written = *graph.add_node();
            written.set_op_type(node.type);
            written.set_name(m_nodeNames.take(node.name));
            if (node.type == "LabelEncoder") {
                written.set_domain(tableDomain);
                m_hasTables = true;
            }
            for (const Wire input : node.inputs)
                written.add_input(nameOf(input));
            for (const Wire output : node.outputs)
                written.add_output(nameOf(output));
            for (const auto& [key, value] : node.attrs) {
                written.add_attribute()->set_name(key);
                writeAttr(value, *written.mutable_attribute()->rbegin());
            }
        }
    }

    const LoweredModel& m_lowered;
    const Net& m_net;
    const Progress& m_progress;
    onnx_file::Model m_file;
    /// By wire.
    Words m_names;
    NameGiver m_wireNames;
    NameGiver m_nodeNames;
    std::int64_t m_weightBytes = 0;
    bool m_hasTables = false;
};
} // namespace

std::string fileOf(const LoweredModel& lowered, const Progress& progress)
{
    return FileWriter(lowered, progress).write();
}

std::map<std::string, std::string> namedResultsIn(const std::string& bytes)
{
    onnx_file::Model file;
    if (!file.ParseFromString(bytes) || !file.has_graph())
        throw FileError("it is no ONNX file");
    std::map<std::string, std::string> results;
    for (const onnx_file::Node& node : file.graph().node()) {
        const bool mayGiveList =
            node.op_type().find("Sequence") != std::string::npos || node.op_type() == "Loop" || node.op_type() == "If";
        for (int port = 0; port < node.output_size() && !mayGiveList; ++port)
            results.emplace(node.output(port).substr(0, node.output(port).find('@')), node.output(port));
    }
    return results;
}

std::string moreOutputs(const Words& names)
{
    onnx_file::Model more;
    for (const std::string& name : names)
        more.mutable_graph()->add_output()->set_name(name);
    return more.SerializeAsString();
}
} // namespace graft::onnx
