#include "tests/support/tfjs_sample.h"

namespace graft::test {
std::string tfjsSampleJson()
{
    return R"({"format": "graph-model",
"signature": {"inputs": {"x:0": {"name": "x:0", "dtype": "DT_FLOAT"}}, "outputs": {"y:0": {"name": "y:0", "dtype": "DT_FLOAT"}}},
"modelTopology": {"versions": {}, "node": [
  {"name": "x", "op": "Placeholder", "attr": {"dtype": {"type": 1}, "shape": {"shape": {"dim": [{"size": "-1"}, {"size": 2}]}}}},
  {"name": "w", "op": "Const", "attr": {"dtype": {"type": "DT_FLOAT"}}},
  {"name": "b", "op": "Const", "attr": {"dtype": {"type": "DT_FLOAT"}}},
  {"name": "n", "op": "Const", "attr": {"dtype": {"type": "DT_INT64"}}},
  {"name": "y", "op": "_FusedMatMul", "input": ["x", "w", "b"], "attr": {"T": {"type": "DT_FLOAT"},
    "num_args": {"i": "1"}, "fused_ops": {"list": {"s": ["Qmlhc0FkZA==", [82, 101, 108, 117]]}}}}]},
"weightsManifest": [{"paths": ["a.bin", "b.bin"], "weights": [
  {"name": "w", "shape": [2, 2], "dtype": "float32", "quantization": {"dtype": "uint8", "min": -1, "scale": 0.5}},
  {"name": "b", "shape": [2], "dtype": "float32", "quantization": {"dtype": "float16"}},
  {"name": "n", "shape": [], "dtype": "int32"}]}]})";
}

std::string tfjsSampleWeights()
{
    return {"\x00\x01\x02\x03\x00\x3c\x00\x40\x07\x00\x00\x00", 12};
}
} // namespace graft::test
