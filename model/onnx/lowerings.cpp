#include "model/onnx/lowerings.h"

#include "model/base/text.h"
#include "model/onnx/control_flow.h"
#include "model/onnx/convolutions.h"
#include "model/onnx/elementwise.h"
#include "model/onnx/images.h"
#include "model/onnx/indexing.h"
#include "model/onnx/lists.h"
#include "model/onnx/products.h"
#include "model/onnx/reductions.h"
#include "model/onnx/reshaping.h"
#include "model/onnx/slicing.h"

namespace graft::onnx {
void LoweringTable::add(std::string_view types, const Lowering& lowering)
{
    for (const std::string& type : split(types, ' '))
        emplace(type, lowering);
}

void LoweringTable::add(std::string_view types, const char* expression)
{
    add(types, [expression](Site& site) { return site.spell(expression); });
}

const LoweringTable& allLowerings()
{
    static const LoweringTable all = [] {
        LoweringTable table;
        for (const auto family : {addControlFlow, addConvolutions, addElementwise, addImages, addIndexing, addLists,
                                  addProducts, addReductions, addReshaping, addSlicing})
            family(table);
        return table;
    }();
    return all;
}
} // namespace graft::onnx
