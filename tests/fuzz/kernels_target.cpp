// An input is a GraphDef of constants and one op that reads them.
#include "model/base/text.h"
#include "model/eval/evaluate.h"
#include "model/graph/ports.h"
#include "tests/fuzz/mutation.h"
#include "tests/support/graphs.h"

namespace graft::fuzz {
namespace {
void evaluateLastOp(const std::string& input)
{
    constexpr std::int64_t mostElements = 1 << 12;
    tf::GraphDef message;
    if (!parseBinary(input, message))
        return;
    const Model model = test::modelOf(message);
    const std::vector<OpId> ops = model.top.nodes();
    if (ops.empty())
        return;
    const Op& op = model.top.op(ops.back());
    Arrays inputs;
    for (const Tensor operand : op.dataInputs())
        if (const std::optional<Array> value = constantValue(model.top.op(operand.op), mostElements))
            inputs.push_back(*value);
    for (int port = 0; const Array& result : evaluate(op, inputs, mostElements).value_or(Arrays())) {
        expect(result.dtype() == outputType(op, port++), "a result has the dtype that the op declares");
        expect(Array::of(std::make_shared<const tf::TensorProto>(result.toProto()), INT32_MAX) == result,
               "a result can be stored");
    }
}

/// Each op type with a kernel, on every few small constants that fit its dtypes.
Inputs kernelSeeds()
{
    const Model constants =
        test::edited(test::modelFrom("m = Const"), "set-value m [[1,2],[3,4]] --dtype float32; const f 2.0; const i 1;"
                                                   "const v [1,0]; const p [[1,0],[0,1]]; const b [true,false];"
                                                   "const q [1,2] --dtype quint8");
    const Words names = split("m f i v p b q", ' ');
    Random random(1); // NOLINT(cert-*): the same seeds each time
    Inputs seeds;
    for (const tf::OpDef& definition : builtinOps().list().op()) {
        for (int trial = 0, found = 0; hasKernel(makeOp({}, definition.name())) && trial < 300 && found < 4; ++trial) {
            std::string step = "add y " + definition.name();
            for (int count = definition.input_arg_size() + static_cast<int>(random() % 2); count > 0; --count)
                step += " --input " + pick(names, random);
            for (const tf::OpDef::AttrDef& attr : definition.attr())
                if (const std::string& key = attr.name(); key == "num" || key == "num_split" || key == "DstT")
                    step += cat(" --attr ", key, key == "DstT" ? "=int32" : "=2");
            found += succeeds([&] { seeds.push_back(test::bytesOf(test::edited(constants, step)).toStdString()); });
        }
    }
    return seeds;
}
} // namespace

Target kernelsTarget()
{
    return {"kernels", evaluateLastOp, kernelSeeds, mutatedAs<tf::GraphDef>};
}
} // namespace graft::fuzz
