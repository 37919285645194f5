#include "model/formats/graph_reader.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/formats/function_equality.h"
#include "model/formats/spelling.h"
#include "model/graph/ports.h"
#include "model/proto/limits.h"

namespace graft {
namespace {
/// Empties the field. Its items stay alive on their arena.
template <typename Item>
std::vector<Item*> takeAll(google::protobuf::RepeatedPtrField<Item>& field)
{
    std::vector<Item*> items(field.size());
    field.UnsafeArenaExtractSubrange(0, field.size(), items.data());
    return items;
}

/// Builds one graph: first all ops, so that their order does not matter, then their inputs.
class BodyReader {
public:
    BodyReader(const Model& model, std::shared_ptr<const void> owner, Spelling spelling, std::int64_t& listedEdges)
        : m_model(model)
        , m_owner(std::move(owner))
        , m_spelling(spelling)
        , m_listedEdges(listedEdges)
    {
    }

    void addArguments(const tf::OpDef& signature)
    {
        for (const auto& argument : signature.input_arg())
            add(pseudoOp(OpKind::Argument, argumentType, argument));
    }

    void addNodes(const std::vector<tf::NodeDef*>& nodes, const Progress& progress)
    {
        for (const tf::NodeDef* node : nodes) {
            progress.throwIfCancelled();
            const std::shared_ptr<const tf::NodeDef> source(m_owner, node);
            add({.name = node->name(),
                 .type = node->op(),
                 .device = node->device(),
                 .attrs = Attrs(source),
                 .definition = m_model.definition(node->op()),
                 .source = source});
        }
        // A copy, since connecting adds the Missing ops.
        for (Op* op : std::vector(m_ops))
            if (op->source)
                connectAll(*op);
    }

    void addResults(const tf::FunctionDef& function)
    {
        for (const auto& argument : function.signature().output_arg()) {
            Op result = pseudoOp(OpKind::Result, dataResultType, argument);
            if (const auto entry = function.ret().find(argument.name()); entry != function.ret().end())
                connect(entry->second, result.inputs);
            add(std::move(result));
        }
        for (const auto& [key, node] :
             std::map<std::string, std::string>(function.control_ret().begin(), function.control_ret().end())) {
            Op result{.kind = OpKind::Result, .name = key, .type = controlResultType};
            connect('^' + node, result.inputs);
            add(std::move(result));
        }
    }

    Graph finish() { return {std::move(m_records), std::move(m_names)}; }

private:
    static Op pseudoOp(OpKind kind, std::string type, const tf::OpDef::ArgDef& argument)
    {
        Op op{.kind = kind, .name = argument.name(), .type = std::move(type)};
        op.attrs.set("T", typeAttr(argument.is_ref() ? refType(argument.type()) : argument.type()));
        return op;
    }

    OpId add(Op op)
    {
        const auto id = static_cast<OpId>(m_records.size());
        const auto record = std::make_shared<Op>(std::move(op));
        m_ops.push_back(record.get());
        m_records.append(record);
        if (record->kind != OpKind::Result)
            m_names.insert(m_records, id);
        return id;
    }

    OpId findOrMissing(std::string_view name)
    {
        const OpId id = m_names.find(m_records, name);
        return id != noOp ? id : add({.kind = OpKind::Missing, .name = std::string(name)});
    }

    /// Ops made under one tf.control_dependencies end in the same long list, which is looked up only once.
    void connectAll(Op& op)
    {
        constexpr int shortestReused = 16;
        const auto& stored = op.source->input();
        op.inputs.reserve(stored.size());
        int repeated = 0;
        if (m_lastLong) {
            const auto& earlier = m_lastLong->source->input();
            const auto isSameControl = [](const std::string& a, const std::string& b) {
                return a.starts_with('^') && a == b;
            };
            repeated =
                std::ranges::mismatch(stored.rbegin(), stored.rend(), earlier.rbegin(), earlier.rend(), isSameControl)
                    .in1 -
                stored.rbegin();
        }
        for (int slot = 0; slot < stored.size() - repeated; ++slot)
            connect(stored[slot], op.inputs);
        if (repeated > 0)
            op.inputs.insert(op.inputs.end(), m_lastLong->inputs.end() - repeated, m_lastLong->inputs.end());
        if (stored.size() >= shortestReused)
            m_lastLong = &op;
    }

