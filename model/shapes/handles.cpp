#include "model/shapes/handles.h"

#include "model/base/text.h"

namespace graft {
namespace {
void checkContentType(const ShapeContext& context, int slot, std::string_view dtypeKey)
{
    const DType held = context.fact(slot).contentType;
    const DType wanted = context.op().attr(dtypeKey).type();
    if (held != tf::DT_INVALID && wanted != tf::DT_INVALID && held != wanted)
        context.refuseInput(
            slot, cat("is a handle to ", dtypeName(held), ", and its attr ", dtypeKey, " is ", dtypeName(wanted)));
}
} // namespace

const Shape& contentsOf(const ShapeContext& context, std::string_view dtypeKey)
{
    checkContentType(context, 0, dtypeKey);
    return context.fact(0).contents;
}

const Shape& uncheckedContentsOf(const ShapeContext& context, int slot, std::string_view dtypeKey)
{
    if (!context.isImport())
        checkContentType(context, slot, dtypeKey);
    return context.fact(slot).contents;
}
} // namespace graft
