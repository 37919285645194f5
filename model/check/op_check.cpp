#include "model/check/op_check.h"

#include "model/base/text.h"
#include "model/check/attr_check.h"
#include "model/check/reference_check.h"
#include "model/graph/implied_attrs.h"
#include "model/graph/names.h"
#include "model/graph/ports.h"
#include "model/platform/two_cores.h"
#include "model/proto/containers.pb.h"

#include <algorithm>

namespace graft {
namespace {
/// Fixes for different ops get different names, so that all can be applied in a row.
std::string nameForFix(const Graph& graph, const std::string& wanted, OpId id)
{
    std::string name = wanted;
    while (graph.find(name) != noOp)
        name += cat('_', id);
    return name;
}

void checkOpName(Inspection& inspection, OpId id)
{
    const Graph& graph = inspection.graph;
    const Op& op = graph.op(id);
    const bool isLegal = isLegalName(op.name);
    const bool isFirst = graph.shadowed().empty() || graph.find(op.name) == id;
    if (isLegal && isFirst)
        return;
    std::string name = op.name;
    std::ranges::replace_if(name, [](char letter) { return !isLegalName(cat('a', letter)); }, '_');
    name = nameForFix(graph, isLegalName(name) ? name : "op" + name, id);
    const std::string typed = opName(graph, id);
    const Fix fix = fixIn(inspection, "Rename it to " + name,
                          {typed.starts_with('-') ? Words{"rename", "--", typed, name} : Words{"rename", typed, name}});
    if (!isLegal)
        inspection.error(id, "name", illegalNameMessage(op.name)).fix = fix;
    if (!isFirst)
        inspection.error(id, "duplicate", cat("two ops are named ", op.name, " (this one answers to ", typed, ")"))
            .fix = fix;
}

void reportDanglingInput(Inspection& inspection, OpId id, int slot)
{
    const Graph& graph = inspection.graph;
    const Op& op = graph.op(id);
    const Tensor input = op.inputs[slot];
    const std::string& name = graph.op(input.op).name;
    const bool isMisspelt = name.find(':') != std::string::npos;
    const char* cause = !isMisspelt                   ? "is not in the graph"
                        : input.isControl()           ? "has a port, though a control input must not"
                        : inspection.function.empty() ? "is not spelt op or op:port"
                                                      : "is not an output of any op in the function";
    Problem& problem =
        inspection.error(id, cat("dangling/", input.op),
                         cat(op.name, input.isControl() ? " waits for " : " reads ", name, ", which ", cause));
    const DType type = inputType(op, slot);
    if (input.isControl())
        problem.fix =
            fixIn(inspection, "Remove the control input", {{"remove-control", opName(graph, id), '^' + name}});
    else if (inspection.function.empty() && input.port == 0 && isLegalName(name) && type != tf::DT_INVALID &&
             !isRef(type))
        problem.fix = fixIn(inspection, "Add a Placeholder named " + name,
                            {{"add", name, "Placeholder", "--attr", "dtype=" + dtypeName(type)}});
    // Only the loader of object graphs looks at a function's control outputs.
    if (isControlResult(op) && !(inspection.model.meta && inspection.model.meta->has_object_graph_def()))
        problem.severity = Severity::Warning;
}

void reportInputType(Inspection& inspection, OpId id, int slot, int index)
{
    const Graph& graph = inspection.graph;
    const Op& op = graph.op(id);
    const DType wanted = inputType(op, index);
    const DType given = graph.dtype(op.inputs[slot]);
    const std::string tensor = tensorName(graph, op.inputs[slot]);
    const auto isNumeric = [](DType type) { return elementSize(type) > 0; };
    const bool castable = !isRef(wanted) && isNumeric(wanted) && isNumeric(given);
    Problem& problem = inspection.error(id, cat("input-dtype/", index),
                                        cat(op.name, " needs ", dtypeName(wanted), " as input ", inputName(op, index),
                                            ", and ", tensor, " is ", dtypeName(given),
                                            isRef(wanted) && !isRef(given) ? " (only a variable can be written to)"
                                            : castable                     ? " (add a Cast first)"
                                                                           : ""));
    if (!castable || isMerge(op) || !isLegalName(op.name))
        return;
    const std::string cast = nameForFix(graph, cat(op.name, "/cast_", index), id);
    problem.fix = fixIn(inspection, "Insert a Cast to " + dtypeName(wanted),
                        {{"add", cast, "Cast", "--input", tensor, "--attr", "DstT=" + dtypeName(wanted)},
                         {"set-input", opName(graph, id), cat(index), cast}});
}

/// `index` counts data inputs only.
void checkDataInput(Inspection& inspection, OpId id, int slot, int index)
{
    const Graph& graph = inspection.graph;
    const Op& op = graph.op(id);
    const Tensor input = op.inputs[slot];
    const Op& producer = graph.op(input.op);
    const std::optional<int> count = outputCount(producer);
    if (count && input.port >= *count)
        inspection.error(id, cat("port/", index),
                         cat(op.name, " reads ", tensorName(graph, input), ", but that ", producer.type, " has ",
                             counted(*count, "output")));
    else if (!count && !inspection.function.empty() && input.port >= std::ssize(producer.opaqueOutputs))
        inspection.error(id, cat("port/", index),
                         cat(op.name, " reads ", tensorName(graph, input),
                             ", but in a function an output goes by a name, which is not known for this ",
                             producer.type));
    else if (!accepts(inputType(op, index), graph.dtype(input)))
        reportInputType(inspection, id, slot, index);
}

void reportControlOrder(Inspection& inspection, OpId id)
{
    const Graph& graph = inspection.graph;
    const std::vector<OpId> sources = graph.op(id).controlInputs();
    std::vector<Words> steps;
    for (const OpId from : std::set(sources.begin(), sources.end()))
        steps.push_back({"remove-control", opName(graph, id), '^' + opName(graph, from)});
    for (const OpId from : sources)
        if (graph.op(from).kind != OpKind::Missing)
            steps.push_back({"add-control", opName(graph, id), '^' + opName(graph, from)});
    inspection.error(id, "control-order", cat(graph.op(id).name, " lists a control input before a data input")).fix =
        fixIn(inspection, "Move the control inputs last", std::move(steps));
}

void reportInputCount(Inspection& inspection, OpId id, int given, int wanted)
{
    const Op& op = inspection.graph.op(id);
    Problem& problem = inspection.error(
        id, "input-count",
        cat(op.name, " has ", counted(given, "data input"), ", and this ", op.type, " takes ", wanted));
    Op recounted = op;
    recounted.attrs.erase("N");
    recounted.attrs = withImpliedAttrs(inspection.graph, recounted);
    const std::int64_t count = recounted.attr("N").i();
    const tf::OpDef::AttrDef* declared = findAttrDef(*op.definition, "N");
    if (declared && inputCount(recounted) == given && count >= declared->minimum())
        problem.fix =
            fixIn(inspection, cat("Set N to ", count), {{"set-attr", opName(inspection.graph, id), cat("N=", count)}});
}

void checkOpInputs(Inspection& inspection, OpId id)
{
    const Op& op = inspection.graph.op(id);
    int data = 0;
    bool isOrdered = true;
    for (int slot = 0; slot < std::ssize(op.inputs); ++slot) {
        const Tensor input = op.inputs[slot];
        if (inspection.graph.op(input.op).kind == OpKind::Missing)
            reportDanglingInput(inspection, id, slot);
        else if (!input.isControl())
            checkDataInput(inspection, id, slot, data);
        if (!input.isControl() && data++ != slot)
            isOrdered = false;
    }
    if (!isOrdered)
        reportControlOrder(inspection, id);
    if (isDataResult(op) && data == 0)
        inspection.error(id, "input-count", cat("nothing is returned as the result ", op.name));
    else if (const std::optional<int> count = inputCount(op); count && data != *count)
        reportInputCount(inspection, id, data, *count);
}
} // namespace

void checkOp(Inspection& inspection, OpId id)
{
    if (inspection.graph.op(id).kind == OpKind::Node) {
        checkOpName(inspection, id);
        checkOpType(inspection, id);
        checkOpReferences(inspection, id);
    }
    checkOpInputs(inspection, id);
}

void checkOpComputation(Inspection& inspection, OpId id)
{
    if (inspection.graph.op(id).kind == OpKind::Node)
        checkOpType(inspection, id);
    checkOpInputs(inspection, id);
}

void checkOps(Inspection& inspection, std::span<const OpId> ids, const Progress& progress)
{
    const auto problemsOf = [&](std::span<const OpId> some) {
        Inspection own{inspection.model, inspection.graph, inspection.function};
        for (const OpId id : some) {
            progress.throwIfCancelled();
            checkOp(own, id);
        }
        return std::move(own.problems);
    };
    auto later = beside(ids.size() >= manyOps, [&] { return problemsOf(ids.subspan(ids.size() / 2)); });
    std::ranges::move(problemsOf(ids.first(ids.size() / 2)), std::back_inserter(inspection.problems));
    std::ranges::move(later.get(), std::back_inserter(inspection.problems));
}
} // namespace graft
