#include "model/base/text.h"
#include "model/check/check.h"
#include "model/graph/names.h"
#include "model/graph/ports.h"

namespace graft {
namespace {
void checkOpName(Inspection& inspection, OpId id)
{
    const Op& op = inspection.graph.op(id);
    if (op.kind != OpKind::Node)
        return;
    if (!isLegalName(op.name))
        inspection.error(id, "name",
                         cat('"', op.name,
                             "\" is not a legal name: it must start with a letter, a digit or a dot, and go on with "
                             "those or _ - /"));
    if (!inspection.graph.shadowed().empty() && inspection.graph.find(op.name) != id)
        inspection.error(
            id, "duplicate",
            cat("two ops are named ", op.name, " (this one answers to ", opName(inspection.graph, id), ")"));
}

void checkOneInput(Inspection& inspection, OpId id, int slot)
{
    const Graph& graph = inspection.graph;
    const Op& op = graph.op(id);
    const Tensor input = op.inputs[slot];
    const Op& producer = graph.op(input.op);
    if (producer.kind == OpKind::Missing) {
        inspection.error(id, cat("dangling/", input.op),
                         cat(op.name, " reads ", producer.name, ", which is not in the graph"));
        return;
    }
    if (input.isControl())
        return;
    if (const std::optional<int> count = outputCount(producer); count && input.port >= *count) {
        inspection.error(id, cat("port/", slot),
                         cat(op.name, " reads ", tensorName(graph, input), ", but that ", producer.type, " has ",
                             counted(*count, "output")));
        return;
    }
    const DType wanted = inputType(op, slot);
    const DType given = graph.dtype(input);
    if (!accepts(wanted, given))
        inspection.error(
            id, cat("input-dtype/", slot),
            cat(op.name, " needs ", dtypeName(wanted), " as input ", inputName(op, slot), ", and ",
                tensorName(graph, input), " is ", dtypeName(given),
                baseType(wanted) == given ? " (only a variable can be written to)" : " (add a Cast first)"));
}

void checkOpInputs(Inspection& inspection, OpId id)
{
    const Op& op = inspection.graph.op(id);
    int data = 0;
    for (int slot = 0; slot < std::ssize(op.inputs); ++slot) {
        checkOneInput(inspection, id, slot);
        if (!op.inputs[slot].isControl() && data++ != slot)
            inspection.error(id, "control-order", cat(op.name, " lists a control input before a data input"));
    }
    if (const std::optional<int> count = inputCount(op); count && data != *count)
        inspection.error(id, "input-count",
                         cat(op.name, " has ", counted(data, "data input"), ", and this ", op.type, " takes ", *count));
}
} // namespace

void checkOp(Inspection& inspection, OpId id)
{
    checkOpName(inspection, id);
    checkOpInputs(inspection, id);
}
} // namespace graft