    void connect(std::string_view stored, std::vector<Tensor>& inputs)
    {
        const InputName name = parseInput(stored, m_spelling);
        const OpId id = findOrMissing(name.op);
        if (m_spelling == Spelling::TopLevel || name.port == controlPort) {
            inputs.push_back({id, name.port});
            return;
        }
        Op& producer = *m_ops[id];
        const bool isOpaque = !outputCount(producer) && !name.output.empty();
        if (isOpaque && !portsOfOutput(producer, name.output))
            producer.opaqueOutputs.emplace_back(name.output);
        const auto ports = portsOfOutput(producer, name.output);
        m_listedEdges += ports && ports->second > 1 ? ports->second : 0;
        if (m_listedEdges > maxListedEdges)
            throw Error(cat("its inputs that name whole lists of outputs stand for more than ",
                            counted(maxListedEdges, "edge")));
        for (int at = 0; ports && at < ports->second; ++at)
            inputs.push_back({id, ports->first + at});
        // An output that the op lacks dangles under its whole spelling.
        if (!ports)
            inputs.push_back({name.output.empty() && producer.kind != OpKind::Missing
                                  ? findOrMissing(std::string(stored) + ':')
                                  : findOrMissing(stored),
                              0});
    }

    const Model& m_model;
    std::shared_ptr<const void> m_owner;
    Spelling m_spelling;
    /// Counted over all graphs of the file.
    std::int64_t& m_listedEdges;
    std::vector<Op*> m_ops;
    const Op* m_lastLong = nullptr;
    PagedVector<OpPtr> m_records;
    NameIndex m_names;
};

void readLibrary(const std::shared_ptr<tf::GraphDef>& stored, Model& model, std::int64_t& listedEdges,
                 const Progress& progress)
{
    const std::vector<tf::FunctionDef*> definitions = takeAll(*stored->mutable_library()->mutable_function());
    // Bodies call each other in any order, so all signatures come first.
    std::vector<std::shared_ptr<Function>> functions;
    functions.reserve(definitions.size());
    for (const tf::FunctionDef* definition : definitions) {
        // Everywhere else, the empty name stands for the top level.
        if (definition->signature().name().empty())
            throw Error("one of its functions has no name");
        functions.push_back(std::make_shared<Function>(Function{{stored, definition}}));
    }
    model.library = Library({functions.begin(), functions.end()});
    for (std::size_t at = 0; at < definitions.size(); ++at) {
        BodyReader reader(model, stored, Spelling::Function, listedEdges);
        reader.addArguments(definitions[at]->signature());
        reader.addNodes(takeAll(*definitions[at]->mutable_node_def()), progress);
        reader.addResults(*definitions[at]);
        functions[at]->body = reader.finish();
    }
    // TensorFlow passes over an equal copy. It would stop being one at the first edit.
    std::erase_if(functions, [&](const std::shared_ptr<Function>& function) {
        return model.library.isShadowed(*function) && sameFunction(*model.library.find(function->name()), *function);
    });
    // Anew, since a library indexes the calls in its bodies.
    model.library = Library({functions.begin(), functions.end()});
}
} // namespace

void readGraph(const std::shared_ptr<tf::GraphDef>& stored, Model& model, const Progress& progress)
{
    std::int64_t listedEdges = 0;
    if (stored->has_library())
        readLibrary(stored, model, listedEdges, progress);
    BodyReader reader(model, stored, Spelling::TopLevel, listedEdges);
    reader.addNodes(takeAll(*stored->mutable_node()), progress);
    model.top = reader.finish();
    model.graphHeader = stored;
}

} // namespace graft
