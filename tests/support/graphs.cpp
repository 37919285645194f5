#include "tests/support/graphs.h"

#include "model/base/text.h"
#include "model/formats/graph_reader.h"
#include "model/formats/graph_writer.h"
#include "model/graph/names.h"
#include "model/proto/arena.h"
#include "model/proto/messages.h"
#include "model/steps/step_table.h"
#include "model/values/tensor_text.h"

#include <QRegularExpression>

namespace graft::test {
namespace {
template <typename Message>
Message messageFrom(std::string_view text)
{
    Message message;
    if (const auto error = parseText(text, message))
        throw std::invalid_argument(error->message());
    return message;
}

tf::AttrValue attrFrom(const std::string& text)
{
    if (text.starts_with('{'))
        return messageFrom<tf::AttrValue>(text.substr(1, text.size() - 2));
    if (text.starts_with('['))
        return shapeAttr(parseShape(text));
    if (text == "true" || text == "false")
        return boolAttr(text == "true");
    if (const auto number = parseNumber<std::int64_t>(text))
        return intAttr(*number);
    return errorOf([&] { return parseDType(text); }).isEmpty() ? typeAttr(parseDType(text)) : stringAttr(text);
}

void fillAttrs(tf::NodeDef& node)
{
    const OpDefPtr definition = builtinOps().find(node.op());
    if (!definition)
        return;
    auto& attrs = *node.mutable_attr();
    const auto isData = [](const std::string& input) { return !input.starts_with('^'); };
    for (const auto& attr : definition->attr()) {
        if (attrs.contains(attr.name()) || attr.has_default_value())
            continue;
        if (attr.type() == "type")
            attrs[attr.name()] = typeAttr(tf::DT_FLOAT);
        else if (attr.name() == "N")
            attrs["N"] = intAttr(std::ranges::count_if(node.input(), isData) - definition->input_arg_size() + 1);
    }
    if (node.op() == "Const" && !attrs.contains("value")) {
        const DType type = attrs["dtype"].type();
        *attrs["value"].mutable_tensor() = parseTensor("0", type);
    }
}
} // namespace

tf::GraphDef graphDefFrom(std::string_view statements)
{
    static const QRegularExpression form(R"(^(\S+) = (\w+)(?:\[(.*)\])?(?:\(([^()]*)\))?$)");
    static const QRegularExpression attrSeparator(R"(,\s*(?=\w+=))");
    tf::GraphDef graph;
    graph.mutable_versions()->set_producer(27);
    for (const QString& statement : toQt(statements).replace('\n', ';').split(';')) {
        if (statement.trimmed().isEmpty())
            continue;
        const QRegularExpressionMatch match = form.match(statement.trimmed());
        if (!match.hasMatch())
            throw std::invalid_argument(statement.toStdString());
        tf::NodeDef& node = *graph.add_node();
        node.set_name(match.captured(1).toStdString());
        node.set_op(match.captured(2).toStdString());
        for (const QString& input : match.captured(4).split(',', Qt::SkipEmptyParts))
            node.add_input(input.trimmed().toStdString());
        for (const QString& attr : match.captured(3).split(attrSeparator, Qt::SkipEmptyParts))
            (*node.mutable_attr())[attr.section('=', 0, 0).toStdString()] =
                attrFrom(attr.section('=', 1).toStdString());
        fillAttrs(node);
    }
    return graph;
}

Model modelFrom(std::string_view statements, std::string_view extra)
{
    tf::GraphDef graph = graphDefFrom(statements);
    // Text allows one `library` only, so each is merged by itself.
    for (const QString& part : toQt(extra).split(QRegularExpression(R"((?=\blibrary \{))")))
        graph.MergeFrom(messageFrom<tf::GraphDef>(part.toStdString()));
    return modelOf(graph);
}

std::string loopStatements(const std::string& name, const std::string& start, const std::string& factor)
{
    return QString(R"(
        %1/Enter = Enter[frame_name=%1](%2)
        %1/factor = Enter[frame_name=%1, is_constant=true](%3)
        %1/Merge = Merge(%1/Enter, %1/Next)
        %1/Less = Less(%1/Merge, %1/factor)
        %1/LoopCond = LoopCond(%1/Less)
        %1/Switch = Switch(%1/Merge, %1/LoopCond)
        %1/Identity = Identity(%1/Switch:1)
        %1/Mul = Mul(%1/Identity, %1/factor)
        %1/Next = NextIteration(%1/Mul)
        %1/Exit = Exit(%1/Switch)
    )")
        .arg(toQt(name), toQt(start), toQt(factor))
        .toStdString();
}

std::string unaryFunction(const std::string& name, const std::string& type)
{
    const OpDefPtr definition = builtinOps().find(type);
    return QString(R"(library { function {
        signature { name: '%1' input_arg { name: 'a' type: DT_FLOAT } output_arg { name: 'b' type: DT_FLOAT } }
        node_def { name: 'r' op: '%2' input: 'a' attr { key: 'T' value { type: DT_FLOAT } } }
        ret { key: 'b' value: 'r:%3:0' } } } )")
        .arg(toQt(name), toQt(type), toQt(definition ? definition->output_arg(0).name() : "b"))
        .toStdString();
}

std::vector<StepOutcome> outcomesOf(const Model& model, std::string_view steps)
{
    std::vector<Step> list;
    for (const std::string& line : split(steps, ';'))
        list.push_back({splitWords(line)});
    return runSteps(allSteps(), model, list);
}

Model edited(const Model& model, std::string_view steps)
{
    return withOutcomes(model, outcomesOf(model, steps));
}

QString refusalOf(const Model& model, std::string_view steps)
{
    return errorOf([&] { return outcomesOf(model, steps); });
}

QString namesOf(const Graph& graph, const OpSet& ops)
{
    return toQt(join(opNames(graph, ops.ids()), " "));
}

QString namesOf(const Graph& graph)
{
    return namesOf(graph, OpSet(graph.nodes()));
}

QString inputsOf(const Graph& graph, std::string_view op)
{
    return toQt(join(nodeDefOf(graph, resolveOp(graph, op)).input(), " "));
}

QString wiringOf(const Graph& graph)
{
    return toQt(join(graph.nodes(), " ", [&](OpId id) {
        const Op& op = graph.op(id);
        return op.inputs.empty() ? op.name
                                 : cat(op.name, '=', op.type, '(', join(nodeDefOf(graph, id).input(), " "), ')');
    }));
}

const Op& opNamed(const Graph& graph, std::string_view name)
{
    return graph.op(resolveOp(graph, name));
}

QByteArray bytesOf(const Model& model)
{
    return QByteArray::fromStdString(printBinary(*graphDefOf(model)));
}

tf::AttrValue boolAttr(bool value)
{
    tf::AttrValue attr;
    attr.set_b(value);
    return attr;
}

Model modelOf(const tf::GraphDef& graph)
{
    const auto stored = makeOnArena<tf::GraphDef>();
    *stored = graph;
    Model model;
    readGraph(stored, model);
    return model;
}
} // namespace graft::test
