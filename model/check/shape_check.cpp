#include "model/check/shape_check.h"

#include "model/base/text.h"
#include "model/graph/names.h"
#include "model/graph/ports.h"
#include "model/platform/two_cores.h"
#include "model/shapes/shapes.h"

namespace graft {
namespace {
Fix forgetRecordedShapes(const Inspection& inspection, OpId id)
{
    return fixIn(inspection, "Forget the recorded shapes",
                 {{"unset-attr", opName(inspection.graph, id), "_output_shapes"}});
}

Problem& addShapeProblem(Inspection& inspection, OpId id, bool failsImport, std::string code, std::string message)
{
    return failsImport ? inspection.error(id, std::move(code), std::move(message))
                       : inspection.warning(id, std::move(code), std::move(message));
}
} // namespace

void checkShapes(Inspection& inspection)
{
    auto importing = beside(inspection.graph.idLimit() >= manyOps, [&] {
        return isImported(inspection.model, inspection.function)
                   ? importedShapesOf(inspection.model, inspection.function)
                   : Shapes();
    });
    const Shapes shapes = declaredShapesOf(inspection.model, inspection.function);
    const Shapes imported = importing.get();
    Shapes::Conflicts conflicts = imported.conflicts();
    conflicts.insert(shapes.conflicts().begin(), shapes.conflicts().end());
    for (const auto& [id, conflict] : conflicts) {
        Problem& problem = addShapeProblem(inspection, id, imported.conflicts().contains(id),
                                           conflict.isRecorded ? "recorded-shape" : "shape", conflict.message);
        if (conflict.isRecorded)
            problem.fix = forgetRecordedShapes(inspection, id);
    }
    for (const OpId id : inspection.graph.nodes()) {
        const Op& op = inspection.graph.op(id);
        const tf::AttrValue* records = op.attrs.find("_output_shapes");
        if (!records || !records->has_list() || records->list().shape_size() >= outputCount(op).value_or(0))
            continue;
        addShapeProblem(inspection, id, isImported(inspection.model, inspection.function), "recorded-shape-count",
                        cat(op.name, " has ", counted(*outputCount(op), "output"),
                            ", but its attr _output_shapes records ", counted(records->list().shape_size(), "shape")))
            .fix = forgetRecordedShapes(inspection, id);
    }
}
} // namespace graft
